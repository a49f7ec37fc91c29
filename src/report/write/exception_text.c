#include "report/write/text.h"

#include <inttypes.h>

static void put_level(fl_buffer *out, const fl_place *place) {
    fl_put(out, "    at ");
    fl_put_printable(out, place->function);
    if (place->path.len) {
        fl_put(out, place->function.len ? " (" : "");
        fl_put_printable(out, place->path);
        if (place->line) {
            fl_printf(out, ":%" PRIu32, place->line);
        }
        if (place->column) {
            fl_printf(out, ":%" PRIu32, place->column);
        }
        fl_put(out, place->function.len ? ")" : "");
    }
    fl_put_char(out, '\n');
}

static void put_java_level(fl_buffer *out, const fl_place *place) {
    fl_put(out, "    at ");
    if (place->notes && place->notes->module.len) {
        fl_put_printable(out, place->notes->module);
        fl_put_char(out, '.');
    }
    fl_put_printable(out, place->function);
    fl_put_char(out, '(');
    fl_put_printable(out, fl_str_or(place->path, FL_STR("Unknown Source")));
    if (place->line) {
        fl_printf(out, ":%" PRIu32, place->line);
    }
    fl_put(out, ")\n");
}

static void put_heading(fl_buffer *out, const fl_stack *stack, bool is_first) {
    fl_put(out, is_first ? "" : stack->exception_type.len ? "Caused by: " : "\n");
    if (stack->exception_type.len) {
        fl_put_printable(out, stack->exception_type);
        fl_put(out, stack->exception_message.len ? ": " : "");
        fl_put_printable(out, stack->exception_message);
    } else {
        fl_put(out, stack->name.len ? "Thread " : "Stack");
        fl_put_printable(out, stack->name);
    }
    fl_put_char(out, '\n');
}

void fl_write_exception_text(fl_buffer *out, const fl_report *report) {
    for (size_t i = 0; i < report->stacks.count; i++) {
        const fl_stack *stack = &report->stacks.items[i];
        put_heading(out, stack, i == 0);
        for (size_t j = 0; j < stack->frame_count; j++) {
            const fl_frame *frame = &fl_stack_frames(report, stack)[j];
            for (uint32_t level = 0; level < frame->place_count; level++) {
                (frame->runtime == FL_RUNTIME_JVM ? put_java_level
                                                  : put_level)(out, &frame->places[level]);
            }
        }
    }
}
