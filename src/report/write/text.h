/* A report as an Apple crash report. */
#pragma once

#include "base/buffer.h"
#include "report/report.h"
#include "report/write/surroundings.h"

/* For text input: every line as it was, but for the frames that symbolication changed.
 * Where a bare list of addresses becomes rows, they have at least `digits`. */
void fl_write_edited_text(fl_buffer *out, const fl_report *report, unsigned digits);

/* For text input with no addresses: the source, with its edits. */
void fl_write_remapped_text(fl_buffer *out, const fl_report *report);

/* For other input with no addresses: each exception, and a line for each call. */
void fl_write_exception_text(fl_buffer *out, const fl_report *report);

/* For other input: laid out as Apple's Console does it. */
void fl_write_console_text(fl_buffer *out, const fl_report *report);

/* For a terminal: the cause and the stacks, with no registers or images. */
void fl_write_brief_text(fl_buffer *out, const fl_report *report);

/* The first two for a report that has a tree of samples. The second writes only the tree. */
void fl_write_edited_tree(fl_buffer *out, const fl_report *report);
void fl_write_tree(fl_buffer *out, const fl_report *report);

static inline bool fl_report_is_all_remapped(const fl_report *report) {
    bool is = report->runtimes;
    for (size_t i = 0; is && i < report->frames.count; i++) {
        is = report->frames.items[i].runtime;
    }
    return is;
}

static inline void fl_write_text(fl_buffer *out, const fl_report *report, unsigned digits) {
    if (report->source.len && report->rows.count) {
        fl_write_edited_tree(out, report);
    } else if (report->source.len && report->runtimes) {
        fl_write_remapped_text(out, report);
    } else if (report->source.len) {
        fl_write_edited_text(out, report, digits);
    } else if (fl_report_is_all_remapped(report)) {
        fl_write_exception_text(out, report);
    } else {
        fl_write_console_text(out, report);
    }
    if (report->is_unreal && report->source.len) {
        fl_put_char(out, '\n');
        fl_put_surroundings(out, &report->surroundings, true);
    }
}

static inline unsigned fl_address_digits(const fl_report *report) {
    return 2U * fl_arch_traits_of(report->arch)->pointer_size;
}
