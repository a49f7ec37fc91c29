#include "io/json_extent.h"

#include "io/json.h"

typedef struct {
    fl_str rest;
    char closers[FL_MAX_JSON_DEPTH];
    size_t depth;
} scanner;

static bool eat_mark(scanner *s, char mark) {
    s->rest = fl_str_trim_start(s->rest);
    bool is_there = s->rest.len && s->rest.ptr[0] == mark;
    s->rest = fl_str_drop(s->rest, is_there);
    return is_there;
}

/* Each of these returns the fault, or NULL. */

static const char *finish_string(scanner *s) {
    while (s->rest.len && (uint8_t)s->rest.ptr[0] >= ' ') {
        char c = s->rest.ptr[0];
        s->rest = fl_str_drop(s->rest, c == '\\' ? 2 : 1);
        if (c == '"') {
            return NULL;
        }
    }
    return "a string is broken by a line end or a control character";
}

static const char *skip_scalar(scanner *s) {
    if (eat_mark(s, '"')) {
        return finish_string(s);
    }
    if (fl_str_eat(&s->rest, "true") || fl_str_eat(&s->rest, "false") ||
        fl_str_eat(&s->rest, "null") || fl_str_eat(&s->rest, "NaN") ||
        fl_str_eat(&s->rest, "Infinity") || fl_str_eat(&s->rest, "-Infinity")) {
        return NULL;
    }
    size_t length = 0;
    while (length < s->rest.len && s->rest.ptr[length] &&
           strchr(length ? "0123456789+-.eE" : "0123456789-", s->rest.ptr[length])) {
        length++;
    }
    s->rest = fl_str_drop(s->rest, length);
    return length ? NULL : "a value is expected";
}

static const char *skip_key(scanner *s) {
    if (!s->depth || s->closers[s->depth - 1] != '}') {
        return NULL;
    }
    const char *fault = eat_mark(s, '"') ? finish_string(s) : "a key in double quotes is expected";
    return fault || eat_mark(s, ':') ? fault : "a colon is expected";
}

static const char *skip_value(scanner *s) {
    for (;;) {
        const char *fault = skip_key(s);
        if (fault) {
            return fault;
        }
        bool is_object = eat_mark(s, '{');
        if (is_object || eat_mark(s, '[')) {
            if (s->depth == FL_MAX_JSON_DEPTH) {
                return "it is nested deeper than the limit";
            }
            char closer = is_object ? '}' : ']';
            if (!eat_mark(s, closer)) {
                s->closers[s->depth++] = closer;
                continue;
            }
        } else if ((fault = skip_scalar(s)) != NULL) {
            return fault;
        }
        while (s->depth && eat_mark(s, s->closers[s->depth - 1])) {
            s->depth--;
        }
        if (!s->depth || !eat_mark(s, ',')) {
            return s->depth ? "a comma or a closing bracket is expected" : NULL;
        }
    }
}

fl_json_extent fl_json_measure(fl_str text) {
    scanner s = {.rest = text};
    const char *fault = skip_value(&s);
    bool is_cut = fault && !fl_str_trim(s.rest).len;
    return (fl_json_extent){text.len - s.rest.len, is_cut ? "the text is cut short" : fault};
}
