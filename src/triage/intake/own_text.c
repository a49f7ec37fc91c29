#include "triage/intake/own_text.h"

#include "report/read/text_lines.h"

static bool holds(fl_str whole, fl_str part) {
    return part.len && (uintptr_t)part.ptr - (uintptr_t)whole.ptr < whole.len;
}

/* By the labels that a header may open with. */
static fl_str from_header(const fl_report *report, fl_str text) {
    static const fl_field openers[] = {FL_FIELD_KIND, FL_FIELD_INCIDENT, FL_FIELD_HARDWARE_MODEL,
                                       FL_FIELD_PROCESS, FL_FIELD_DATE};
    for (fl_str rest = text; rest.len;) {
        fl_str line = fl_str_next_part(&rest, '\n');
        if (report->frames.count && holds(line, report->frames.items[0].source)) {
            break;
        }
        for (size_t i = 0; i < FL_COUNT(openers); i++) {
            if (holds(line, report->fields[openers[i]])) {
                return fl_str_between(line.ptr, text.ptr + text.len);
            }
        }
    }
    return text;
}

static fl_str up_to_last_image(const fl_report *report, fl_str text) {
    fl_str path = report->images.count ? fl_vec_last(&report->images)->path : FL_NO_STR;
    if (!holds(text, path)) {
        return text;
    }
    fl_str head = fl_str_between(text.ptr, path.ptr + path.len);
    bool has_all_frames = report->frames.count && holds(head, fl_vec_last(&report->frames)->source);
    return has_all_frames ? head : text;
}

void fl_put_own_text(fl_buffer *out, const fl_report *report) {
    for (fl_str rest = up_to_last_image(report, from_header(report, report->source)); rest.len;) {
        fl_put_str(out, fl_unquote_line(fl_str_next_part(&rest, '\n')));
    }
}
