#include "triage/intake/split.h"

#include "base/json_writer.h"
#include "report/read/read.h"
#include "report/read/sentry.h"
#include "triage/intake/ids.h"
#include "triage/intake/own_text.h"

typedef struct {
    fl_str contents;
    fl_report_input input;
    fl_buffer printed; /* the report without whatever stood around it, or empty */
    fl_piece_visitor *visit;
    void *context;
    fl_error *error;
} splitter;

static bool has_pending(const fl_report_input *input) {
    return input->pending.next < input->pending.found.count;
}

static void put_text(void *out, const char *text, size_t size) {
    fl_put_raw(out, text, size);
}

/* One of MetricKit's diagnostics needs its payload's list and time around it. */
static void put_alone(fl_buffer *out, const fl_json_report *report) {
    if (!report->read) {
        fl_json_open(out, NULL, '{');
        fl_put(out, "\"timeStampBegin\":\"\",\"timeStampEnd\":");
        fl_put_json_item(out, report->time);
        fl_put_json_string(out, report->list);
        fl_put(out, ":[");
    }
    fl_json_print(report->value, put_text, out);
    fl_put(out, report->read ? "" : "]}");
}

/* Sentry's events and the SDK's records have the id under which they also come by DSN. */
static fl_uuid sent_id(const fl_report_input *input, const fl_report *report) {
    const fl_json_reports *json = &input->pending;
    bool is_event = json->next && json->found.items[json->next - 1].read == fl_read_sentry_event;
    return input->is_record || is_event ? fl_id_in(report->fields[FL_FIELD_INCIDENT])
                                        : (fl_uuid){{0}};
}

static void print_report(splitter *s, const fl_report *report) {
    const fl_json_reports *json = &s->input.pending;
    if (report->source.len) {
        fl_put_own_text(&s->printed, report);
    } else if (json->next) {
        put_alone(&s->printed, &json->found.items[json->next - 1]);
    }
}

static bool hand_over(const splitter *s, fl_report_piece piece) {
    fl_str text = s->printed.len ? fl_buffer_str(&s->printed) : piece.contents;
    if (!fl_uuid_is_set(piece.id) && !fl_id_of_text(text, &piece.id, s->error)) {
        return false;
    }
    bool is_whole_file =
        piece.contents.len == s->input.text.len && piece.contents.ptr == s->input.text.ptr;
    piece.contents = is_whole_file ? s->contents : piece.contents;
    return s->visit(s->context, &piece, s->error);
}

/* The text from `start` up to `end`. The reader may have gone over to a copy without quoting. */
static fl_str text_since(const fl_report_input *input, fl_report_input start, const char *end) {
    return fl_str_between(input->text.ptr == start.text.ptr ? start.rest.ptr : input->text.ptr,
                          end);
}

static bool split_next(splitter *s, bool *has_more) {
    fl_report_input *input = &s->input;
    fl_report_input before = *input;
    fl_report report;
    fl_error cause;
    fl_read_result result = fl_report_read(input, &report, &cause);
    fl_report_piece piece = {.id = sent_id(input, &report)};
    /* KSCrash's own crash comes after the one that it interrupted, which is the app's. */
    bool is_reporters_own = has_pending(&before) && fl_str_is(report.kind, "recrash");
    s->printed.len = 0;
    if (result == FL_READ_REPORT) {
        print_report(s, &report);
    }
    fl_report_free(&report);
    *has_more = result == FL_READ_REPORT;
    if (result == FL_READ_END || is_reporters_own) {
        return true;
    }
    if (result == FL_READ_FAILED) {
        piece.failure = cause.message;
        piece.contents = text_since(input, before, input->text.ptr + input->text.len);
    } else if (has_pending(&before) || has_pending(input)) {
        piece.contents = fl_buffer_str(&s->printed);
    } else {
        piece.contents = text_since(input, before, input->rest.ptr);
    }
    return s->printed.failed ? fl_fail_memory(s->error) : hand_over(s, piece);
}

bool fl_split_reports(fl_str contents, fl_piece_visitor *visit, void *context, fl_error *error) {
    splitter s = {.contents = contents, .visit = visit, .context = context, .error = error};
    fl_error cause;
    bool has_more = fl_report_input_open(&s.input, contents, &cause);
    bool ok = has_more ||
              hand_over(&s, (fl_report_piece){.contents = contents, .failure = cause.message});
    while (ok && has_more) {
        ok = split_next(&s, &has_more);
    }
    fl_report_input_close(&s.input);
    fl_buffer_free(&s.printed);
    return ok;
}
