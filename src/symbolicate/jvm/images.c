#include "symbolicate/jvm/images.h"

#include "index/format.h"

#define IMAGE_TYPE "proguard"

enum { LONGEST_OBFUSCATED_NAME = 2 };

bool fl_is_jvm_library_class(fl_str class_name) {
    static const char *const packages[] = {"android.",
                                           "androidx.",
                                           "com.android.",
                                           "com.google.android.",
                                           "com.google.firebase.",
                                           "com.google.common.",
                                           "com.google.gson.",
                                           "com.facebook.react.",
                                           "dagger.",
                                           "dalvik.",
                                           "io.reactivex.",
                                           "j$.",
                                           "java.",
                                           "javax.",
                                           "jdk.",
                                           "kotlin.",
                                           "kotlinx.",
                                           "libcore.",
                                           "okhttp3.",
                                           "okio.",
                                           "retrofit2.",
                                           "sun."};
    for (size_t i = 0; i < FL_COUNT(packages); i++) {
        if (fl_str_starts(class_name, packages[i])) {
            return true;
        }
    }
    return false;
}

static const fl_place *place_of(const fl_frame *frame) {
    return frame->runtime == FL_RUNTIME_JVM && frame->place_count && frame->places->notes
               ? frame->places
               : NULL;
}

/* R8 can put its mapping's id where each class names its source file. */
static void add_image_of_r8_id(fl_report *report) {
    for (size_t i = 0; i < report->frames.count; i++) {
        const fl_place *place = place_of(&report->frames.items[i]);
        fl_str file = place ? place->path : FL_NO_STR;
        fl_uuid id = fl_str_eat(&file, "r8-map-id-") ? fl_id_of_r8_id(file) : (fl_uuid){{0}};
        if (fl_uuid_is_set(id)) {
            fl_report_add_image(
                report,
                &(fl_image){.id = id, .type = FL_IMAGE_OTHER, .type_name = FL_STR(IMAGE_TYPE)});
            return;
        }
    }
}

static bool has_mapping_image(const fl_report *report) {
    for (size_t i = 0; i < report->images.count; i++) {
        if (fl_str_is(report->images.items[i].type_name, IMAGE_TYPE)) {
            return true;
        }
    }
    return false;
}

static bool seems_obfuscated(const fl_report *report) {
    for (size_t i = 0; i < report->frames.count; i++) {
        const fl_place *place = place_of(&report->frames.items[i]);
        if (place && (fl_str_is(place->path, "SourceFile") ||
                      fl_jvm_simple_name(place->notes->module).len <= LONGEST_OBFUSCATED_NAME)) {
            return true;
        }
    }
    return false;
}

static void warn(fl_buffer *out, fl_uuid id, fl_mapping_finding finding) {
    fl_put(out, finding.mapping ? "the build could not be verified for the Java frames"
                                : "no ProGuard or R8 mapping for the Java frames");
    if (fl_uuid_is_set(id)) {
        fl_printf(out, " (UUID %s)", fl_uuid_format(id, FL_UUID_DASHED).text);
    }
    if (finding.path) {
        fl_put(out, finding.mapping ? ", so they were matched to " : ": ");
        fl_put_printable(out, fl_str_of(finding.path));
    }
    if (finding.problem) {
        fl_put(out, ": ");
        fl_put_printable(out, fl_str_of(finding.problem));
    }
    fl_put_char(out, '\n');
}

static void find_mapping_of(fl_image *image, fl_jvm_library *library, fl_buffer *warnings) {
    fl_mapping_finding finding = fl_jvm_add_mapping(library, image->id);
    image->name = fl_str_or(image->name, FL_STR("mapping.txt"));
    image->features = finding.mapping ? FL_HAS_DEBUG_INFO : 0;
    image->status = finding.mapping        ? FL_DEBUG_FOUND
                    : finding.is_malformed ? FL_DEBUG_MALFORMED
                                           : FL_DEBUG_MISSING;
    if (!finding.mapping || finding.is_guess) {
        warn(warnings, image->id, finding);
    }
}

fl_jvm_images fl_find_jvm_files(fl_report *report, fl_jvm_library *library, fl_buffer *warnings) {
    fl_jvm_images images = {0};
    if (!has_mapping_image(report)) {
        add_image_of_r8_id(report);
    }
    for (uint32_t number = 1; number <= report->images.count; number++) {
        fl_image *image = &report->images.items[number - 1];
        size_t position = library->mapping_count;
        if (fl_str_is(image->type_name, "jvm")) {
            fl_jvm_add_sources(library, image->id);
        } else if (fl_str_is(image->type_name, IMAGE_TYPE)) {
            find_mapping_of(image, library, warnings);
            if (position < library->mapping_count) {
                images.of_mapping[position] = number;
            } else if (!images.lacking) {
                images.lacking = number;
            }
        }
    }
    if (!has_mapping_image(report)) {
        fl_mapping_finding finding = fl_jvm_add_mapping(library, (fl_uuid){{0}});
        if (!finding.mapping && (finding.problem || seems_obfuscated(report))) {
            warn(warnings, (fl_uuid){{0}}, finding);
        }
    }
    return images;
}
