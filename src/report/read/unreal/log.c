#include "report/read/unreal/log.h"

enum { MAX_LINES = 40, MAX_LINE_SIZE = 4096 };

static fl_str last_lines(fl_str log) {
    fl_str before = log;
    for (unsigned count = 0; count < MAX_LINES && before.len; count++) {
        before = fl_str_trim_end(before);
        size_t end = fl_str_find_last_char(before, '\n');
        before.len = end == FL_NOT_FOUND ? 0 : end;
    }
    return fl_str_drop(log, before.len);
}

/* "[2018.10.29-16.56.38:383][  0]": the time in UTC, and the number of the frame. */
static void eat_time(fl_str *line, uint64_t *time_ms) {
    static const char shape[] = "0000-00-00T00:00:00";
    fl_str rest = *line;
    if (!fl_str_eat(&rest, "[") || rest.len < sizeof shape) {
        return;
    }
    char date[sizeof shape] = {0};
    for (size_t i = 0; shape[i]; i++) {
        date[i] = (char)(shape[i] == '0' ? rest.ptr[i] : shape[i]);
    }
    rest = fl_str_drop(rest, sizeof shape);
    uint64_t seconds = 0;
    uint64_t milliseconds = 0;
    if (fl_parse_time(fl_str_of(date), &seconds) && fl_str_eat_decimal(&rest, &milliseconds) &&
        fl_str_eat(&rest, "][")) {
        fl_str_next_part(&rest, ']');
        *time_ms = seconds * 1000 + milliseconds % 1000;
        *line = rest;
    }
}

static fl_str eat_category(fl_str *line) {
    fl_str rest = *line;
    fl_str word = fl_str_next_word(&rest);
    if (!fl_str_ends(word, ":")) {
        return FL_NO_STR;
    }
    *line = fl_str_trim_start(rest);
    return fl_str_drop_last(word, 1);
}

static fl_str eat_level(fl_str *line) {
    static const char *const levels[][2] = {{"Fatal: ", "fatal"},     {"Error: ", "error"},
                                            {"Warning: ", "warning"}, {"Display: ", "info"},
                                            {"Verbose: ", "debug"},   {"VeryVerbose: ", "debug"}};
    for (size_t i = 0; i < FL_COUNT(levels); i++) {
        if (fl_str_eat(line, levels[i][0])) {
            return fl_str_of(levels[i][1]);
        }
    }
    return FL_NO_STR;
}

void fl_read_unreal_log(fl_report *report, fl_str log) {
    uint64_t time_ms = 0;
    fl_parse_time(report->fields[FL_FIELD_DATE], &time_ms);
    time_ms *= 1000;
    for (fl_str rest = last_lines(log); rest.len;) {
        fl_str line = fl_str_trim(fl_str_next_part(&rest, '\n'));
        line = fl_report_keep(report, fl_str_take(line, MAX_LINE_SIZE));
        eat_time(&line, &time_ms);
        fl_record_breadcrumb breadcrumb = {.time_ms = time_ms, .category = eat_category(&line)};
        breadcrumb.level = eat_level(&line);
        breadcrumb.message = line;
        if (line.len && !fl_str_starts(line, "Log file open, ")) {
            fl_report_stored(report, fl_vec_push(&report->surroundings.breadcrumbs, breadcrumb));
        }
    }
}
