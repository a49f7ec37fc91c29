#include "triage/grouping/names.h"

#include <ctype.h>

enum { MAX_NAME = 512, MAX_SPELLED_NAME = 16 << 10, MAX_MESSAGE = 256, RUST_HASH_SIZE = 19 };

static fl_str skip_digits(fl_str text) {
    while (text.len && fl_is_digit(text.ptr[0])) {
        text = fl_str_drop(text, 1);
    }
    return text;
}

fl_str fl_without_return_type(fl_str function) {
    size_t end = fl_str_find(function, ">(");
    if (end == FL_NOT_FOUND || fl_str_find(function, "::") == FL_NOT_FOUND) {
        return function;
    }
    size_t start = 0;
    size_t depth = 0;
    for (size_t at = 0; at < end; at++) {
        char c = function.ptr[at];
        if (!depth && fl_str_starts(fl_str_drop(function, at), "operator")) {
            break;
        }
        depth += c == '<' || c == '(';
        depth -= depth && (c == '>' || c == ')');
        start = c == ' ' && !depth ? at + 1 : start;
    }
    return fl_str_drop(function, start);
}

static bool is_capital(fl_str text, size_t at) {
    return at < text.len && isupper((unsigned char)text.ptr[at]);
}

/* Words are parted by underscores or by capitals: "PROCAbort" has two. */
static fl_str next_name_word(fl_str *name) {
    size_t size = 0;
    while (size < name->len && isalpha((unsigned char)name->ptr[size])) {
        size++;
        bool starts_word = size + 1 < name->len && islower((unsigned char)name->ptr[size + 1]);
        if (is_capital(*name, size) && (starts_word || !is_capital(*name, size - 1))) {
            break;
        }
    }
    fl_str word = fl_str_take(*name, size);
    *name = fl_str_drop(*name, fl_max(size, 1));
    return word;
}

bool fl_is_named_with(fl_str function, const char *const *words) {
    size_t start = 0;
    for (size_t at = 1; at < function.len; at++) {
        char c = function.ptr[at - 1];
        bool ends_scope = c == ' ' || c == '.' || (c == ':' && at > 1 && function.ptr[at - 2] == c);
        start = ends_scope ? at : start;
    }
    for (fl_str name = fl_str_drop(function, start); name.len;) {
        fl_str word = next_name_word(&name);
        for (const char *const *wanted = words; *wanted; wanted++) {
            if (fl_str_iis(word, *wanted)) {
                return true;
            }
        }
    }
    return false;
}

static fl_str without_prefixes(fl_str name) {
    while (fl_str_eat(&name, "specialized ") || fl_str_eat(&name, "merged ") ||
           fl_str_eat(&name, "@objc ") || fl_str_eat(&name, "partial apply for ") ||
           fl_str_eat(&name, "static ")) {
    }
    /* A block is named after its method and the length of that: __31-[Cart total]_block_invoke. */
    return fl_str_starts(name, "__") && fl_str_find(name, "_block_invoke") != FL_NOT_FOUND
               ? skip_digits(fl_str_drop(name, 2))
               : name;
}

static fl_str without_suffixes(fl_str name) {
    static const char *const marks[] = {" [clone ", " [inlined]", ".cold",      ".isra.",
                                        ".part.",   ".llvm.",     ".lto_priv.", ".constprop."};
    for (size_t i = 0; i < FL_COUNT(marks); i++) {
        size_t at = fl_str_find(name, marks[i]);
        fl_str rest = at == FL_NOT_FOUND ? FL_NO_STR : fl_str_drop(name, at + strlen(marks[i]));
        /* Swift's App.coldStart() has no such mark. */
        if (marks[i][0] == ' ' || !rest.len || !isalpha((unsigned char)rest.ptr[0])) {
            name = fl_str_take(name, at);
        }
    }
    size_t block = fl_str_find(name, "_block_invoke");
    if (block != FL_NOT_FOUND) {
        return fl_str_take(name, block + strlen("_block_invoke"));
    }
    fl_str hash = fl_str_drop(name, name.len - fl_min(name.len, RUST_HASH_SIZE));
    uint64_t value = 0;
    bool has_hash = hash.len == RUST_HASH_SIZE && fl_str_eat(&hash, "::h") &&
                    fl_str_eat_hex_digits(&hash, &value) && !hash.len;
    return fl_str_drop_last(name, has_hash ? RUST_HASH_SIZE : 0);
}

/* The length of the signs that `rest` starts with, if they name an operator. */
static size_t operator_length(fl_str before, fl_str rest) {
    size_t length = 0;
    if (fl_str_ends(before, "operator")) {
        while (length < rest.len && (rest.ptr[length] == '<' || rest.ptr[length] == '>')) {
            length++;
        }
    }
    return length;
}

fl_str fl_stable_function(fl_report *report, fl_str function) {
    char text[MAX_NAME];
    size_t length = 0;
    size_t depth = 0;
    fl_str rest = fl_without_return_type(fl_str_take(function, MAX_SPELLED_NAME));
    rest = without_suffixes(without_prefixes(rest));
    char previous = 0;
    while (rest.len && length < sizeof text) {
        char c = rest.ptr[0];
        fl_str kept = {text, length};
        size_t signs = fl_min(depth ? 0 : operator_length(kept, rest), sizeof text - length);
        memcpy(text + length, rest.ptr, signs);
        length += signs;
        rest = fl_str_drop(rest, fl_max(signs, 1));
        if (signs) {
            continue;
        }
        if (c == '(' || c == '<') {
            depth++;
        } else if (depth) {
            depth -= c == ')' || (c == '>' && previous != '-');
        } else if (c == '#') {
            length -= fl_str_ends(kept, " ");
            rest = skip_digits(rest);
        } else {
            text[length++] = c;
            rest = c == '_' && previous == '$' ? skip_digits(rest) : rest;
        }
        previous = c;
    }
    fl_str name = fl_str_trim((fl_str){text, length});
    name = fl_str_drop_last(name, fl_str_ends(name, " const") ? strlen(" const") : 0);
    fl_str_eat(&name, "::");
    return name.len ? fl_report_keep(report, name) : fl_str_take(function, MAX_NAME);
}

static bool is_in_word(char c) {
    return isalnum((unsigned char)c) || c == '-' || c == '_';
}

fl_str fl_stable_message(fl_report *report, fl_str message) {
    char text[MAX_MESSAGE];
    size_t length = 0;
    message = fl_str_trim(message);
    message = fl_str_take(fl_str_next_part(&message, '\n'), sizeof text);
    while (message.len) {
        size_t size = 0;
        bool has_digit = false;
        for (; size < message.len && is_in_word(message.ptr[size]); size++) {
            has_digit |= fl_is_digit(message.ptr[size]);
        }
        size = fl_max(size, 1);
        fl_str word = has_digit ? FL_STR("#") : fl_str_take(message, size);
        memcpy(text + length, word.ptr, word.len);
        length += word.len;
        message = fl_str_drop(message, size);
    }
    return fl_report_keep(report, (fl_str){text, length});
}
