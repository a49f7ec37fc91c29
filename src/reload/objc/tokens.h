/* Just enough of Objective-C's lexical rules to find names. */
#pragma once

#include "base/str.h"
#include "base/vec.h"

typedef FL_VEC(fl_str) fl_objc_tokens;

/* Appends each word, with its @ if it has one, each literal and each other character of
 * preprocessed text. Pragmas give nothing. False when out of memory. */
bool fl_objc_tokenise(fl_str text, fl_objc_tokens *tokens);

static inline bool fl_objc_is_word_character(char c) {
    return (fl_lower(c) >= 'a' && fl_lower(c) <= 'z') || fl_is_digit(c) || c == '_' || c == '$' ||
           (unsigned char)c >= 0x80;
}

/* Empty outside the list, on either side. */
static inline fl_str fl_objc_token(const fl_objc_tokens *tokens, size_t position) {
    return position < tokens->count ? tokens->items[position] : FL_NO_STR;
}
