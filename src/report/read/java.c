#include "report/read/java.h"

#include "report/read/text_lines.h"

#include <stdio.h>

enum { MAX_LINE = 16 << 10, MAX_HEADING_LINES = 64 };

typedef struct {
    fl_frame frame;
    fl_place place;
    fl_str class_name;
} frame_line;

static bool has_any(fl_str text, const char *characters) {
    for (; *characters; characters++) {
        if (fl_str_find_char(text, *characters) != FL_NOT_FOUND) {
            return true;
        }
    }
    return false;
}

static fl_str leading_name(fl_str text) {
    size_t length = 0;
    while (length < text.len && fl_is_java_name_char(text.ptr[length])) {
        length++;
    }
    return fl_str_take(text, length);
}

/* "File.java:12", "Unknown Source:3", ":3", "Native Method", or any word that R8 was told to use */
static bool parse_position(fl_str text, fl_place *place) {
    size_t colon = fl_str_find_last_char(text, ':');
    fl_str digits = fl_str_drop(text, colon == FL_NOT_FOUND ? text.len : colon + 1);
    bool is_negative = fl_str_eat(&digits, "-");
    uint64_t line = 0;
    fl_str_eat_decimal(&digits, &line);
    place->path = fl_str_take(text, colon);
    place->line = is_negative ? 0 : (uint32_t)line;
    bool is_spaced = fl_str_iis(place->path, "Unknown Source") ||
                     fl_str_iis(place->path, "Native Method") ||
                     fl_str_starts(place->path, "com.google.") || fl_str_ends(place->path, ".kt");
    return !digits.len && line <= UINT32_MAX && (is_spaced || !has_any(place->path, " <(,\\")) &&
           !fl_str_is(place->path, "native") &&
           (has_any(place->path, "@") || !has_any(place->path, ":"));
}

/* "[loader/module/]class.method(position)", which may have a space before its bracket */
static bool parse_call(fl_str text, frame_line *parsed, const char **end) {
    fl_str name = fl_str_trim_end(fl_str_next_part(&text, '('));
    size_t closing = fl_str_find_char(text, ')');
    size_t dot = fl_str_find_last_char(name, '.');
    if (closing == FL_NOT_FOUND || dot == FL_NOT_FOUND) {
        return false;
    }
    fl_str owner = fl_str_take(name, dot);
    parsed->class_name = fl_str_drop(owner, fl_str_find_last_char(owner, '/') + 1);
    parsed->place.function = fl_str_drop(name, dot + 1);
    *end = text.ptr + closing + 1;
    return parsed->class_name.len && parsed->place.function.len &&
           leading_name(parsed->class_name).len == parsed->class_name.len && !has_any(name, " ") &&
           parse_position(fl_str_take(text, closing), &parsed->place);
}

static bool parse_frame(fl_str line, frame_line *parsed) {
    enum { MAX_TRIES = 4 };
    fl_str rest = line.len <= MAX_LINE ? line : FL_NO_STR;
    size_t at = 0;
    for (int i = 0; i < MAX_TRIES && (at = fl_str_ifind(rest, "at ")) != FL_NOT_FOUND; i++) {
        const char *start = rest.ptr + at;
        const char *end = NULL;
        rest = fl_str_drop(rest, at + strlen("at "));
        *parsed = (frame_line){.frame = {.lacks_address = true, .runtime = FL_RUNTIME_JVM}};
        if ((start == line.ptr || !fl_is_java_name_char(start[-1])) &&
            parse_call(fl_str_trim_start(rest), parsed, &end)) {
            parsed->frame.source_head = fl_str_between(line.ptr, start);
            parsed->frame.source = fl_str_between(start, end);
            return true;
        }
    }
    return false;
}

/* Times and ids change from line to line, but a log's prefix ends with the same word. */
typedef struct {
    char last_word[64];
    size_t start, size; /* of that word in a frame's line */
} log_prefix;

static log_prefix prefix_of(fl_str frame_prefix) {
    fl_str word = FL_NO_STR;
    for (fl_str rest = fl_unquote_line(frame_prefix); rest.len;) {
        word = fl_str_next_word(&rest);
    }
    log_prefix prefix = {.start = word.len ? (size_t)(word.ptr - frame_prefix.ptr) : 0,
                         .size = word.len};
    snprintf(prefix.last_word, sizeof prefix.last_word, "%.*s", FL_STR_ARG(word));
    return prefix;
}

static fl_str without_prefix(fl_str line, const log_prefix *prefix) {
    /* It may be one letter, so it is sought where the frame has it. */
    size_t from = fl_str_starts(fl_str_drop(line, prefix->start), prefix->last_word)
                      ? prefix->start
                      : fl_str_find(line, prefix->last_word);
    return fl_unquote_line(from == FL_NOT_FOUND ? line : fl_str_drop(line, from + prefix->size));
}

typedef enum { NO_HEADING, PLAIN_WORD, CLASS_NAME, ANNOUNCED } likelihood;

static bool eat_announcement(fl_str *line) {
    if (fl_str_eat(line, "Exception in thread \"")) {
        fl_str_next_part(line, '"');
        return true;
    }
    return fl_str_eat(line, "Caused by:") || fl_str_eat(line, "Caused by ") ||
           fl_str_eat(line, "Suppressed:") || fl_str_eat(line, "Fatal Exception:") ||
           fl_str_eat(line, "Non-fatal Exception:") || fl_str_eat(line, "Exception ");
}

/* "Caused by: class: message", or a dump's "\"main\" prio=5 ..." */
static likelihood parse_heading(fl_str line, fl_stack *stack) {
    if (fl_str_eat(&line, "\"")) {
        *stack = (fl_stack){.name = fl_str_next_part(&line, '"')};
        return fl_str_find(line, "tid=") != FL_NOT_FOUND ? ANNOUNCED : PLAIN_WORD;
    }
    /* Android's own line names the thread. */
    if (fl_str_starts(line, "FATAL EXCEPTION")) {
        return NO_HEADING;
    }
    bool is_announced = eat_announcement(&line);
    line = fl_str_trim_start(line);
    fl_str type = leading_name(line);
    fl_str rest = fl_str_drop(line, type.len);
    if (!type.len || fl_is_digit(type.ptr[0]) || type.ptr[0] == '-' || fl_str_ends(type, ".") ||
        fl_str_is(type, "java.lang.Thread.State") || fl_str_is(type, "native") ||
        (rest.len && !fl_str_eat(&rest, ":"))) {
        return NO_HEADING;
    }
    *stack = (fl_stack){
        .kind = FL_STACK_EXCEPTION, .exception_type = type, .exception_message = fl_str_trim(rest)};
    return is_announced ? ANNOUNCED : has_any(type, ".") ? CLASS_NAME : PLAIN_WORD;
}

/* Starts the stacks that the lines between two frames announce, or else the likeliest one. An
 * exception may have no frames of its own, and a message may have many lines. */
static bool read_headings(fl_report *report, fl_str lines, const log_prefix *prefix) {
    fl_stack best = {0};
    likelihood best_likelihood = NO_HEADING;
    for (size_t age = 0; lines.len; age++) {
        fl_stack stack;
        fl_str line = fl_str_take(fl_str_next_part(&lines, '\n'), MAX_LINE);
        likelihood found = parse_heading(without_prefix(line, prefix), &stack);
        if (found == ANNOUNCED) {
            fl_report_add_stack(report, stack);
        }
        if (found && (found >= best_likelihood || age > MAX_HEADING_LINES)) {
            best = stack;
            best_likelihood = found;
            age = 0;
        }
    }
    if (best_likelihood && best_likelihood != ANNOUNCED) {
        fl_report_add_stack(report, best);
    }
    return best_likelihood;
}

/* A cause whose frames are all its consequence's has only "... 3 more". */
static void read_last_causes(fl_report *report, fl_str lines, const log_prefix *prefix) {
    while (lines.len) {
        fl_stack stack;
        fl_str line = without_prefix(fl_str_next_part(&lines, '\n'), prefix);
        if (parse_heading(line, &stack) == ANNOUNCED) {
            fl_report_add_stack(report, stack);
        }
    }
}

static void add_frame(fl_report *report, frame_line *parsed) {
    fl_place_notes notes = {.module = parsed->class_name};
    parsed->place.notes = fl_arena_copy(&report->arena, &notes, 1, sizeof notes);
    if (fl_report_stored(report, parsed->place.notes)) {
        fl_report_add_frame(report, &parsed->frame, parsed->place, false);
    }
}

bool fl_read_java(fl_report *report, fl_str text) {
    bool has_frame = false;
    bool is_alone = !report->stacks.count;
    frame_line parsed = {0};
    log_prefix prefix = {0};
    const char *gap = text.ptr;
    for (fl_str rest = text; rest.len && !report->failure;) {
        fl_str line = fl_str_next_part(&rest, '\n');
        if (parse_frame(line, &parsed)) {
            prefix = prefix_of(parsed.frame.source_head);
            if (!read_headings(report, fl_str_between(gap, line.ptr), &prefix) && !has_frame) {
                fl_report_add_stack(report, (fl_stack){.kind = FL_STACK_EXCEPTION});
            }
            add_frame(report, &parsed);
            has_frame = true;
            gap = line.ptr + line.len;
        }
    }
    if (!has_frame || report->failure) {
        return has_frame;
    }
    report->source = text;
    report->runtimes |= 1U << FL_RUNTIME_JVM;
    read_last_causes(report, fl_str_between(gap, text.ptr + text.len), &prefix);
    if (is_alone) {
        const fl_stack *first = report->stacks.items;
        report->fields[FL_FIELD_EXCEPTION_TYPE] = first->exception_type;
        report->fields[FL_FIELD_APPLICATION_INFO] = first->exception_message;
        report->is_crash = first->kind == FL_STACK_EXCEPTION;
    }
    return true;
}
