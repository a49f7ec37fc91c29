#include "report/write/json.h"

#include "index/debug_id.h"
#include "report/write/json_parts.h"
#include "report/write/surroundings.h"

static void put_level(fl_buffer *out, const fl_report *report, const fl_frame *frame,
                      uint32_t level) {
    const fl_image *image = fl_frame_image(report, frame);
    fl_str package = fl_is_real_name(frame->image_name) ? frame->image_name : FL_NO_STR;
    if (!frame->runtime) {
        fl_json_put_address(out, report, frame);
    }
    fl_json_put_text(out, "package", image ? fl_str_or(image->path, image->name) : package);
    if (frame->place_count) {
        fl_json_put_level(out, frame, level, NULL);
    }
}

static void put_frame(fl_buffer *out, const fl_report *report, const fl_frame *frame, size_t index,
                      const fl_request_options *options) {
    size_t count = fl_max(frame->place_count, 1);
    for (size_t i = 0; i < count; i++) {
        fl_json_open_frame(out, frame, index);
        put_level(out, report, frame, (uint32_t)fl_in_order(i, count, options));
        fl_json_close(out, '}');
    }
}

static void put_stack(fl_buffer *out, const fl_report *report, const fl_stack *stack,
                      const fl_request_options *options) {
    fl_json_open(out, NULL, '{');
    if (stack->has_thread_id) {
        fl_json_put_number(out, "thread_id", stack->thread_id);
    }
    fl_json_put_text(out, "thread_name", fl_str_or(stack->name, stack->queue));
    fl_json_put_bool(out, "is_requesting",
                     stack->is_crashed || stack->is_subject || stack->kind == FL_STACK_EXCEPTION);
    if (stack->kind == FL_STACK_EXCEPTION) {
        fl_json_put_bool(out, "is_exception", true);
    }
    fl_json_put_text(out, "exception_type", stack->exception_type);
    fl_json_put_text(out, "exception_message", stack->exception_message);
    if (stack->sample_count) {
        fl_json_put_number(out, "sample_count", stack->sample_count);
    }
    if (stack->gap.frame_count) {
        fl_json_open(out, "omitted_frames", '{');
        fl_json_put_number(out, "before_index", stack->gap.position);
        fl_json_put_number(out, "count", stack->gap.frame_count);
        fl_json_put_number(out, "cycle_length", stack->gap.cycle_length);
        fl_json_close(out, '}');
    }
    fl_json_put_registers(out, report, stack);
    fl_json_open(out, "frames", '[');
    for (size_t i = 0; i < stack->frame_count && fl_has_room(out->len, options); i++) {
        size_t index = fl_in_order(i, stack->frame_count, options);
        const fl_frame *frame = &fl_stack_frames(report, stack)[index];
        if (!frame->trust ||
            !fl_is_made_up(frame, frame->trust == FL_TRUST_SCAN, index, stack->frame_count)) {
            put_frame(out, report, frame, index, options);
        }
    }
    fl_json_close(out, ']');
    fl_json_close(out, '}');
}

/* Straight into the output: a report has hundreds, and copying fresh text stalls the processor. */
FL_INLINE void put_id(fl_buffer *out, const char *key, fl_uuid id, fl_uuid_style style) {
    char *at = fl_json_begin_member(out, key, sizeof(fl_uuid_text) + 2);
    if (at) {
        at = fl_store_uuid(fl_json_store(at, "\""), id, style);
        fl_json_end_member(out, fl_json_store(at, "\","));
    }
}

static void put_debug_id(fl_buffer *out, const fl_image *image) {
    if (image->age) {
        fl_json_put_word(out, "debug_id",
                         fl_debug_id_format(image->id, image->age, FL_UUID_DASHED).text);
    } else {
        put_id(out, "debug_id", image->id, FL_UUID_DASHED);
    }
}

/* A dump lists mapped fonts and shared memory too. */
static bool is_mere_mapping(const fl_image *image) {
    return !fl_uuid_is_set(image->id) && !image->code_id.len && image->status == FL_DEBUG_UNUSED;
}

static void put_image(fl_buffer *out, const fl_image *image, bool is_dumped,
                      const fl_request_options *options) {
    if (is_dumped && is_mere_mapping(image)) {
        return;
    }
    fl_json_open_image(out, image, options);
    if (is_dumped) {
        fl_json_put_word(out, "unwind_status", fl_debug_status_name(image->unwind_status));
    }
    if (image->type == FL_IMAGE_OTHER) {
        fl_json_put_text(out, "type", image->type_name);
    } else if (image->type == FL_IMAGE_PE) {
        fl_json_put_word(out, "type", "pe");
    } else {
        fl_json_put_word(out, "type", image->type == FL_IMAGE_ELF ? "elf" : "macho");
    }
    bool has_id = fl_uuid_is_set(image->id);
    if (has_id && !image->code_id.len && image->type == FL_IMAGE_MACHO) {
        put_id(out, "code_id", image->id, FL_UUID_PLAIN);
    }
    fl_json_put_text(out, "code_id", image->code_id);
    fl_str path = fl_str_or(image->path, image->name);
    fl_json_put_text(out, "code_file", path);
    if (has_id) {
        put_debug_id(out, image);
    }
    if (has_id || !is_dumped) {
        fl_json_put_text(out, "debug_file", fl_str_or(image->debug_file, path));
    }
    fl_json_put_hex(out, "image_addr", image->address);
    if (image->size) {
        fl_json_put_number(out, "image_size", image->size);
    }
    fl_json_close(out, '}');
}

/* Of Apple's OS Version, Symbolicator splits only "Mac OS X 10.14.0 (18A391)". */
static fl_os os_of(const fl_report *report) {
    fl_str rest = report->fields[FL_FIELD_OS_VERSION];
    fl_os whole = {.name = rest};
    if (report->os.name.len || !fl_str_eat(&rest, "Mac OS X ")) {
        return report->os.name.len ? report->os : whole;
    }
    fl_os parts = {.name = FL_STR("macOS"), .version = fl_str_next_word(&rest)};
    rest = fl_str_trim_start(rest);
    parts.build = fl_str_eat(&rest, "(") ? fl_str_next_part(&rest, ')') : FL_NO_STR;
    return parts.build.len ? parts : whole;
}

static void put_diagnosis(fl_buffer *out, const fl_report *report) {
    const fl_diagnosis *diagnosis = &report->diagnosis;
    if (!diagnosis->summary.len && !diagnosis->frame_number) {
        return;
    }
    fl_json_open(out, "diagnosis", '{');
    fl_json_put_text(out, "kind", fl_str_or(fl_str_of(diagnosis->kind), report->kind));
    fl_json_put_text(out, "summary", diagnosis->summary);
    if (diagnosis->frame_number) {
        fl_json_open(out, "culprit", '{');
        put_level(out, report, &report->frames.items[diagnosis->frame_number - 1],
                  diagnosis->level);
        fl_json_close(out, '}');
    }
    fl_json_close(out, '}');
}

static void put_summary(fl_buffer *out, const fl_report *report) {
    const fl_str *fields = report->fields;
    uint64_t seconds = 0;
    if (fl_parse_time(fields[FL_FIELD_DATE], &seconds)) {
        fl_json_put_number(out, "timestamp", seconds);
    }
    if (report->signal) {
        fl_json_put_number(out, "signal", report->signal);
    }
    fl_os os = os_of(report);
    fl_json_open(out, "system_info", '{');
    fl_json_put_even_if_empty(out, "os_name", os.name);
    fl_json_put_even_if_empty(out, "os_version", os.version);
    fl_json_put_even_if_empty(out, "os_build", os.build);
    fl_json_put_word(out, "cpu_arch", fl_arch_traits_of(report->arch)->name);
    fl_json_put_even_if_empty(out, "device_model", fields[FL_FIELD_HARDWARE_MODEL]);
    fl_json_close(out, '}');
    fl_json_put_bool(out, "crashed", report->is_crash);
    fl_json_put_text(out, "kind", report->kind);
    fl_json_put_text(out, "summary", report->summary);
    if (report->dump.is_present) {
        fl_json_put_even_if_empty(out, "crash_reason", report->dump.reason);
        fl_json_put_even_if_empty(out, "assertion", report->dump.assertion);
        fl_json_put_text(out, "crash_details", fields[FL_FIELD_APPLICATION_INFO]);
        return;
    }
    fl_json_put_text(out, "crash_reason",
                     fl_str_or(fields[FL_FIELD_CRASH_REASON], fields[FL_FIELD_EXCEPTION_TYPE]));
    if (fields[FL_FIELD_CRASH_REASON].len) {
        fl_json_put_text(out, "exception_type", fields[FL_FIELD_EXCEPTION_TYPE]);
    }
    fl_json_put_text(
        out, "crash_details",
        fl_str_or(fl_str_or(fields[FL_FIELD_APPLICATION_INFO], fields[FL_FIELD_EXCEPTION_MESSAGE]),
                  fl_str_or(fields[FL_FIELD_EXCEPTION_SUBTYPE], fields[FL_FIELD_EXCEPTION_CODES])));
}

void fl_write_json(fl_buffer *out, const fl_report *report, const fl_request_options *options) {
    fl_json_open_result(out, report);
    put_summary(out, report);
    put_diagnosis(out, report);
    if (report->is_cut_short) {
        fl_json_put_bool(out, "is_cut_short", true);
    }
    fl_json_put_surroundings(out, &report->surroundings);
    fl_json_open(out, "stacktraces", '[');
    /* Exceptions go first, as the first requesting trace is the one to blame. */
    for (int wants_exceptions = 1; wants_exceptions >= 0; wants_exceptions--) {
        for (size_t i = 0; i < report->stacks.count; i++) {
            if ((report->stacks.items[i].kind == FL_STACK_EXCEPTION) == wants_exceptions) {
                put_stack(out, report, &report->stacks.items[i], options);
            }
        }
    }
    fl_json_close(out, ']');
    fl_json_open(out, "modules", '[');
    for (size_t i = 0; i < report->images.count; i++) {
        put_image(out, &report->images.items[i], report->dump.is_present, options);
    }
    fl_json_close(out, ']');
    fl_json_close(out, '}');
    fl_json_end_line(out);
}
