#include "symbolicate/remap.h"

#include "symbolicate/javascript/frames.h"

void fl_remap(fl_report *report, fl_provider *provider, fl_buffer *warnings) {
    if (report->runtimes & 1U << FL_RUNTIME_JAVASCRIPT) {
        fl_remap_javascript(report, provider, warnings);
    }
}
