#include "triage/grouping/sent.h"

#include "io/json_mending.h"
#include "report/read/minidump/container.h"
#include "report/read/minidump/minidump.h"
#include "report/read/sentry.h"

static bool read_event(fl_str contents, fl_report *report, fl_error *error) {
    const char *cause = NULL;
    fl_json root = {{0}};
    report->document = fl_json_parse_padded(contents.ptr, contents.len, &root, &cause);
    if (!report->document) {
        report->document = fl_json_parse_mended(contents, &root, &cause);
    }
    if (!report->document) {
        return fl_fail(error, "the event is not valid JSON: %s", cause);
    }
    if (fl_json_type_of(root) != FL_JSON_OBJECT) {
        return fl_fail(error, "the event is not a JSON object");
    }
    fl_read_sentry_event(report, root);
    return !report->failure || fl_fail(error, "%s", report->failure);
}

bool fl_read_sent(fl_sent sent, fl_sent_report *read, fl_error *error) {
    *read = (fl_sent_report){0};
    if (sent.is_sentry_event && !fl_is_minidump(fl_str_as_bytes(sent.contents))) {
        return read_event(sent.contents, &read->report, error);
    }
    return fl_report_input_open(&read->input, sent.contents, error) &&
           fl_report_read(&read->input, &read->report, error) == FL_READ_REPORT;
}

void fl_sent_report_free(fl_sent_report *read) {
    fl_report_free(&read->report);
    fl_report_input_close(&read->input);
}
