#include "debuginfo/unit_info.h"

bool fl_unit_info_reset(fl_unit_info *info) {
    info->strings.count = info->scopes.count = info->spans.count = info->rows.count = 0;
    info->twins.count = info->twin_spans.count = info->twin_rows.count = info->calls.count = 0;
    info->bytes_read = 0;
    info->language = FL_LANGUAGE_UNKNOWN;
    info->is_damaged = false;
    return fl_vec_push(&info->strings, FL_NO_STR);
}

void fl_unit_info_free(fl_unit_info *info) {
    fl_vec_free(&info->strings);
    fl_vec_free(&info->scopes);
    fl_vec_free(&info->spans);
    fl_vec_free(&info->rows);
    fl_vec_free(&info->twins);
    fl_vec_free(&info->twin_spans);
    fl_vec_free(&info->twin_rows);
    fl_vec_free(&info->calls);
}

bool fl_copy_spans(fl_ranges *out, const fl_ranges *spans, fl_range move) {
    uint64_t shift = move.value - move.start;
    size_t at = fl_vec_count_up_to(spans, move.start);
    at -= at > 0 && spans->items[at - 1].end > move.start;
    for (; at < spans->count && spans->items[at].start < move.end; at++) {
        const fl_range *span = &spans->items[at];
        fl_range moved = {fl_max(span->start, move.start) + shift,
                          fl_min(span->end, move.end) + shift, span->value};
        if (moved.start < moved.end && !fl_vec_push(out, moved)) {
            return false;
        }
    }
    return true;
}

bool fl_copy_rows(fl_line_rows *out, const fl_line_row *rows, size_t count, fl_range move) {
    uint64_t shift = move.value - move.start;
    size_t at = fl_count_up_to(rows, count, sizeof *rows, move.start);
    for (at -= at > 0; at < count && rows[at].address < move.end; at++) {
        fl_line_row row = rows[at];
        row.address = fl_max(row.address, move.start) + shift;
        if (!fl_vec_push(out, row)) {
            return false;
        }
    }
    return fl_vec_push(out, (fl_line_row){.address = move.end + shift});
}
