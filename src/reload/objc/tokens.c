#include "reload/objc/tokens.h"

/* A quote that its line does not close, as in 1'000, is a character. */
static size_t literal_length(fl_str text) {
    for (size_t i = 1; i < text.len && text.ptr[i] != '\n'; i += text.ptr[i] == '\\' ? 2 : 1) {
        if (text.ptr[i] == text.ptr[0]) {
            return i + 1;
        }
    }
    return 1;
}

static size_t token_length(fl_str text) {
    if (text.ptr[0] == '"' || text.ptr[0] == '\'') {
        return literal_length(text);
    }
    size_t length = 1;
    if (text.ptr[0] == '@' || fl_objc_is_word_character(text.ptr[0])) {
        while (length < text.len && fl_objc_is_word_character(text.ptr[length])) {
            length++;
        }
    }
    return length;
}

bool fl_objc_tokenise(fl_str text, fl_objc_tokens *tokens) {
    while ((text = fl_str_trim_start(text)).len) {
        size_t length = 0;
        if (text.ptr[0] == '#') {
            length = fl_str_take(text, fl_str_find_char(text, '\n')).len;
        } else if (!fl_vec_push(tokens, fl_str_take(text, length = token_length(text)))) {
            return false;
        }
        text = fl_str_drop(text, length);
    }
    return true;
}
