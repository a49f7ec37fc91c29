#include "symbolicate/remap.h"

#include "base/sort.h"
#include "symbolicate/javascript/frames.h"
#include "symbolicate/jvm/frames.h"

/* An edit begins with the address of its old text. A script's frame may lie in a Java exception's
 * message, and then only the first of the two edits is made. */
static void order_edits(fl_report *report) {
    fl_report_stored(report, fl_vec_sort(&report->edits));
    fl_edit *edits = report->edits.items;
    size_t kept = 0;
    for (size_t i = 0; i < report->edits.count; i++) {
        if (!kept || edits[i].old.ptr >= edits[kept - 1].old.ptr + edits[kept - 1].old.len) {
            edits[kept++] = edits[i];
        }
    }
    report->edits.count = kept;
}

void fl_remap(fl_report *report, fl_provider *provider, fl_buffer *warnings) {
    if (report->runtimes & 1U << FL_RUNTIME_JAVASCRIPT) {
        fl_remap_javascript(report, provider, warnings);
    }
    if (report->runtimes & 1U << FL_RUNTIME_JVM) {
        fl_remap_jvm(report, provider, warnings);
        order_edits(report);
    }
}
