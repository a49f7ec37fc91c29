#include "triage/grouping/apple_report.h"

#include "report/write/text.h"
#include "symbolicate/diagnose.h"
#include "symbolicate/resolve.h"
#include "triage/grouping/sent.h"

static bool put_report(fl_buffer *out, fl_provider *provider, fl_report *report) {
    fl_image_map map;
    bool ok = fl_image_map_init(&map, report, provider);
    if (ok) {
        fl_resolve(&map, (fl_resolve_options){.names = FL_NAMES_APPLE});
        fl_diagnose(report);
        fl_write_text(out, report, fl_address_digits(report));
    }
    fl_image_map_free(&map);
    return ok && !report->failure && !out->failed;
}

bool fl_put_apple_report(fl_buffer *out, fl_provider *provider, fl_sent sent, fl_error *error) {
    fl_sent_report read;
    bool ok = fl_read_sent(sent, &read, error) &&
              (put_report(out, provider, &read.report) || fl_fail_memory(error));
    fl_sent_report_free(&read);
    return ok;
}
