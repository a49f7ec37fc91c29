#include "report/report.h"

#include "base/buffer.h"

#include <time.h>

enum { MAX_INLINE_DEPTH = 4096, MAX_PATH_SIZE = 4096, MAX_REGISTERS = 256 };

/* A list that outgrows a handful usually has hundreds, and doubling would copy it again and again.
 */
static size_t room_after(size_t count) {
    return count < 16 ? count + 1 : fl_max(count + 1, 512);
}

void fl_report_free(fl_report *report) {
    fl_vec_free(&report->stacks);
    fl_vec_free(&report->frames);
    fl_vec_free(&report->images);
    fl_vec_free(&report->registers);
    fl_vec_free(&report->rows);
    fl_vec_free(&report->edits);
    fl_vec_free(&report->surroundings.values);
    fl_vec_free(&report->surroundings.breadcrumbs);
    fl_map_free(&report->image_by_id);
    fl_arena_free(&report->arena);
    fl_json_destroy(report->document);
    *report = (fl_report){0};
}

static bool succeeded(fl_report *report, bool ok, const char *failure) {
    report->failure = ok || report->failure ? report->failure : failure;
    return !report->failure;
}

bool fl_report_stored(fl_report *report, bool ok) {
    return succeeded(report, ok, "out of memory");
}

fl_str fl_report_checked(fl_report *report, fl_str allocated) {
    return fl_report_stored(report, allocated.ptr) ? allocated : FL_NO_STR;
}

fl_str fl_report_keep(fl_report *report, fl_str text) {
    return fl_report_checked(report, fl_arena_str(&report->arena, text));
}

fl_str fl_report_hexadecimal(fl_report *report, fl_bytes bytes) {
    fl_buffer text = {0};
    for (size_t i = 0; i < bytes.len; i++) {
        fl_printf(&text, "%02x", bytes.ptr[i]);
    }
    fl_str kept = fl_report_keep(report, fl_buffer_str(&text));
    fl_report_stored(report, !text.failed);
    fl_buffer_free(&text);
    return kept;
}

void fl_report_set_date(fl_report *report, uint64_t unix_seconds) {
    char text[64];
    struct tm parts;
    if (gmtime_r(&(time_t){(time_t)unix_seconds}, &parts)) {
        size_t length = strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S +0000", &parts);
        report->fields[FL_FIELD_DATE] = fl_report_keep(report, (fl_str){text, length});
    }
}

fl_str fl_report_with_aside(fl_report *report, fl_str first, fl_str second) {
    return first.len && second.len
               ? fl_report_printf(report, "%.*s (%.*s)", FL_STR_ARG(first), FL_STR_ARG(second))
               : fl_str_or(first, second);
}

void fl_report_add_stack(fl_report *report, fl_stack stack) {
    stack.first_frame = report->frames.count;
    if (succeeded(report, report->stacks.count < FL_MAX_FRAMES,
                  "more threads than the limit of 2,097,152")) {
        fl_report_stored(report, fl_vec_push(&report->stacks, stack));
    }
}

void fl_report_add_image(fl_report *report, const fl_image *image) {
    /* Output repeats an image's name for each of its frames. */
    if (succeeded(report, fl_max(image->name.len, image->path.len) <= MAX_PATH_SIZE,
                  "an image's path is longer than the limit of 4,096 bytes") &&
        succeeded(report, report->images.count < FL_MAX_IMAGES,
                  "more images than the limit of 131,072")) {
        fl_report_stored(report,
                         fl_vec_reserve(&report->images, room_after(report->images.count)) &&
                             fl_vec_push(&report->images, *image));
    }
}

uint32_t fl_report_image_with_id(fl_report *report, fl_uuid id) {
    for (size_t number = report->image_by_id.count ? 0 : report->images.count; number; number--) {
        uint64_t key = fl_uuid_hash(report->images.items[number - 1].id);
        fl_report_stored(report, fl_map_put(&report->image_by_id, key, number));
    }
    uint64_t number = fl_map_get(&report->image_by_id, fl_uuid_hash(id));
    return number && fl_uuid_eq(report->images.items[number - 1].id, id) ? (uint32_t)number : 0;
}

void fl_report_add_register(fl_report *report, fl_stack *stack, fl_str name, uint64_t value) {
    if (stack->first_register + stack->register_count != report->registers.count) {
        stack->first_register = report->registers.count;
        stack->register_count = 0;
    }
    stack->register_count +=
        stack->register_count < MAX_REGISTERS &&
        fl_report_stored(report, fl_vec_push(&report->registers, (fl_register){name, value}));
}

/* The array doubles whenever its count reaches a power of two. */
static bool add_place(fl_report *report, fl_frame *frame, fl_place place) {
    uint32_t count = frame->place_count;
    if ((count & (count - 1)) == 0) {
        fl_place *places =
            fl_arena_alloc(&report->arena, fl_max(2 * (size_t)count, 1), sizeof place);
        if (!fl_report_stored(report, places)) {
            return false;
        }
        frame->places = count ? memcpy(places, frame->places, count * sizeof place) : places;
    }
    frame->places[frame->place_count++] = place;
    return true;
}

/* Xcode and Sentry repeat an address for each level, with no mark. Recursion repeats it too, but
 * then the names come round again. */
static bool continues(const fl_frame *previous, const fl_frame *frame, fl_place place,
                      bool follows_inlined) {
    if (previous->address != frame->address || frame->lacks_address || !previous->place_count ||
        previous->place_count >= MAX_INLINE_DEPTH) {
        return false;
    }
    /* Output repeats these for each level. */
    if (fl_max(previous->image_name.len, previous->source_head.len) > MAX_PATH_SIZE) {
        return false;
    }
    /* Input that marks inlined levels marks them all, and 0 stands for any unknown address. */
    bool may_be_unmarked =
        frame->address && !previous->is_marked_inlined && !frame->is_marked_inlined;
    return follows_inlined ||
           (may_be_unmarked && place.function.len && previous->places[0].path.len &&
            !fl_str_eq(previous->places[0].function, place.function));
}

fl_frame *fl_report_add_frame(fl_report *report, const fl_frame *frame, fl_place place,
                              bool follows_inlined) {
    if (!succeeded(report, report->frames.count < FL_MAX_FRAMES,
                   "more frames than the limit of 2,097,152")) {
        return NULL;
    }
    fl_stack *stack = fl_vec_last(&report->stacks);
    if (stack->frame_count &&
        continues(fl_vec_last(&report->frames), frame, place, follows_inlined)) {
        fl_frame *newest = fl_vec_last(&report->frames);
        newest->symbol_offset = frame->symbol_offset;
        newest->has_symbol_offset = frame->has_symbol_offset;
        return add_place(report, newest, place) ? newest : NULL;
    }
    if (!fl_report_stored(report,
                          fl_vec_reserve(&report->frames, room_after(report->frames.count)) &&
                              fl_vec_push(&report->frames, *frame))) {
        return NULL;
    }
    stack->frame_count++;
    fl_frame *added = fl_vec_last(&report->frames);
    bool is_empty = !place.function.len && !place.path.len;
    return is_empty || add_place(report, added, place) ? added : NULL;
}

bool fl_stack_pc(const fl_report *report, const fl_stack *stack, uint64_t *pc) {
    for (size_t i = 0; i < stack->register_count; i++) {
        const fl_register *entry = &report->registers.items[stack->first_register + i];
        if (fl_str_iis(entry->name, "pc") || fl_str_iis(entry->name, "rip") ||
            fl_str_iis(entry->name, "eip") || fl_str_iis(entry->name, "srr0")) {
            *pc = entry->value;
            return true;
        }
    }
    return false;
}

/* MetricKit and pasted stacks give no paths. These are the libraries that their stacks run through.
 */
static bool is_system_name(fl_str name) {
    static const char *const prefixes[] = {"libsystem_",  "libswift", "libobjc", "libc++",
                                           "libdispatch", "libdyld",  "libxpc",  "libsqlite3"};
    static const char *const names[] = {"dyld",
                                        "dyld_sim",
                                        "kernel",
                                        "AppKit",
                                        "AttributeGraph",
                                        "AudioToolbox",
                                        "AVFCore",
                                        "AVFoundation",
                                        "BoardServices",
                                        "CFNetwork",
                                        "Combine",
                                        "CoreAutoLayout",
                                        "CoreData",
                                        "CoreFoundation",
                                        "CoreGraphics",
                                        "CoreText",
                                        "Foundation",
                                        "FrontBoardServices",
                                        "GraphicsServices",
                                        "HIToolbox",
                                        "ImageIO",
                                        "JavaScriptCore",
                                        "Metal",
                                        "Network",
                                        "QuartzCore",
                                        "Security",
                                        "SwiftData",
                                        "SwiftUI",
                                        "SwiftUICore",
                                        "UIFoundation",
                                        "UIKit",
                                        "UIKitCore",
                                        "UpdateCycle",
                                        "WebCore",
                                        "WebKit"};
    for (size_t i = 0; i < FL_COUNT(prefixes); i++) {
        if (fl_str_starts(name, prefixes[i])) {
            return true;
        }
    }
    for (size_t i = 0; i < FL_COUNT(names); i++) {
        if (fl_str_is(name, names[i])) {
            return true;
        }
    }
    return false;
}

bool fl_image_is_system(const fl_image *image) {
    static const char *const roots[] = {"/System/", "/usr/lib/",  "/usr/lib64/",
                                        "/lib/",    "/lib64/",    "/private/preboot/",
                                        "/apex/",   "/Developer/"};
    static const char *const simulator_roots[] = {"/RuntimeRoot/", ".sdk/"};
    if (image->is_said_system) {
        return true;
    }
    if (fl_str_find_char(image->path, '/') == FL_NOT_FOUND) {
        return is_system_name(fl_str_or(image->path, image->name));
    }
    for (size_t i = 0; i < FL_COUNT(roots); i++) {
        if (fl_str_istarts(image->path, roots[i])) {
            return true;
        }
    }
    for (size_t i = 0; i < FL_COUNT(simulator_roots); i++) {
        if (fl_str_find(image->path, simulator_roots[i]) != FL_NOT_FOUND) {
            return true;
        }
    }
    return false;
}

bool fl_is_placeholder(fl_str name) {
    static const char *const placeholders[] = {"???",       "?",      "<redacted>",
                                               "<unknown>", "(null)", "(Missing)"};
    for (size_t i = 0; i < FL_COUNT(placeholders); i++) {
        if (fl_str_iis(name, placeholders[i])) {
            return true;
        }
    }
    return false;
}
