#include "symbolicate/jvm/levels.h"

#include "base/buffer.h"

static size_t end_of_reading(const fl_retraced *retraced, size_t start) {
    size_t end = start + 1;
    while (end < retraced->count && !retraced->levels[end].starts_alternative) {
        end++;
    }
    return end;
}

static void drop_synthesized(fl_retraced *retraced) {
    size_t kept = 0;
    for (size_t start = 0, end = 0; start < retraced->count; start = end) {
        end = end_of_reading(retraced, start);
        size_t first_kept = kept;
        for (size_t i = start; i < end; i++) {
            fl_jvm_level level = retraced->levels[i];
            if (!level.is_synthesized || (i + 1 == end && kept == first_kept)) {
                level.starts_alternative = kept && kept == first_kept;
                retraced->levels[kept++] = level;
            }
        }
    }
    retraced->count = kept;
}

static bool is_source_name(fl_str file) {
    return fl_str_ends(file, ".java") || fl_str_ends(file, ".kt");
}

/* Kotlin puts a file's
 * functions in a class called after it, with "Kt". */
static fl_str guess_file(fl_report *report, fl_str class_name, fl_str given_file) {
    fl_str name = fl_outer_class_name(class_name);
    bool is_facade = name.len > 2 && fl_str_ends(name, "Kt");
    return fl_report_printf(report, "%.*s.%s", (int)name.len - 2 * is_facade, name.ptr,
                            is_facade || fl_str_ends(given_file, ".kt") ? "kt" : "java");
}

void fl_present_levels(fl_report *report, fl_str given_file, fl_retraced *retraced) {
    if (!retraced->count) {
        return;
    }
    fl_jvm_level holder = retraced->levels[retraced->count - 1];
    bool keeps_file = is_source_name(given_file) || fl_str_iis(given_file, "Native Method");
    drop_synthesized(retraced);
    for (size_t i = 0; i < retraced->count; i++) {
        fl_jvm_level *level = &retraced->levels[i];
        bool is_holders = fl_str_eq(fl_outer_class_name(level->class_name),
                                    fl_outer_class_name(holder.class_name));
        if (is_holders && keeps_file && !(level->file.len && is_source_name(given_file))) {
            level->file = given_file;
        } else if (fl_str_find_char(level->file, '.') == FL_NOT_FOUND) {
            level->file =
                is_holders && is_source_name(holder.file)
                    ? holder.file
                    : guess_file(report, level->class_name, fl_str_or(holder.file, given_file));
        }
    }
}

static void put_level(fl_buffer *out, const fl_jvm_level *level) {
    fl_put(out, level->starts_alternative ? "<OR> at " : "at ");
    fl_put_printable(out, level->class_name);
    fl_put_char(out, '.');
    fl_put_printable(out, level->method);
    fl_put_char(out, '(');
    fl_put_printable(out, level->file);
    if (level->line) {
        fl_put_char(out, ':');
        fl_put_decimal(out, level->line);
    }
    fl_put_char(out, ')');
}

static fl_str whole_line(const fl_report *report, const fl_frame *frame) {
    fl_str rest = fl_str_between(frame->source_head.ptr, report->source.ptr + report->source.len);
    size_t end = fl_str_find_char(rest, '\n');
    return end == FL_NOT_FOUND ? rest : fl_str_take(rest, end + 1);
}

void fl_edit_java_frame(fl_report *report, const fl_frame *frame, const fl_retraced *retraced) {
    fl_buffer text = {0};
    for (size_t i = 0; i < retraced->count; i++) {
        if (i) {
            fl_put_char(&text, '\n');
            fl_put_str(&text, frame->source_head);
        }
        put_level(&text, &retraced->levels[i]);
    }
    fl_edit edit = {retraced->count ? frame->source : whole_line(report, frame),
                    fl_report_keep(report, fl_buffer_str(&text))};
    fl_report_stored(report, !text.failed && fl_vec_push(&report->edits, edit));
    fl_buffer_free(&text);
}
