#include "report/read/sentry_parts.h"

#include "base/path.h"
#include "index/debug_id.h"
#include "io/json_values.h"

static fl_image_type type_named(fl_str name) {
    if (fl_str_iis(name, "elf")) {
        return FL_IMAGE_ELF;
    }
    if (fl_str_iis(name, "pe")) {
        return FL_IMAGE_PE;
    }
    return !name.len || fl_str_iis(name, "macho") || fl_str_iis(name, "apple") ||
                   fl_str_iis(name, "symbolic")
               ? FL_IMAGE_MACHO
               : FL_IMAGE_OTHER;
}

void fl_read_sentry_image_id(fl_image *image, fl_str debug_id) {
    uint8_t bytes[sizeof(fl_uuid)] = {0};
    fl_str code_id = image->code_id;
    if (fl_uuid_eat(&debug_id, &image->id)) {
        image->age = fl_eat_age(&debug_id);
    } else if (image->type == FL_IMAGE_ELF) {
        image->id = fl_uuid_from_build_id(fl_decode_hex(code_id, bytes, sizeof bytes), false);
    } else {
        fl_uuid_eat(&code_id, &image->id);
    }
}

static void read_image(fl_report *report, fl_json json) {
    fl_image image = {0};
    fl_str id = FL_NO_STR;
    uint64_t cpu_type = 0;
    uint64_t cpu_subtype = 0;
    /* One pass over the keys, since an event lists hundreds of images. */
    FL_JSON_EACH (member, json) {
        fl_str key = fl_json_key(&member);
        if (fl_str_is(key, "image_addr")) {
            fl_json_number(member.value, &image.address);
        } else if (fl_str_is(key, "image_size")) {
            fl_json_number(member.value, &image.size);
        } else if (fl_str_is(key, "debug_id")) {
            id = fl_str_or(fl_json_text(member.value), id);
        } else if (fl_str_is(key, "uuid") || fl_str_is(key, "id")) {
            id = fl_str_or(id, fl_json_text(member.value));
        } else if (fl_str_is(key, "code_file")) {
            image.path = fl_str_or(fl_json_text(member.value), image.path);
        } else if (fl_str_is(key, "name")) {
            image.path = fl_str_or(image.path, fl_json_text(member.value));
        } else if (fl_str_is(key, "type")) {
            image.type_name = fl_json_text(member.value);
        } else if (fl_str_is(key, "code_id")) {
            image.code_id = fl_json_text(member.value);
        } else if (fl_str_is(key, "debug_file")) {
            image.debug_file = fl_json_text(member.value);
        } else if (fl_str_is(key, "arch")) {
            image.arch = fl_arch_from_name(fl_json_text(member.value));
        } else if (fl_str_is(key, "cpu_type")) {
            fl_json_number(member.value, &cpu_type);
        } else if (fl_str_is(key, "cpu_subtype")) {
            fl_json_number(member.value, &cpu_subtype);
        }
    }
    image.type = type_named(image.type_name);
    image.name = fl_path_basename(fl_str_or(image.path, image.debug_file));
    if (image.arch == FL_ARCH_UNKNOWN) {
        image.arch = fl_arch_from_macho((uint32_t)cpu_type, (uint32_t)cpu_subtype);
    }
    fl_read_sentry_image_id(&image, id);
    fl_report_add_image(report, &image);
}

void fl_read_sentry_images(fl_report *report, fl_json images) {
    FL_JSON_EACH (entry, images) {
        read_image(report, entry.value);
    }
}

/* "rel:2" or "rel:<debug id>". Gives the image's number from 1, or 0. */
static uint32_t image_of_mode(fl_report *report, fl_str mode) {
    uint64_t index = 0;
    fl_uuid id;
    if (fl_str_to_number(mode, &index) && mode.len < 32) {
        return index < report->images.count ? (uint32_t)index + 1 : 0;
    }
    return fl_uuid_eat(&mode, &id) ? fl_report_image_with_id(report, id) : 0;
}

static void place_frame(fl_report *report, const fl_json_record *json, fl_frame *frame) {
    frame->lacks_address =
        !fl_json_number(fl_json_field(json, "instruction_addr"), &frame->address);
    uint64_t start = 0;
    frame->has_symbol_offset = fl_json_number(fl_json_or(fl_json_field(json, "symbol_addr"),
                                                         fl_json_field(json, "sym_addr")),
                                              &start) &&
                               start && start <= frame->address;
    frame->symbol_offset = frame->has_symbol_offset ? frame->address - start : 0;
    fl_str mode = fl_json_text(fl_json_field(json, "addr_mode"));
    frame->is_relative = fl_str_eat(&mode, "rel:");
    frame->image_number = frame->is_relative ? image_of_mode(report, mode) : 0;
    if (frame->image_number) {
        frame->address += fl_frame_image(report, frame)->address;
    }
}

static fl_step step_of(const fl_json_record *json, fl_step fallback) {
    fl_json stated = fl_json_field(json, "adjust_instruction_addr");
    /* Symbolicator's results carry addresses that it has adjusted. */
    fl_str status = fl_str_or(fl_json_text(fl_json_field(json, "status")),
                              fl_json_text_at(fl_json_field(json, "data"), "symbolicator_status"));
    if (fl_str_is(status, "symbolicated")) {
        return FL_STEP_NONE;
    }
    if (fl_json_exists(stated)) {
        return fl_json_is_true(stated) ? FL_STEP_BACK : FL_STEP_NONE;
    }
    return fallback;
}

static fl_runtime runtime_of(const fl_json_record *json, fl_str usual_platform) {
    fl_str platform = fl_str_or(fl_json_text(fl_json_field(json, "platform")), usual_platform);
    if (fl_str_is(platform, "javascript") || fl_str_is(platform, "node")) {
        return FL_RUNTIME_JAVASCRIPT;
    }
    return fl_str_is(platform, "java") ? FL_RUNTIME_JVM : FL_RUNTIME_NATIVE;
}

/* Each level of an inline chain searches its frame's object again, so both cannot be long. */
enum { FEW_LEVELS = 16, MANY_KEYS = 256 };

static bool has_many_keys(fl_json object) {
    size_t count = 0;
    FL_JSON_EACH (member, object) {
        count++;
    }
    return count > MANY_KEYS;
}

/* Returns whether the frame is marked as inlined. */
static bool read_frame(fl_report *report, const fl_json_record *json, fl_step step, fl_str platform,
                       bool follows_inlined) {
    fl_frame frame = {.image_name = fl_json_text(fl_json_field(json, "package")),
                      .step = step_of(json, step),
                      .sent = json->object};
    place_frame(report, json, &frame);
    fl_place place = {.symbol = fl_json_text(fl_json_field(json, "symbol")),
                      .path = fl_str_or(fl_json_text(fl_json_field(json, "abs_path")),
                                        fl_json_text(fl_json_field(json, "filename")))};
    uint64_t line = 0;
    fl_json_number(fl_json_field(json, "lineno"), &line);
    place.line = (uint32_t)line;
    frame.runtime = frame.lacks_address ? runtime_of(json, platform) : FL_RUNTIME_NATIVE;
    if (frame.runtime) {
        report->runtimes |= 1U << frame.runtime;
        place.column = (uint32_t)fl_json_number_at(json->object, "colno");
    }
    fl_str function = fl_json_text(fl_json_field(json, "function"));
    place.symbol = fl_is_real_name(place.symbol) ? place.symbol : FL_NO_STR;
    place.function = fl_is_real_name(function) ? function : place.symbol;
    frame.has_symbol_offset &= place.function.len > 0;
    frame.is_marked_inlined = fl_json_is_true(fl_json_field(json, "is_inlined"));
    fl_frame *added = fl_report_add_frame(report, &frame, place, follows_inlined);
    if (added && added->place_count == FEW_LEVELS && has_many_keys(added->sent)) {
        added->sent = (fl_json){{0}};
    }
    return frame.is_marked_inlined;
}

typedef FL_VEC(fl_json_record) json_list;

static void read_frames(fl_report *report, const json_list *frames, fl_str adjustment,
                        fl_frame_defaults defaults) {
    fl_step first = FL_STEP_BY_POSITION;
    for (size_t i = 0; i < frames->count; i++) {
        if (fl_json_exists(fl_json_field(&frames->items[i], "adjust_instruction_addr"))) {
            first = FL_STEP_BACK;
        }
    }
    fl_step rest = fl_str_is(adjustment, "none") ? FL_STEP_NONE : FL_STEP_BY_POSITION;
    if (fl_str_is(adjustment, "all")) {
        first = FL_STEP_BACK;
    } else if (fl_str_is(adjustment, "all_but_first") || fl_str_is(adjustment, "none")) {
        first = FL_STEP_NONE;
    }
    bool follows_inlined = false;
    for (size_t i = 0; i < frames->count; i++) {
        const fl_json_record *json =
            &frames->items[defaults.is_oldest_first ? frames->count - 1 - i : i];
        follows_inlined =
            read_frame(report, json, i ? rest : first, defaults.platform, follows_inlined);
    }
}

void fl_read_sentry_stack(fl_report *report, fl_stack stack, fl_json stacktrace,
                          fl_frame_defaults defaults) {
    fl_report_add_stack(report, stack);
    json_list frames = {0};
    FL_JSON_EACH (entry, fl_json_get(stacktrace, "frames")) {
        if (fl_json_type_of(entry.value) == FL_JSON_OBJECT &&
            !fl_vec_push(&frames, fl_json_record_of(entry.value))) {
            report->failure = "out of memory";
        }
    }
    read_frames(report, &frames, fl_json_text_at(stacktrace, "instruction_addr_adjustment"),
                defaults);
    fl_vec_free(&frames);
    FL_JSON_EACH (entry, fl_json_get(stacktrace, "registers")) {
        uint64_t value = 0;
        if (entry.key && fl_json_number(entry.value, &value) && !report->failure) {
            fl_report_add_register(report, fl_vec_last(&report->stacks), fl_json_key(&entry),
                                   value);
        }
    }
}

void fl_read_sentry_time(fl_report *report, fl_json timestamp) {
    uint64_t seconds = 0;
    if (fl_json_integer(timestamp, &seconds) || fl_parse_time(fl_json_text(timestamp), &seconds)) {
        /* KSCrash counts microseconds. */
        fl_report_set_date(report, seconds >> 40 ? seconds / 1000000 : seconds);
    }
}

void fl_read_sentry_os(fl_report *report, fl_str name, fl_str version, fl_str build) {
    report->fields[FL_FIELD_OS_VERSION] =
        fl_str_trim(fl_report_printf(report, build.len ? "%.*s %.*s (%.*s)" : "%.*s %.*s%.*s",
                                     FL_STR_ARG(name), FL_STR_ARG(version), FL_STR_ARG(build)));
    report->os = (fl_os){name, version, build};
}
