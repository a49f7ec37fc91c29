#include "triage/grouping/apple_report.h"

#include "io/json_values.h"
#include "report/write/text.h"
#include "symbolicate/diagnose.h"
#include "symbolicate/resolve.h"
#include "triage/grouping/cause.h"
#include "triage/grouping/sent.h"

/* Sentry's format says in its own way what kind of event it is, and which thread it is about. */
static void state_cause(fl_report *report) {
    fl_cause cause = fl_find_cause(report, false);
    if (!fl_str_is(cause.kind, "crash")) {
        report->kind = fl_str_is(cause.kind, "hang") ? cause.kind : cause.family;
        report->summary = cause.message;
        report->fields[FL_FIELD_EXCEPTION_TYPE] = FL_NO_STR;
        report->fields[FL_FIELD_APPLICATION_INFO] = FL_NO_STR;
    } else if (cause.reason.len) {
        report->fields[FL_FIELD_APPLICATION_INFO] = fl_report_printf(
            report, "*** Terminating app due to uncaught exception '%.*s', reason: '%.*s'",
            FL_STR_ARG(cause.family), FL_STR_ARG(cause.reason));
    }
    if (cause.stack && !cause.stack->is_crashed) {
        fl_stack *stacks = report->stacks.items;
        fl_stack blamed = *cause.stack;
        memmove(stacks + 1, stacks, (size_t)(cause.stack - stacks) * sizeof *stacks);
        stacks[0] = blamed;
    }
}

static bool put_report(fl_buffer *out, fl_provider *provider, fl_report *report) {
    fl_image_map map;
    bool ok = fl_image_map_init(&map, report, provider);
    if (ok) {
        fl_resolve(&map, (fl_resolve_options){.names = FL_NAMES_APPLE});
        if (fl_json_exists(report->sentry_event)) {
            state_cause(report);
        } else {
            fl_diagnose(report);
        }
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
