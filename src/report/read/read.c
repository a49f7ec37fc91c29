#include "report/read/read.h"

#include "io/archive_reader.h"
#include "io/json_extent.h"
#include "io/json_mending.h"
#include "io/json_values.h"
#include "io/text.h"
#include "object/object.h"
#include "report/read/apple_text.h"
#include "report/read/crash_record.h"
#include "report/read/java.h"
#include "report/read/javascript.h"
#include "report/read/minidump/container.h"
#include "report/read/minidump/minidump.h"
#include "report/read/system_logs.h"
#include "report/read/text_lines.h"
#include "report/read/unreal/archive.h"
#include "report/read/unreal/unreal.h"
#include "wire/record_reader.h"

/* An .ips header, or an envelope's headers and small items, come before the report. */
enum { MAX_SKIPPED_VALUES = 64 };

static bool is_binary(const fl_report_input *input) {
    return input->is_record || input->is_minidump || input->is_unreal;
}

bool fl_report_input_open(fl_report_input *input, fl_str contents, fl_error *error) {
    *input = (fl_report_input){0};
    if (contents.len > FL_MAX_REPORT_SIZE) {
        return fl_fail(error, "larger than the limit of %d MiB", FL_MAX_REPORT_SIZE >> 20);
    }
    if (fl_object_has_magic(fl_str_as_bytes(contents))) {
        return fl_fail(error, "a program or debug file, not a crash report");
    }
    input->is_record = fl_is_record(fl_str_as_bytes(contents));
    input->is_minidump = fl_is_minidump(fl_str_as_bytes(contents));
    input->is_unreal = fl_may_be_unreal_archive(fl_str_as_bytes(contents));
    if (is_binary(input)) {
        input->text = contents;
    } else if (!fl_text_clean(contents, &input->cleaned, &input->text, error)) {
        return false;
    }
    input->rest = input->text;
    return true;
}

void fl_report_input_close(fl_report_input *input) {
    fl_buffer_free(&input->cleaned);
    fl_buffer_free(&input->unquoted);
    fl_json_reports_free(&input->pending);
}

static bool starts_json(fl_str text) {
    if (fl_str_eat(&text, "[")) {
        text = fl_str_trim_start(text);
    }
    return fl_str_eat(&text, "{") && (fl_str_starts(fl_str_trim_start(text), "\"") ||
                                      fl_str_starts(fl_str_trim_start(text), "}"));
}

/* Moves to the next line that opens a JSON object, or an array of them. */
static bool seek_json(fl_str *text) {
    for (*text = fl_str_trim_start(*text); text->len && !starts_json(*text);) {
        fl_str_next_part(text, '\n');
        *text = fl_str_trim_start(*text);
    }
    return text->len;
}

static void fail_at(const fl_report_input *input, const char *position, const char *cause,
                    fl_error *error) {
    fl_str before = fl_str_between(input->text.ptr, position);
    size_t line = 1;
    for (; fl_str_find_char(before, '\n') != FL_NOT_FOUND; line++) {
        fl_str_next_part(&before, '\n');
    }
    fl_error_set(error, "not valid JSON at line %zu, column %zu: %s", line, before.len + 1, cause);
}

/* Parses the value that `*text` starts with. Measuring it is slow, so its extent is guessed
 * first: one line, or all that is left. A line is guessed at only once, however many it has. */
static fl_json_document *parse_value(const fl_report_input *input, fl_str *text, fl_json *root,
                                     fl_error *error) {
    const char *cause = NULL;
    bool is_first = input->rest.ptr == input->text.ptr;
    bool may_fill_line = is_first || text->ptr[-1] == '\n';
    fl_str value = fl_str_take(*text, may_fill_line ? fl_str_find_char(*text, '\n') : 0);
    value = fl_str_trim_end(value);
    value = fl_str_ends(value, "}") || !is_first ? value : *text;
    fl_json_document *document =
        value.len ? fl_json_parse(value.ptr, value.len, root, &cause) : NULL;
    if (!document) {
        fl_json_extent extent = fl_json_measure(*text);
        if (extent.fault) {
            fail_at(input, text->ptr + extent.offset, extent.fault, error);
            return NULL;
        }
        value = fl_str_take(*text, extent.offset);
        document = fl_json_parse_leniently(value, root, &cause);
    }
    if (!document) {
        fail_at(input, text->ptr, cause, error);
    }
    *text = fl_str_drop(*text, value.len);
    return document;
}

/* The text up to the line that holds the next .ips header, which a body repeats only indented. */
static fl_str ips_body(fl_str text) {
    for (fl_str rest = text; rest.len;) {
        fl_str line = fl_str_next_part(&rest, '\n');
        if (fl_str_starts(line, "{") && fl_str_find(line, "\"bug_type\"") != FL_NOT_FOUND) {
            return fl_str_between(text.ptr, line.ptr);
        }
    }
    return text;
}

/* An .ips file that is no crash report, whose body is `text` and is in none of the JSON formats.
 * `header` is its first line. */
static void read_other_ips(fl_report_input *input, fl_report *report, fl_str header, fl_str text) {
    fl_str body = ips_body(text);
    fl_str whole = fl_str_between(input->rest.ptr, body.ptr + body.len);
    input->rest = fl_str_drop(text, body.len);
    if (!starts_json(fl_str_trim_start(body)) && fl_read_apple_text(report, &whole)) {
        input->rest = fl_str_between(whole.ptr, text.ptr + text.len);
        return;
    }
    fl_report_free(report);
    const char *cause = NULL;
    fl_json root = {{0}};
    report->document = fl_json_parse_leniently(header, &root, &cause);
    fl_report_stored(report, report->document);
    fl_read_other_ips_header(report, root);
    fl_read_system_log_text(report, &body);
}

static fl_read_result read_json(fl_report_input *input, fl_report *report, fl_error *error) {
    fl_str text = input->rest;
    fl_str other_header = FL_NO_STR;
    bool is_envelope = false;
    for (int skipped = 0; skipped < MAX_SKIPPED_VALUES && seek_json(&text); skipped++) {
        fl_json root;
        const char *start = text.ptr;
        /* Its parser is then free to be used again. */
        fl_json_reports_free(&input->pending);
        fl_json_document *document = parse_value(input, &text, &root, error);
        if (!document) {
            return FL_READ_FAILED;
        }
        if (fl_json_reports_find(&input->pending, document, root)) {
            fl_json_reports_next(&input->pending, report);
            input->rest = is_envelope ? fl_str_drop(text, text.len) : text;
            return FL_READ_REPORT;
        }
        is_envelope = fl_str_is(fl_json_text_at(root, "type"), "event");
        bool has_json_next = starts_json(fl_str_trim_start(text));
        bool is_other_body = other_header.len;
        if (!is_other_body && fl_is_other_ips_header(root)) {
            other_header = fl_str_between(start, text.ptr);
        }
        if (is_other_body || (other_header.len && !has_json_next)) {
            read_other_ips(input, report, other_header, text);
            return FL_READ_REPORT;
        }
        /* What follows an .ips header directly is its body, and text there is not to be skipped. */
        if (fl_json_exists(fl_json_get(root, "bug_type")) && !has_json_next) {
            break;
        }
    }
    return FL_READ_END;
}

/* Prefers what the input begins with. A "Translated Report" has both text and JSON. */
static fl_read_result read_either(fl_report_input *input, fl_report *report, fl_error *error) {
    bool json_first = input->lacks_text_report || starts_json(fl_str_trim_start(input->rest));
    fl_read_result result = json_first ? read_json(input, report, error) : FL_READ_END;
    if (result != FL_READ_END) {
        return result;
    }
    fl_str after_text = input->rest;
    bool has_text = fl_read_apple_text(report, &after_text);
    /* Text with no images may be only a mail's excerpt of the JSON below it. */
    if (!json_first &&
        !(has_text && (report->images.count || report->kind.len || after_text.len))) {
        fl_report whole = {0};
        result = read_json(input, &whole, error);
        if (result == FL_READ_REPORT) {
            fl_report_free(report);
            *report = whole;
            input->lacks_text_report = true;
            return result;
        }
    }
    input->rest = after_text;
    return has_text ? FL_READ_REPORT : result;
}

/* The text reader sees through a reply's quoting, but JSON has to be freed of it. */
static bool unquote(fl_report_input *input) {
    bool had_quoted_json = false;
    for (fl_str rest = input->text; rest.len;) {
        fl_str line = fl_str_next_part(&rest, '\n');
        fl_str bare = fl_unquote_line(line);
        had_quoted_json |= fl_str_starts(line, ">") && fl_str_starts(bare, "{");
        fl_put_str(&input->unquoted, bare);
        fl_put_char(&input->unquoted, '\n');
    }
    if (had_quoted_json) {
        input->text = input->rest = fl_buffer_str(&input->unquoted);
    }
    return had_quoted_json;
}

static void explain_absence(fl_str text, fl_error *error) {
    if (!fl_str_trim(text).len) {
        fl_error_set(error, "empty, not a crash report");
    } else if (fl_zip_has_magic(fl_str_as_bytes(text))) {
        fl_error_set(error, "a zip archive, not a crash report");
    } else if (fl_str_find_char(text, '\0') != FL_NOT_FOUND) {
        fl_error_set(error, "not a crash report: binary data, or UTF-16 with no byte-order mark");
    } else if (fl_str_starts(text, "{\\rtf")) {
        fl_error_set(error, "a rich text document: save the report as plain text");
    } else {
        fl_error_set(error, "not a crash report: it has no backtrace as text, and is not the JSON "
                            "of an .ips file, MetricKit, KSCrash or Sentry");
    }
}

static fl_read_result read_binary(fl_report_input *input, fl_report *report, fl_error *error) {
    fl_bytes bytes = fl_str_as_bytes(input->rest);
    input->rest = fl_str_drop(input->rest, input->rest.len);
    if (!bytes.len) {
        return FL_READ_END;
    }
    bool ok = input->is_minidump ? fl_read_minidump(report, bytes, error)
              : input->is_unreal ? fl_read_unreal(report, bytes, &input->cleaned, error)
                                 : fl_read_crash_record(report, bytes, error);
    return ok ? FL_READ_REPORT : FL_READ_FAILED;
}

static fl_read_result read_next(fl_report_input *input, fl_report *report, bool is_first,
                                fl_error *error) {
    if (is_binary(input)) {
        return read_binary(input, report, error);
    }
    if (fl_json_reports_next(&input->pending, report)) {
        return FL_READ_REPORT;
    }
    fl_read_result result =
        fl_str_trim_start(input->rest).len ? read_either(input, report, error) : FL_READ_END;
    if (result != FL_READ_END || !is_first) {
        return result;
    }
    fl_report_free(report);
    if (fl_read_system_log_text(report, &input->rest)) {
        return FL_READ_REPORT;
    }
    fl_report_free(report);
    input->rest = input->text;
    /* A crash of React Native on Android has both. */
    bool has_script = fl_read_javascript(report, &input->rest);
    if (fl_read_java(report, input->text) || has_script) {
        input->rest = fl_str_drop(input->text, input->text.len);
        return FL_READ_REPORT;
    }
    return unquote(input) ? read_json(input, report, error) : FL_READ_END;
}

fl_read_result fl_report_read(fl_report_input *input, fl_report *report, fl_error *error) {
    *report = (fl_report){0};
    bool is_first = input->rest.len == input->text.len;
    fl_read_result result = read_next(input, report, is_first, error);
    if (result == FL_READ_END && is_first) {
        explain_absence(input->text, error);
        return FL_READ_FAILED;
    }
    if (result == FL_READ_REPORT && report->failure) {
        fl_error_set(error, "%s", report->failure);
        return FL_READ_FAILED;
    }
    for (size_t i = 0; report->arch == FL_ARCH_UNKNOWN && i < report->images.count; i++) {
        report->arch = report->images.items[i].arch;
    }
    return result;
}

bool fl_is_foreign_to_reports(fl_str contents) {
    fl_report_input input;
    fl_report report = {0};
    bool is_foreign = !fl_report_input_open(&input, contents, NULL) ||
                      read_next(&input, &report, true, NULL) == FL_READ_END;
    fl_report_free(&report);
    fl_report_input_close(&input);
    return is_foreign;
}
