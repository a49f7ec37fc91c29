#include "report/read/json_reports.h"

#include "io/json_values.h"
#include "report/read/ips.h"
#include "report/read/kscrash.h"
#include "report/read/metrickit.h"
#include "report/read/sentry.h"
#include "report/read/symbolicator.h"
#include "report/read/system_logs.h"

/* Each of a payload's diagnostics repeats its time and the name of its list. */
enum { MAX_SHARED_TEXT = 64 };

static const struct {
    bool (*matches)(fl_json root);
    void (*read)(fl_report *report, fl_json root);
} formats[] = {{fl_is_ips, fl_read_ips},
               {fl_is_symbolicator_message, fl_read_symbolicator_message},
               {fl_is_sentry_event, fl_read_sentry_event},
               {fl_is_kscrash_report, fl_read_kscrash_report},
               {fl_is_metrickit_diagnostic, fl_read_metrickit_diagnostic},
               {fl_is_system_log, fl_read_system_log}};

static void add(fl_json_reports *reports, fl_json_report report) {
    reports->is_out_of_memory |= !fl_vec_push(&reports->found, report);
}

static void add_diagnostics(fl_json_reports *reports, fl_json payload) {
    size_t count = reports->found.count;
    fl_str time = fl_str_take(fl_json_text_at(payload, "timeStampEnd"), MAX_SHARED_TEXT);
    FL_JSON_EACH (list, payload) {
        if (!fl_str_ends(fl_json_key(&list), "Diagnostics") || list.key_size > MAX_SHARED_TEXT) {
            continue;
        }
        FL_JSON_EACH (entry, list.value) {
            if (fl_json_type_of(entry.value) == FL_JSON_OBJECT) {
                add(reports, (fl_json_report){entry.value, NULL, fl_json_key(&list), time});
            }
        }
    }
    if (reports->found.count == count) {
        add(reports, (fl_json_report){.value = payload, .read = fl_read_empty_payload});
    }
}

static void add_object(fl_json_reports *reports, fl_json object) {
    fl_json interrupted = fl_kscrash_interrupted_report(object);
    if (fl_is_kscrash_report(interrupted)) {
        add(reports, (fl_json_report){.value = interrupted, .read = fl_read_kscrash_report});
    }
    for (size_t i = 0; i < FL_COUNT(formats); i++) {
        if (formats[i].matches(object)) {
            add(reports, (fl_json_report){.value = object, .read = formats[i].read});
            return;
        }
    }
    if (fl_is_metrickit_payload(object)) {
        add_diagnostics(reports, object);
    }
}

bool fl_json_reports_find(fl_json_reports *reports, fl_json_document *document, fl_json root) {
    fl_json_reports_free(reports);
    reports->document = document;
    if (fl_json_type_of(root) == FL_JSON_ARRAY) {
        FL_JSON_EACH (entry, root) {
            add_object(reports, entry.value);
        }
    } else {
        add_object(reports, root);
    }
    return reports->found.count || reports->is_out_of_memory;
}

bool fl_json_reports_next(fl_json_reports *reports, fl_report *report) {
    if (!fl_report_stored(report, !reports->is_out_of_memory)) {
        return true;
    }
    if (reports->next == reports->found.count) {
        return false;
    }
    const fl_json_report *next = &reports->found.items[reports->next++];
    if (next->read) {
        next->read(report, next->value);
    } else {
        fl_read_listed_diagnostic(report, next->value, next->list, next->time);
    }
    return true;
}

void fl_json_reports_free(fl_json_reports *reports) {
    fl_json_destroy(reports->document);
    fl_vec_free(&reports->found);
    *reports = (fl_json_reports){0};
}
