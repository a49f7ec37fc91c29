#include "report/write/explanation.h"

#include "report/write/text_frames.h"

#define HEADING "Diagnosis: "

enum { MAX_SHOWN_LINE = 200 };

fl_str fl_without_explanation(fl_str text) {
    size_t end = fl_str_starts(text, HEADING) ? fl_str_find(text, "\n\n") : FL_NOT_FOUND;
    fl_str rest = fl_str_take(text, end == FL_NOT_FOUND ? 0 : end);
    fl_str_next_part(&rest, '\n');
    while (fl_str_starts(rest, "  | ") || fl_str_starts(rest, "  In your code: ") ||
           fl_str_starts(rest, HEADING)) { /* a quoted frame's inlined calls repeat it */
        fl_str_next_part(&rest, '\n');
    }
    return end == FL_NOT_FOUND || rest.len ? text : fl_str_drop(text, end + 2);
}

/* The bar keeps a line of source from being read as a part of the report. */
static void put_source(fl_buffer *out, fl_str lines, uint32_t *number, char mark) {
    while (lines.len) {
        fl_printf(out, "  | %c %4u  ", mark, (*number)++);
        fl_str line = fl_str_take(fl_str_next_part(&lines, '\n'), MAX_SHOWN_LINE);
        while (line.len) {
            fl_put_printable(out, fl_str_next_part(&line, '\t'));
            fl_put(out, line.len ? "    " : "");
        }
        out->len = fl_str_trim_end(fl_buffer_str(out)).len;
        fl_put_char(out, '\n');
    }
}

static void put_context(fl_buffer *out, const fl_place *place) {
    const fl_place_notes *notes = place->notes;
    uint32_t number = notes->is_guess ? notes->near_line : place->line;
    for (fl_str rest = notes->source_before; rest.len; number--) {
        fl_str_next_part(&rest, '\n');
    }
    put_source(out, notes->source_before, &number, ' ');
    put_source(out, notes->source_line, &number, '>');
    put_source(out, notes->source_after, &number, ' ');
}

void fl_write_explanation(fl_buffer *out, const fl_report *report) {
    const fl_diagnosis *diagnosis = &report->diagnosis;
    fl_put(out, HEADING);
    fl_put_printable(out, fl_str_or(diagnosis->summary, FL_STR("No common cause was recognised.")));
    fl_put_char(out, '\n');
    if (diagnosis->frame_number) {
        const fl_frame *frame = &report->frames.items[diagnosis->frame_number - 1];
        const fl_image *image = fl_frame_image(report, frame);
        fl_put(out, "  In your code: ");
        const fl_place *place = frame->place_count ? &frame->places[diagnosis->level] : NULL;
        const fl_place_notes *notes = place ? place->notes : NULL;
        fl_str owner = image ? image->name : frame->image_name;
        fl_put_printable(out, notes ? fl_str_or(notes->module, owner) : owner);
        fl_put_char(out, ',');
        fl_put_frame_description(out, report, frame, diagnosis->level);
        fl_put_char(out, '\n');
        if (notes && notes->has_source) {
            put_context(out, place);
        }
    }
    fl_put_char(out, '\n');
}
