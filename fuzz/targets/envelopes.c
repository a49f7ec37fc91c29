/* What the inbox is sent, as an envelope or else a file of reports, through to its grouping. */
#include "support/checks.h"
#include "support/json_mutator.h"
#include "support/reports.h"
#include "support/target.h"
#include "triage/grouping/apple_report.h"
#include "triage/intake/intake.h"
#include "triage/intake/split.h"

FUZZ_MUTATE_AS_JSON

static void check_line(fl_str text) {
    while (text.len) {
        size_t size = (uint8_t)text.ptr[0] < 0x80 ? 1 : fl_utf8_sequence_length(text);
        assert(size && (uint8_t)text.ptr[0] >= ' ');
        text = fl_str_drop(text, size);
    }
}

static void check_event(const fl_event *event) {
    const fl_str lines[] = {event->title, event->culprit,  event->kind,
                            event->os,    event->os_build, event->environment,
                            event->user,  event->release,  event->device};
    assert(event->group && event->group <= INT64_MAX && event->weight);
    for (size_t i = 0; i < FL_COUNT(lines); i++) {
        check_line(lines[i]);
    }
    for (size_t i = 0; i < event->tag_count; i++) {
        check_line(event->tags[i].key);
        check_line(event->tags[i].value);
    }
    for (size_t i = 0; i < event->function_count; i++) {
        check_line(event->functions[i]);
    }
    for (size_t i = 0; i < event->lacking_count; i++) {
        check_line(event->lacking[i].name);
    }
}

static void describe(fl_str contents, bool is_sentry_event) {
    enum { PADDING = 64 };
    char *padded = memcpy(calloc(contents.len + PADDING, 1), contents.ptr, contents.len);
    fl_sent sent = {{padded, contents.len}, is_sentry_event};
    fl_description description = {0};
    fl_error error = {{0}};
    if (fuzz_check_outcome(
            fl_describe(fuzz_provider(), sent, FL_DETAIL_ALWAYS, &description, &error), &error)) {
        check_event(&description.event);
        fuzz_check_json_lines(fl_buffer_str(&description.detail));
        fl_put_apple_report(&description.detail, fuzz_provider(), sent, NULL);
    }
    fl_description_free(&description);
    free(padded);
}

static bool describe_piece(void *context, const fl_report_piece *piece, fl_error *error) {
    (void)context, (void)error;
    if (!piece->failure) {
        describe(piece->contents, false);
    }
    return true;
}

void fuzz(fl_bytes input) {
    const fl_message message = {.kind = FL_MESSAGE_ENVELOPE, .received_ms = UINT64_C(1) << 41};
    fl_arena arena = {0};
    fl_intake intake;
    fl_error error = {{0}};
    fl_str body = fl_bytes_as_str(input);
    if (!fuzz_check_outcome(fl_intake_read(&intake, &message, body, &arena, &error), &error)) {
        bool ok = fl_split_reports(body, describe_piece, NULL, &error);
        assert(ok);
    } else if (intake.report.len) {
        describe(intake.report, true);
    }
    fl_intake_free(&intake);
    fl_arena_free(&arena);
}
