#include "report/write/text.h"
#include "report/write/text_frames.h"

/* Returns how far the source has been copied. */
static const char *put_list_as_rows(fl_buffer *out, const fl_report *report, const fl_stack *stack,
                                    const char *copied, unsigned digits) {
    fl_str before = fl_str_between(copied, stack->address_list.ptr);
    fl_str lead = fl_str_drop(before, fl_str_find_last_char(before, '\n') + 1);
    size_t prefix_size = 0;
    while (prefix_size < lead.len && strchr("> \t", lead.ptr[prefix_size])) {
        prefix_size++;
    }
    bool follows_heading = prefix_size < lead.len;
    fl_put_str(out, follows_heading ? fl_str_trim_end(before) : fl_str_drop_last(before, lead.len));
    fl_put(out, follows_heading ? "\n" : "");
    fl_put_stack_rows(out, report, stack, digits, fl_str_take(lead, fl_min(prefix_size, 64)));
    return stack->address_list.ptr + stack->address_list.len;
}

/* A frame that is a string in a list, or ends with a semicolon, gives each level that form. */
static void put_frame(fl_buffer *out, const fl_report *report, const fl_frame *frame) {
    fl_str after = fl_str_between(frame->source.ptr + frame->source.len,
                                  report->source.ptr + report->source.len);
    bool is_quoted = fl_str_starts(after, "\"");
    if (!is_quoted && !fl_str_starts(after, ";")) {
        fl_put_frame_in_place(out, report, frame);
        return;
    }
    bool starts_line = frame->source.ptr == report->source.ptr || frame->source.ptr[-1] == '\n';
    for (uint32_t level = 0; level < frame->place_count; level++) {
        if (level) {
            fl_put(out, is_quoted ? "\"," : ";");
            fl_put_char(out, starts_line ? '\n' : ' ');
        }
        fl_put_str(out, frame->source_head);
        fl_put_frame_description(out, report, frame, level);
    }
}

void fl_write_edited_text(fl_buffer *out, const fl_report *report, unsigned digits) {
    const char *copied = report->source.ptr;
    fl_buffer_reserve(out, report->source.len + report->source.len / 2);
    for (size_t i = 0; i < report->stacks.count; i++) {
        const fl_stack *stack = &report->stacks.items[i];
        if (stack->address_list.len) {
            copied = put_list_as_rows(out, report, stack, copied, digits);
            continue;
        }
        for (size_t j = 0; j < stack->frame_count; j++) {
            const fl_frame *frame = &fl_stack_frames(report, stack)[j];
            if (frame->is_changed && frame->source_head.len) {
                fl_put_str(out, fl_str_between(copied, frame->source.ptr));
                put_frame(out, report, frame);
                copied = frame->source.ptr + frame->source.len;
            }
        }
    }
    fl_put_str(out, fl_str_between(copied, report->source.ptr + report->source.len));
}

void fl_write_remapped_text(fl_buffer *out, const fl_report *report) {
    const char *copied = report->source.ptr;
    for (size_t i = 0; i < report->edits.count; i++) {
        const fl_edit *edit = &report->edits.items[i];
        fl_put_str(out, fl_str_between(copied, edit->old.ptr));
        fl_put_str(out, edit->text);
        copied = edit->old.ptr + edit->old.len;
    }
    fl_put_str(out, fl_str_between(copied, report->source.ptr + report->source.len));
}
