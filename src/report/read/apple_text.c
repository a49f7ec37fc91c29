#include "report/read/apple_text.h"

#include "report/read/apple_text_stacks.h"
#include "report/read/profile_text.h"
#include "report/read/text_lines.h"

static bool read_image(fl_text_reader *r, fl_str line) {
    fl_image image;
    if (!fl_parse_image_line(line, &image)) {
        return false;
    }
    if (r->next_report.start && r->report->frames.count > r->next_report.frame_count) {
        fl_text_end_here(r);
    } else {
        fl_report_add_image(r->report, &image);
    }
    r->section = FL_ELSEWHERE;
    return true;
}

/* With no list of images, only a header that starts again shows where a report ends. */
static bool starts_next_report(const fl_report *report, fl_field field) {
    if (field == FL_FIELD_KIND) {
        return report->frames.count || report->fields[field].len;
    }
    return (field == FL_FIELD_INCIDENT || field == FL_FIELD_PROCESS ||
            field == FL_FIELD_EXCEPTION_TYPE) &&
           report->fields[field].len && report->frames.count && !report->images.count;
}

static bool read_field(fl_text_reader *r, fl_str line) {
    fl_str value = line;
    fl_str label = fl_str_next_part(&value, ':');
    if (label.len == line.len || label.len > 40) {
        return false;
    }
    if (fl_str_iis(label, "Binary Images")) {
        r->section = FL_ELSEWHERE;
        return true;
    }
    if (fl_str_ifind(label, "Thread State") != FL_NOT_FOUND) {
        fl_text_open_registers(r, false, 0);
        return true;
    }
    fl_field field = fl_field_from_label(label);
    if (field == FL_FIELD_COUNT || r->section == FL_IN_INFO) {
        return false;
    }
    if (starts_next_report(r->report, field)) {
        fl_text_end_here(r);
        return true;
    }
    if (field == FL_FIELD_INCIDENT || field == FL_FIELD_PROCESS) {
        fl_text_note_possible_boundary(r);
        fl_text_forget_quoted_headings(r);
    } else if (field == FL_FIELD_HARDWARE_MODEL || field == FL_FIELD_DATE) {
        fl_text_note_possible_boundary(r);
    }
    r->section = field == FL_FIELD_APPLICATION_INFO && !r->info.len && !r->next_report.start
                     ? FL_IN_INFO
                     : FL_ELSEWHERE;
    if (r->section == FL_IN_INFO) {
        fl_put_str(&r->info, fl_str_trim(value));
    } else if (!r->next_report.start) {
        r->report->fields[field] = fl_str_or(r->report->fields[field], fl_str_trim(value));
    }
    return true;
}

static void read_info(fl_text_reader *r, fl_str line) {
    bool is_quoted = fl_str_starts(r->whole_line, ">");
    fl_put(&r->info, r->info.len ? "\n" : "");
    fl_put_str(&r->info, is_quoted ? line : fl_str_trim_end(r->whole_line));
}

/* After a whole report, an .ips header or a Sentry event begins the next one. Other JSON is some
 * reporter's appendix. */
static bool read_json_start(fl_text_reader *r, fl_str line) {
    r->expects_own_json |= fl_str_iis(line, "Full Report");
    if (fl_str_starts(line, "{") && !r->report->frames.count) {
        fl_parse_slice_id(line, &r->report->process_id);
    }
    if (!fl_str_starts(r->whole_line, "{") || !r->report->images.count ||
        (fl_str_find(line, "\"bug_type\"") == FL_NOT_FOUND &&
         fl_str_find(line, "\"debug_meta\"") == FL_NOT_FOUND)) {
        return false;
    }
    if (!r->expects_own_json) {
        r->next_report.start = r->whole_line.ptr;
        r->is_finished = true;
    }
    r->expects_own_json = false;
    return true;
}

static bool read_profile_start(fl_text_reader *r, fl_str line) {
    const fl_report *report = r->report;
    if ((report->frames.count && !report->images.count) || r->section == FL_IN_INFO ||
        (r->section == FL_IN_STACK && fl_text_newest_stack(r)->frame_count) ||
        !fl_is_profile_line(line)) {
        return false;
    }
    r->is_profile = !report->frames.count;
    fl_text_end_here(r);
    return true;
}

/* Xcode's console and logs put a time and a process before what the runtime says. */
static bool read_console_line(fl_text_reader *r, fl_str line) {
    fl_str *message = &r->report->fields[FL_FIELD_APPLICATION_INFO];
    if (r->section == FL_IN_INFO || r->report->images.count) {
        return false;
    }
    if (fl_text_read_pasted_frames(r, line)) {
        return true;
    }
    fl_str remark = fl_str_drop(line, fl_str_find(line, "*** "));
    if (fl_str_starts(remark, "*** Terminating app") ||
        fl_str_find(line, "Fatal error: ") != FL_NOT_FOUND) {
        *message = fl_str_or(*message, fl_str_or(remark, line));
    }
    return fl_text_read_exception_heading(r, remark);
}

static bool read_known_line(fl_text_reader *r, fl_str line) {
    if (fl_is_digit(line.ptr[0])) {
        return read_image(r, line) || read_profile_start(r, line) || fl_text_read_frame(r, line) ||
               fl_text_read_address_list(r, line) || read_console_line(r, line);
    }
    return fl_text_read_thread_heading(r, line) || fl_text_read_exception_heading(r, line) ||
           fl_text_read_address_list(r, line) || fl_text_read_registers(r, line) ||
           read_json_start(r, line) || read_field(r, line) || read_profile_start(r, line) ||
           read_console_line(r, line);
}

static void read_line(fl_text_reader *r, fl_str line) {
    if (!line.len) {
        r->section = r->section == FL_IN_INFO && r->info.len ? FL_ELSEWHERE : r->section;
    } else if (read_known_line(r, line)) {
        return;
    } else if (r->section == FL_IN_INFO) {
        read_info(r, line);
    } else {
        r->section = FL_ELSEWHERE;
    }
}

static void read_lines(fl_text_reader *r, fl_str text) {
    while (text.len && !r->is_finished && !r->report->failure) {
        r->whole_line = fl_str_next_part(&text, '\n');
        read_line(r, fl_unquote_line(r->whole_line));
    }
}

/* Drops exception headings that had no frames, and finds the crashed thread if none is marked. */
static void settle_stacks(fl_report *report) {
    size_t kept = 0;
    bool has_crashed = false;
    for (size_t i = 0; i < report->stacks.count; i++) {
        const fl_stack *stack = &report->stacks.items[i];
        has_crashed |= stack->is_crashed;
        if (stack->frame_count || stack->kind == FL_STACK_THREAD) {
            report->stacks.items[kept++] = *stack;
        }
    }
    report->stacks.count = kept;
    fl_str stated = report->fields[FL_FIELD_CRASHED_THREAD];
    uint64_t id = 0;
    bool is_stated = !has_crashed && fl_str_eat_decimal(&stated, &id);
    for (size_t i = 0; is_stated && i < kept; i++) {
        fl_stack *stack = &report->stacks.items[i];
        stack->is_crashed = stack->has_thread_id && stack->thread_id == id;
    }
}

/* A launch that fails in the loader has a header, but may have no backtrace. Other tools' dumps of
 * a report repeat some of its labels, but not those whose values they parse. */
static bool has_crash_header(const fl_report *report) {
    const fl_str *fields = report->fields;
    bool has_process = fields[FL_FIELD_PROCESS].len &&
                       (fields[FL_FIELD_CODE_TYPE].len || fields[FL_FIELD_DATE].len);
    return fields[FL_FIELD_EXCEPTION_TYPE].len && (has_process || report->images.count);
}

bool fl_read_apple_text(fl_report *report, fl_str *text) {
    fl_text_reader r = {.report = report};
    read_lines(&r, *text);
    if (r.info.len) {
        report->fields[FL_FIELD_APPLICATION_INFO] = fl_report_keep(report, fl_buffer_str(&r.info));
    }
    fl_buffer_free(&r.info);
    if (r.is_profile) {
        fl_report_free(report);
        fl_read_profile_text(report, text);
        return true;
    }
    report->kind = report->fields[FL_FIELD_KIND];
    report->summary = report->fields[FL_FIELD_SUMMARY];
    if (!report->frames.count && !has_crash_header(report) && !report->kind.len &&
        !report->failure) {
        return false;
    }
    settle_stacks(report);
    fl_str code_type = report->fields[FL_FIELD_CODE_TYPE];
    report->arch = fl_arch_from_name(fl_str_next_word(&code_type));
    report->is_crash = !report->kind.len || report->fields[FL_FIELD_EXCEPTION_TYPE].len;
    report->source = r.is_finished ? fl_str_between(text->ptr, r.next_report.start) : *text;
    *text = fl_str_drop(*text, report->source.len);
    return true;
}

void fl_read_embedded_backtrace(fl_report *report, fl_str text) {
    fl_text_reader r = {.report = report};
    fl_text_open_stack(&r,
                       (fl_stack){.kind = FL_STACK_EXCEPTION, .starts_with_return_address = true});
    while (text.len && !report->failure) {
        r.whole_line = fl_str_next_part(&text, '\n');
        fl_str line = fl_str_trim(r.whole_line);
        if (!fl_text_read_frame(&r, line)) {
            fl_text_read_address_list(&r, line);
        }
    }
    report->stacks.count -= !report->failure && !fl_text_newest_stack(&r)->frame_count;
}
