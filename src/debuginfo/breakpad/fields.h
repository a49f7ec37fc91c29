/* Reading the fields of a record. Each function consumes from the front of `*text`, which may go
 * on past the record's line. */
#pragma once

#include "base/str.h"

FL_INLINE bool fl_is_blank(char c) {
    return c == ' ' || c == '\t';
}

FL_INLINE void fl_skip_blanks(fl_str *text) {
    while (text->len && fl_is_blank(text->ptr[0])) {
        text->ptr++;
        text->len--;
    }
}

/* Consumes a field of this length, if it ends there, and the blanks after it. */
FL_INLINE bool fl_field_end(fl_str *text, size_t length) {
    if (!length || (length < text->len && !fl_is_space(text->ptr[length]))) {
        return false;
    }
    *text = (fl_str){text->ptr + length, text->len - length};
    fl_skip_blanks(text);
    return true;
}

FL_INLINE bool fl_field_keyword(fl_str *text, const char *keyword) {
    return fl_str_starts(*text, keyword) && fl_field_end(text, strlen(keyword));
}

FL_INLINE bool fl_field_hex(fl_str *text, uint64_t *value) {
    enum { MAX_DIGITS = 16 };
    uint64_t sum = 0;
    size_t length = 0;
    for (int digit = 0; length < text->len && (digit = fl_hex_digit(text->ptr[length])) >= 0;) {
        sum = sum << 4 | (unsigned)digit;
        length++;
    }
    *value = sum;
    return length <= MAX_DIGITS && fl_field_end(text, length);
}

FL_INLINE bool fl_field_decimal(fl_str *text, uint64_t *value) {
    enum { MAX_DIGITS = 19 };
    uint64_t sum = 0;
    size_t length = 0;
    while (length < text->len && fl_is_digit(text->ptr[length])) {
        sum = sum * 10 + (unsigned)(text->ptr[length++] - '0');
    }
    *value = sum;
    return length <= MAX_DIGITS && fl_field_end(text, length);
}

/* An address and a size. */
FL_INLINE bool fl_field_range(fl_str *text, uint64_t *start, uint64_t *end) {
    uint64_t size = 0;
    return fl_field_hex(text, start) && fl_field_hex(text, &size) &&
           !__builtin_add_overflow(*start, size, end);
}

/* What is left of the line, whose end is consumed too. */
FL_INLINE fl_str fl_field_rest(fl_str *text) {
    if (text->len && text->ptr[0] == '\n') {
        *text = fl_str_drop(*text, 1);
        return FL_NO_STR;
    }
    return fl_str_trim_end(fl_str_next_part(text, '\n'));
}
