#include "report/write/text_frames.h"

#include "base/path.h"

#include <inttypes.h>

enum { NUMBER_WIDTH = 3, NAME_WIDTH = 30 };

static void put_location(fl_buffer *out, fl_str path, uint32_t line) {
    fl_put_printable(out, fl_path_basename(path));
    fl_put_char(out, ':');
    fl_put_decimal(out, line);
}

static void put_notes(fl_buffer *out, const fl_place_notes *notes) {
    if (notes->near_line) {
        fl_put(out, " [near ");
        put_location(out, notes->near_path, notes->near_line);
        fl_put(out, notes->is_guess ? ", a guess]" : "]");
    }
    for (uint32_t i = 0; i < notes->other_function_count; i++) {
        fl_put(out, i ? ", " : " [or ");
        fl_put_printable(out, notes->other_functions[i]);
    }
    fl_put(out, notes->other_function_count ? "]" : "");
}

static void put_origin(fl_buffer *out, const fl_frame *frame) {
    /* Debug information and symbol tables are what readers assume, and a stub's name says so. */
    static const char *const remarks[FL_ORIGIN_COUNT] = {
        [FL_ORIGIN_OBJC_METADATA] = " [from Objective-C metadata]",
        [FL_ORIGIN_SWIFT_METADATA] = " [from Swift metadata]",
        [FL_ORIGIN_EXPORT_TRIE] = " [from the export trie]"};
    if (frame->is_named_by_us && frame->origin < FL_ORIGIN_COUNT && remarks[frame->origin]) {
        fl_put(out, remarks[frame->origin]);
    }
}

void fl_put_frame_description(fl_buffer *out, const fl_report *report, const fl_frame *frame,
                              uint32_t level) {
    fl_place place = frame->place_count ? frame->places[level] : (fl_place){0};
    const fl_image *image = fl_frame_image(report, frame);
    fl_put_char(out, ' ');
    if (place.function.len) {
        fl_put_printable(out, place.function);
        if (frame->has_symbol_offset) {
            fl_put(out, " + ");
            fl_put_decimal(out, frame->symbol_offset);
        }
    } else if (image && !frame->runtime) {
        fl_put_hex(out, image->address, 1);
        fl_put(out, " + ");
        fl_put_decimal(out, frame->clean_address - image->address);
    } else {
        fl_put(out, "???");
    }
    if (place.path.len) {
        fl_put(out, " (");
        put_location(out, place.path, place.line);
        if (place.column) {
            fl_printf(out, ":%" PRIu32, place.column);
        }
        fl_put_char(out, ')');
    }
    if (place.notes) {
        put_notes(out, place.notes);
    }
    put_origin(out, frame);
    if (frame->trust == FL_TRUST_SCAN) {
        fl_put(out, " [from a stack scan]");
    }
    if (level + 1 < frame->place_count) {
        fl_put(out, " [inlined]");
    }
}

/* The head of the first line stands at the end of `out`, from `start`. */
static void put_levels(fl_buffer *out, size_t start, const fl_report *report,
                       const fl_frame *frame) {
    size_t head_size = out->len - start;
    fl_put_frame_description(out, report, frame, 0);
    for (uint32_t level = 1; level < frame->place_count && fl_buffer_reserve(out, head_size + 1);
         level++) {
        fl_put_char(out, '\n');
        fl_put_raw(out, out->data + start, head_size);
        fl_put_frame_description(out, report, frame, level);
    }
}

static fl_str image_name_of(const fl_report *report, const fl_frame *frame) {
    const fl_image *image = fl_frame_image(report, frame);
    return fl_str_or(image ? image->name : fl_path_basename(frame->image_name), FL_STR("???"));
}

/* It follows the stack, since readers take any other line for a stack's end. */
static void put_gap(fl_buffer *out, fl_stack_gap gap) {
    fl_printf(out, "\n    Left out before frame %" PRIu64 ": %" PRIu64 " frames",
              gap.position + gap.frame_count, gap.frame_count);
    if (gap.cycle_length) {
        fl_printf(out, ", about %" PRIu64 " more turns of the recursion",
                  gap.frame_count / gap.cycle_length);
    }
}

void fl_put_stack_rows(fl_buffer *out, const fl_report *report, const fl_stack *stack,
                       unsigned digits, fl_str line_prefix) {
    for (size_t i = 0; i < stack->frame_count; i++) {
        const fl_frame *frame = &fl_stack_frames(report, stack)[i];
        fl_put(out, i ? "\n" : "");
        size_t start = out->len;
        fl_put_str(out, line_prefix);
        fl_put_decimal(out, i < stack->gap.position ? i : i + stack->gap.frame_count);
        fl_put_padding(out, start + line_prefix.len, NUMBER_WIDTH);
        fl_put_char(out, ' ');
        size_t name_start = out->len;
        fl_put_printable(out, image_name_of(report, frame));
        fl_put_padding(out, name_start, NAME_WIDTH);
        fl_put_char(out, '\t');
        fl_put_hex(out, frame->address, digits);
        put_levels(out, start, report, frame);
    }
    if (stack->gap.frame_count) {
        put_gap(out, stack->gap);
    }
}

void fl_put_frame_in_place(fl_buffer *out, const fl_report *report, const fl_frame *frame) {
    /* A frame that the input lacks stands right after the one before it. */
    fl_put(out, frame->source.len ? "" : "\n");
    size_t start = out->len;
    fl_str head = frame->source_head;
    if (fl_str_is(frame->image_name, "???")) {
        fl_str name = image_name_of(report, frame);
        fl_put_str(out, fl_str_between(head.ptr, frame->image_name.ptr));
        fl_put_printable(out, name);
        head = fl_str_drop(head, (size_t)(frame->image_name.ptr - head.ptr) + strlen("???"));
        for (size_t width = 3; width < name.len && head.ptr[0] == ' ' && fl_is_space(head.ptr[1]);
             width++) {
            head = fl_str_drop(head, 1);
        }
    }
    fl_put_str(out, head);
    put_levels(out, start, report, frame);
}
