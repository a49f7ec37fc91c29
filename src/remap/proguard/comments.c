#include "remap/proguard/comments.h"

/* R8 writes double quotes, and its documentation single ones or none. */
static bool is_filler(char c) {
    return c == '"' || c == '\'' || fl_is_space(c);
}

static fl_str without_filler(fl_str text) {
    while (text.len && is_filler(text.ptr[0])) {
        text = fl_str_drop(text, 1);
    }
    return text;
}

/* All that follows the key's colon. */
static fl_str value_of(fl_str line, const char *key) {
    for (size_t at; (at = fl_str_find(line, key)) != FL_NOT_FOUND;) {
        line = without_filler(fl_str_drop(line, at + strlen(key)));
        if (fl_str_eat(&line, ":")) {
            return fl_str_trim_start(line);
        }
    }
    return FL_NO_STR;
}

static fl_str next_string(fl_str *text) {
    if (!fl_str_starts(*text, "\"") && !fl_str_starts(*text, "'")) {
        return FL_NO_STR;
    }
    char quote = text->ptr[0];
    *text = fl_str_drop(*text, 1);
    return fl_str_next_part(text, quote);
}

static fl_str string_of(fl_str line, const char *key) {
    fl_str value = value_of(line, key);
    return next_string(&value);
}

/* What stands between the brackets of a list or an object. */
static fl_str items_of(fl_str line, const char *key, char closing) {
    fl_str value = fl_str_drop(value_of(line, key), 1);
    return fl_str_next_part(&value, closing);
}

fl_comment_kind fl_comment_kind_of(fl_str line) {
    fl_str id = string_of(line, "id");
    if (!fl_str_eat(&id, "com.android.tools.r8.")) {
        return fl_str_is(id, "sourceFile") ? FL_COMMENT_SOURCE_FILE : FL_COMMENT_OTHER;
    }
    return fl_str_starts(id, "synthesized")   ? FL_COMMENT_SYNTHESIZED
           : fl_str_is(id, "outline")         ? FL_COMMENT_OUTLINE
           : fl_str_is(id, "outlineCallsite") ? FL_COMMENT_OUTLINE_CALLSITE
           : fl_str_is(id, "rewriteFrame")    ? FL_COMMENT_REWRITE_FRAME
                                              : FL_COMMENT_OTHER;
}

fl_str fl_comment_file_name(fl_str line) {
    return string_of(line, "fileName");
}

static bool leading_number(fl_str text, uint64_t *number) {
    text = without_filler(text);
    return fl_str_eat_decimal(&text, number) && *number <= UINT32_MAX;
}

bool fl_comments_place_outline(fl_str comments, uint32_t outline_line, uint32_t *line) {
    while (comments.len) {
        for (fl_str pairs = items_of(fl_str_next_part(&comments, '\n'), "positions", '}');
             pairs.len;) {
            fl_str pair = fl_str_next_part(&pairs, ',');
            uint64_t from = 0;
            uint64_t to = 0;
            if (leading_number(fl_str_next_part(&pair, ':'), &from) && from == outline_line &&
                leading_number(pair, &to)) {
                *line = (uint32_t)to;
                return true;
            }
        }
    }
    return false;
}

/* "throws(Ljava/lang/Error;)" */
static bool holds(fl_str condition, fl_str thrown) {
    condition = without_filler(condition);
    bool is_same = fl_str_eat(&condition, "throws(L");
    fl_str named = fl_str_next_part(&condition, ';');
    is_same &= named.len == thrown.len;
    for (size_t i = 0; is_same && i < named.len; i++) {
        is_same = (named.ptr[i] == '/' ? '.' : named.ptr[i]) == thrown.ptr[i];
    }
    return is_same;
}

static size_t removed_by(fl_str line, fl_str thrown) {
    for (fl_str conditions = items_of(line, "conditions", ']'); conditions.len;) {
        if (!holds(fl_str_next_part(&conditions, ','), thrown)) {
            return 0;
        }
    }
    size_t total = 0;
    for (fl_str actions = items_of(line, "actions", ']'); actions.len;) {
        fl_str action = without_filler(fl_str_next_part(&actions, ','));
        uint64_t count = 0;
        if (fl_str_eat(&action, "removeInnerFrames(") && leading_number(action, &count)) {
            total += count;
        }
    }
    return total;
}

size_t fl_comments_removed_levels(fl_str comments, fl_str thrown) {
    size_t total = 0;
    while (comments.len) {
        total += removed_by(fl_str_next_part(&comments, '\n'), thrown);
    }
    return total;
}
