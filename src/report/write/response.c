#include "report/write/response.h"

#include "report/write/json_parts.h"

FL_INLINE void put_given(fl_buffer *out, const char *key, fl_str text) {
    if (text.ptr) {
        fl_json_put_even_if_empty(out, key, text);
    }
}

FL_INLINE void put_json(fl_buffer *out, const char *key, fl_str json) {
    if (json.len) {
        fl_json_put_key(out, key);
        fl_put_str(out, json);
        fl_put_char(out, ',');
    }
}

FL_INLINE void put_flag(fl_buffer *out, const char *key, fl_given_flag flag) {
    if (flag) {
        fl_json_put_bool(out, key, flag == FL_FLAG_TRUE);
    }
}

FL_INLINE void put_number(fl_buffer *out, const char *key, fl_given_number number) {
    if (number.is_given) {
        fl_json_put_number(out, key, number.value);
    }
}

FL_INLINE void put_address(fl_buffer *out, const char *key, fl_given_number number) {
    if (number.is_given) {
        fl_json_put_hex(out, key, number.value);
    }
}

static void open_frame(fl_buffer *out, const fl_report *report, const fl_frame *frame,
                       const fl_given_frame *given, size_t index) {
    const fl_image *image = fl_frame_image(report, frame);
    fl_json_open_frame(out, frame, index);
    put_given(out, "package", image && image->path.ptr ? image->path : given->package);
    put_given(out, "platform", given->platform);
    put_flag(out, "adjust_instruction_addr", given->adjusts);
    put_address(out, "function_id", given->function_id);
    put_given(out, "trust", given->trust);
}

/* A name that was sent alone may be a linker's. */
static void put_given_names(fl_buffer *out, const fl_frame *frame, const fl_given_frame *given) {
    bool is_alone = !given->function.ptr != !given->symbol.ptr;
    fl_str sent = given->function.ptr ? given->function : given->symbol;
    bool is_read =
        is_alone && (frame->is_changed || fl_str_starts(sent, "-[") || fl_str_starts(sent, "+["));
    put_given(out, "symbol", is_read ? sent : given->symbol);
    put_given(out, "function", is_read ? fl_frame_outermost(frame).function : given->function);
}

static void put_unresolved(fl_buffer *out, const fl_frame *frame, const fl_given_frame *given) {
    if (given->module_index.is_given) {
        fl_json_put_relative_mode(out, given->module_index.value);
    }
    put_address(out, "instruction_addr", given->address);
    put_given(out, "lang", given->language);
    put_given_names(out, frame, given);
    put_address(out, "sym_addr", given->symbol_address);
    put_given(out, "filename", given->file_name);
    put_given(out, "abs_path", given->path);
    put_number(out, "lineno", given->line);
    const fl_place_notes *notes = frame->place_count ? frame->places[0].notes : NULL;
    if (notes && notes->has_source) {
        fl_json_put_source_context(out, notes, true);
    } else {
        put_json(out, "pre_context", given->lines_before);
        put_given(out, "context_line", given->context_line);
        put_json(out, "post_context", given->lines_after);
    }
    put_given(out, "source_link", given->source_link);
    put_flag(out, "in_app", given->is_in_app);
    put_json(out, "vars", given->variables);
}

static void put_frame(fl_buffer *out, const fl_request *request, const fl_stack *stack,
                      size_t index) {
    const fl_report *report = &request->report;
    const fl_frame *frame = &fl_stack_frames(report, stack)[index];
    const fl_given_frame *given = &request->frames.items[stack->first_frame + index];
    if (frame->status == FL_FRAME_SYMBOLICATED) {
        for (uint32_t i = 0; i < frame->place_count; i++) {
            open_frame(out, report, frame, given, index);
            fl_json_put_address(out, report, frame);
            fl_json_put_level(
                out, frame, (uint32_t)fl_in_order(i, frame->place_count, &request->options), given);
            fl_json_close(out, '}');
        }
    } else if (!fl_is_made_up(frame, fl_str_is(given->trust, "scan"), index, stack->frame_count)) {
        open_frame(out, report, frame, given, index);
        put_unresolved(out, frame, given);
        fl_json_close(out, '}');
    }
}

static void put_stack(fl_buffer *out, const fl_request *request, size_t position) {
    const fl_stack *stack = &request->report.stacks.items[position];
    fl_json_open(out, NULL, '{');
    put_number(out, "thread_id", (fl_given_number){stack->thread_id, stack->has_thread_id});
    put_given(out, "thread_name", stack->name);
    put_flag(out, "is_requesting", request->is_requesting.items[position]);
    fl_json_put_registers(out, &request->report, stack);
    fl_json_open(out, "frames", '[');
    for (size_t i = 0; i < stack->frame_count && fl_has_room(out->len, &request->options); i++) {
        put_frame(out, request, stack, fl_in_order(i, stack->frame_count, &request->options));
    }
    fl_json_close(out, ']');
    fl_json_close(out, '}');
}

static void put_module(fl_buffer *out, const fl_request *request, size_t position) {
    const fl_image *image = &request->report.images.items[position];
    const fl_given_module *given = &request->modules.items[position];
    fl_json_open_image(out, image, &request->options);
    put_given(out, "type", given->type);
    put_given(out, "code_id", given->code_id);
    put_given(out, "code_file", given->code_file);
    put_given(out, "debug_id", given->debug_id);
    put_given(out, "debug_file", given->debug_file);
    put_given(out, "debug_checksum", given->checksum);
    fl_json_put_hex(out, "image_addr", image->address);
    put_number(out, "image_size", given->size);
    fl_json_close(out, '}');
}

void fl_write_response(fl_buffer *out, const fl_request *request) {
    const fl_report *report = &request->report;
    fl_json_open_result(out, report);
    put_number(out, "signal", request->signal);
    fl_json_open(out, "stacktraces", '[');
    for (size_t i = 0; i < report->stacks.count; i++) {
        put_stack(out, request, i);
    }
    fl_json_close(out, ']');
    fl_json_open(out, "modules", '[');
    for (size_t i = 0; i < report->images.count; i++) {
        put_module(out, request, i);
    }
    fl_json_close(out, ']');
    fl_json_close(out, '}');
    fl_json_end_line(out);
}
