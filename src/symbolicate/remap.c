#include "symbolicate/remap.h"

void fl_remap(fl_report *report, fl_provider *provider, fl_buffer *warnings) {
    (void)report;
    (void)provider;
    (void)warnings;
}
