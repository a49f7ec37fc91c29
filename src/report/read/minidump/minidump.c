#include "report/read/minidump/minidump.h"

#include "io/json_mending.h"
#include "io/json_values.h"
#include "report/read/minidump/streams.h"

/* The event knows the app and the device, and the dump all else. */
static void read_event(fl_minidump *dump) {
    fl_report *report = dump->report;
    fl_str text = fl_bytes_as_str(fl_minidump_stream(dump, FL_STREAM_EVENT));
    const char *cause = NULL;
    fl_json event = {{0}};
    report->document = text.len ? fl_json_parse_leniently(text, &event, &cause) : NULL;
    if (!report->document || fl_json_type_of(event) != FL_JSON_OBJECT) {
        return;
    }
    fl_str *fields = report->fields;
    report->sentry_event = event;
    fields[FL_FIELD_VERSION] =
        fl_str_or(fl_json_text_at(event, "release"), fields[FL_FIELD_VERSION]);
    fields[FL_FIELD_HARDWARE_MODEL] = fl_json_text(fl_json_path(event, "contexts.device.model"));
}

bool fl_read_minidump(fl_report *report, fl_bytes bytes, fl_error *error) {
    fl_minidump dump = {.report = report};
    report->dump.is_present = true;
    report->is_request = true;
    if (!fl_minidump_open(&dump, bytes, error) || !fl_minidump_read_system(&dump, error)) {
        return false;
    }
    fl_report_set_date(report, dump.time);
    fl_minidump_read_modules(&dump);
    fl_minidump_read_process(&dump);
    fl_minidump_read_annotations(&dump);
    read_event(&dump);
    return fl_minidump_read_threads(&dump, fl_minidump_read_exception(&dump), error);
}
