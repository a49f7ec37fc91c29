#include "report/read/javascript.h"

#include "report/read/text_lines.h"

#include <ctype.h>

enum { MAX_LINE = 16 << 10 };

typedef struct {
    fl_frame frame;
    fl_place place;
} frame_line;

static bool has(fl_str text, const char *part) {
    return fl_str_find(text, part) != FL_NOT_FOUND;
}

static bool take_last_number(fl_str *text, uint32_t *number) {
    size_t colon = fl_str_find_last_char(*text, ':');
    fl_str digits = fl_str_drop(*text, colon + 1);
    uint64_t value = 0;
    if (!fl_str_eat_decimal(&digits, &value) || digits.len || value >= UINT32_MAX) {
        return false;
    }
    *number = (uint32_t)value;
    *text = fl_str_take(*text, colon == FL_NOT_FOUND ? 0 : colon);
    return true;
}

/* Rust and Swift print their frames in the same way. */
static bool is_native_source(fl_str path) {
    static const char *const suffixes[] = {".rs", ".swift", ".c", ".cc", ".cpp", ".h", ".m", ".mm"};
    for (size_t i = 0; i < FL_COUNT(suffixes); i++) {
        if (fl_str_ends(path, suffixes[i])) {
            return true;
        }
    }
    return false;
}

/* Bytecode has offsets in place of columns, and they count from 0. */
static bool parse_position(fl_str text, fl_place *place) {
    bool is_bytecode = fl_str_eat(&text, "address at ");
    if (!take_last_number(&text, &place->column) || !take_last_number(&text, &place->line)) {
        return false;
    }
    place->path = text;
    place->column += is_bytecode || !text.len;
    return !is_native_source(text);
}

/* "crashed at 10:23:45" is no frame. */
static bool is_script_path(fl_str path) {
    bool is_absolute = fl_str_starts(path, "/") || has(path, ":\\") || has(path, "://");
    return is_absolute || fl_str_starts(path, "node:") || fl_str_is(path, "<anonymous>") ||
           (!has(path, " ") && has(path, ".") && isalpha((unsigned char)path.ptr[path.len - 1])) ||
           has(path, ".js?");
}

static bool is_builtin(fl_str place) {
    return fl_str_is(place, "native") || fl_str_is(place, "<anonymous>") ||
           fl_str_is(place, "[native code]") || fl_str_starts(place, "index ") ||
           has(place, "wasm-function[");
}

/* "at [async ]f (file:1:2)" or "at file:1:2" */
static bool parse_at_line(fl_str line, frame_line *parsed) {
    size_t at = fl_str_starts(line, "at ")
                    ? 0
                    : fl_min(fl_str_find(line, " at "), fl_str_find(line, "\tat "));
    if (at == FL_NOT_FOUND) {
        return false;
    }
    fl_str rest = fl_str_trim_start(fl_str_drop(line, at + strlen("at ")));
    rest =
        fl_str_trim_end(fl_str_drop_last(rest, fl_str_ends(rest, "{") || fl_str_ends(rest, ",")));
    fl_str_eat(&rest, "async ");
    parsed->frame.source_head = fl_str_between(line.ptr, rest.ptr);
    parsed->frame.source = rest;
    size_t bracket = fl_str_find(rest, " (");
    if (!fl_str_ends(rest, ")") || bracket == FL_NOT_FOUND) {
        return parse_position(rest, &parsed->place) && is_script_path(parsed->place.path);
    }
    fl_str inside = fl_str_drop_last(fl_str_drop(rest, bracket + 2), 1);
    parsed->place.function = fl_str_trim_end(fl_str_take(rest, bracket));
    /* The position in evaluated code is of no file. */
    if (is_builtin(inside) || fl_str_starts(inside, "eval at ")) {
        return true;
    }
    return parse_position(inside, &parsed->place) && parsed->place.path.len &&
           (at == 0 || !fl_is_digit(parsed->place.path.ptr[parsed->place.path.len - 1]));
}

/* A log's prefix ends with white space, of which few names have any. */
static size_t start_of_name(fl_str before_mark) {
    static const char *const spaced[] = {"global code", "module code", "eval code"};
    for (size_t i = 0; i < FL_COUNT(spaced); i++) {
        if (fl_str_ends(before_mark, spaced[i])) {
            return before_mark.len - strlen(spaced[i]);
        }
    }
    size_t start = before_mark.len;
    while (start && !fl_is_space(before_mark.ptr[start - 1]) && before_mark.ptr[start - 1] != '*') {
        start--;
    }
    return start;
}

/* "f@file:1:2", React Native's "f@1:2", or "file:1:2" */
static bool parse_marked_line(fl_str line, frame_line *parsed) {
    size_t mark = fl_str_find_char(line, '@');
    if (mark == FL_NOT_FOUND || has(fl_str_take(line, mark), "://") || fl_str_starts(line, "/")) {
        parsed->frame.source = line;
        return fl_str_is(line, "[native code]") ||
               (!has(line, " ") && parse_position(line, &parsed->place) &&
                (has(line, "://") || has(line, "bundle:")));
    }
    size_t start = start_of_name(fl_str_take(line, mark));
    fl_str position = fl_str_drop(line, mark + 1);
    parsed->frame.source = fl_str_drop(line, start);
    parsed->place.function = fl_str_take(parsed->frame.source, mark - start);
    if (is_builtin(position) || fl_str_is(position, "-1") || has(position, " > eval")) {
        return true;
    }
    return parse_position(position, &parsed->place) &&
           (!has(parsed->place.path, " ") || is_script_path(parsed->place.path));
}

static bool parse_frame(fl_str line, frame_line *parsed) {
    const frame_line blank = {.frame = {.lacks_address = true, .runtime = FL_RUNTIME_JAVASCRIPT}};
    *parsed = blank;
    if (!line.len || line.len > MAX_LINE) {
        return false;
    }
    if (parse_at_line(line, parsed)) {
        return true;
    }
    *parsed = blank;
    return parse_marked_line(line, parsed);
}

/* "Uncaught TypeError: x is not a function" or "Error [ERR_X]: ...", after any prefix. */
static bool parse_heading(fl_str line, fl_stack *stack) {
    for (fl_str rest = fl_str_take(line, MAX_LINE); rest.len;) {
        fl_str word = fl_str_next_word(&rest);
        fl_str type = fl_str_drop_last(word, fl_str_ends(word, ":"));
        rest = fl_str_trim_start(rest);
        bool is_set_off = type.len < word.len || !rest.len || fl_str_starts(rest, "[");
        if (is_set_off && (fl_str_ends(type, "Error") || fl_str_ends(type, "Exception"))) {
            if (type.len == word.len) {
                fl_str_next_part(&rest, ':');
            }
            stack->exception_type = type;
            stack->exception_message = fl_str_trim(
                fl_str_drop_last(rest, fl_str_ends(rest, ", stack:") ? strlen(", stack:") : 0));
            return true;
        }
    }
    return false;
}

static bool has_position(fl_str text) {
    frame_line parsed;
    while (text.len) {
        if (parse_frame(fl_unquote_line(fl_str_next_part(&text, '\n')), &parsed) &&
            parsed.place.line) {
            return true;
        }
    }
    return false;
}

bool fl_read_javascript(fl_report *report, fl_str *text) {
    if (!has_position(*text)) {
        return false;
    }
    report->source = *text;
    report->runtimes |= 1U << FL_RUNTIME_JAVASCRIPT;
    fl_stack next = {.kind = FL_STACK_EXCEPTION};
    bool is_in_stack = false;
    while (text->len && !report->failure) {
        fl_str line = fl_unquote_line(fl_str_next_part(text, '\n'));
        frame_line parsed;
        if (parse_frame(line, &parsed)) {
            if (!is_in_stack) {
                fl_report_add_stack(report, next);
                next = (fl_stack){.kind = FL_STACK_EXCEPTION};
            }
            is_in_stack = fl_report_add_frame(report, &parsed.frame, parsed.place, false);
        } else if (line.len && !fl_str_starts(line, "...") && !fl_str_starts(line, "at ")) {
            is_in_stack = false;
            parse_heading(line, &next);
        }
    }
    if (!report->failure) {
        report->fields[FL_FIELD_EXCEPTION_TYPE] = report->stacks.items->exception_type;
        report->fields[FL_FIELD_APPLICATION_INFO] = report->stacks.items->exception_message;
    }
    report->is_crash = true;
    return true;
}
