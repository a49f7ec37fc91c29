#include "reload/swift/text.h"

static bool is_word_character(char c) {
    return (fl_lower(c) >= 'a' && fl_lower(c) <= 'z') || fl_is_digit(c) || c == '_' || c == '$' ||
           (unsigned char)c >= 0x80;
}

/* Comments nest. */
static fl_str after_comment(fl_str text) {
    size_t depth = 0;
    do {
        if (fl_str_eat(&text, "/*")) {
            depth++;
        } else if (fl_str_eat(&text, "*/")) {
            depth--;
        } else {
            text = fl_str_drop(text, 1);
        }
    } while (depth && text.len);
    return text;
}

/* A literal inside an interpolation ends the outer one early, and the rest then reads as another.
 * Every character still counts, and brackets stay in pairs. */
static fl_str after_string(fl_str text, bool is_raw) {
    bool is_multiline = fl_str_eat(&text, "\"\"\"");
    const char *end = is_raw ? "\"#" : "\"";
    text = fl_str_drop(text, !is_multiline);
    while (text.len && (is_multiline || text.ptr[0] != '\n') &&
           !fl_str_eat(&text, is_multiline ? "\"\"\"" : end)) {
        text = fl_str_drop(text, !is_raw && text.ptr[0] == '\\' ? 2 : 1);
    }
    return text;
}

static fl_str after_token(fl_str text) {
    if (fl_str_starts(text, "\"") || fl_str_starts(text, "#\"")) {
        bool is_raw = fl_str_eat(&text, "#");
        return after_string(text, is_raw);
    }
    size_t length = 0;
    while (length < text.len && is_word_character(text.ptr[length])) {
        length++;
    }
    return fl_str_drop(text, fl_max(length, 1));
}

bool fl_swift_tokenise(fl_str source, fl_swift_text *text) {
    fl_str_eat(&source, "\xef\xbb\xbf");
    const char *counted = source.ptr;
    uint32_t line = 1;
    while ((source = fl_str_trim_start(source)).len) {
        for (; counted < source.ptr; counted++) {
            line += *counted == '\n';
        }
        if (fl_str_starts(source, "//")) {
            fl_str_next_part(&source, '\n');
        } else if (fl_str_starts(source, "/*")) {
            source = after_comment(source);
        } else {
            fl_str rest = after_token(source);
            if (!fl_vec_push(text, (fl_swift_token){fl_str_drop_last(source, rest.len), line})) {
                return false;
            }
            source = rest;
        }
    }
    return true;
}

static bool is_one_of(const fl_swift_token *token, const char *characters) {
    return token->spelling.len == 1 &&
           fl_str_find_char(fl_str_of(characters), token->spelling.ptr[0]) != FL_NOT_FOUND;
}

static bool carries_on(const fl_swift_token *last, const fl_swift_token *next) {
    return !is_one_of(last, ";") &&
           (next->line == last->line || is_one_of(last, "=,:+-/&|") ||
            is_one_of(next, "{.=:?+*/&|") || fl_str_is(next->spelling, "where"));
}

fl_swift_passage fl_swift_statement(const fl_swift_text *text, size_t start) {
    size_t depth = 0;
    size_t end = start;
    while (end < text->count &&
           (end == start || depth || carries_on(&text->items[end - 1], &text->items[end]))) {
        depth += is_one_of(&text->items[end], "([{");
        depth -= depth && is_one_of(&text->items[end], ")]}");
        end++;
    }
    return (fl_swift_passage){text, start, end};
}

fl_swift_passage fl_swift_statement_on(const fl_swift_text *text, uint32_t line) {
    size_t low = 0;
    for (size_t high = text->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (text->items[middle].line < line) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return fl_swift_statement(text, low);
}

static size_t find(fl_swift_passage passage, const char *word) {
    size_t at = passage.start;
    while (at < passage.end && !fl_str_is(fl_swift_word(passage.text, at), word)) {
        at++;
    }
    return at;
}

fl_swift_passage fl_swift_block(const fl_swift_text *text, size_t from) {
    size_t start = find((fl_swift_passage){text, from, text->count}, "{");
    size_t end = start;
    for (size_t depth = 0; end < text->count && (end == start || depth); end++) {
        depth += is_one_of(&text->items[end], "{");
        depth -= is_one_of(&text->items[end], "}");
    }
    return (fl_swift_passage){text, start, end};
}

fl_swift_passage fl_swift_head(fl_swift_passage passage) {
    return (fl_swift_passage){passage.text, passage.start, find(passage, "{")};
}

bool fl_swift_mentions(fl_swift_passage passage, const char *word) {
    return find(passage, word) < passage.end;
}

uint64_t fl_swift_hash(fl_swift_passage passage) {
    uint64_t hash = 0;
    for (size_t i = passage.start; i < passage.end; i++) {
        hash = fl_swift_mix(hash, fl_str_hash(fl_swift_word(passage.text, i)));
    }
    return hash ? hash : 1;
}
