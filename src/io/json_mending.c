#include "io/json_mending.h"

#include "base/buffer.h"

enum { ESCAPE_LENGTH = 6, HIGH_HALF = 0xd800, LOW_HALF = 0xdc00, HALF_MASK = 0xfc00 };

/* The half of a surrogate pair that the text opens with, if it does. */
static uint64_t half_at(fl_str text) {
    uint64_t unit = 0;
    fl_str digits = fl_str_drop(fl_str_take(text, ESCAPE_LENGTH), 2);
    bool is_escape = fl_str_starts(text, "\\u") && fl_str_eat_hex_digits(&digits, &unit);
    return is_escape ? unit & HALF_MASK : 0;
}

/* Each of these two gives the length of what it has dealt with. */

static size_t put_character(fl_buffer *out, fl_str text) {
    uint64_t half = half_at(text);
    bool is_ascii = (uint8_t)text.ptr[0] < 0x80;
    size_t length = is_ascii ? 1 + (size_t)(text.ptr[0] == '\\') : fl_utf8_sequence_length(text);
    if (half == HIGH_HALF && half_at(fl_str_drop(text, ESCAPE_LENGTH)) == LOW_HALF) {
        length = 2 * (size_t)ESCAPE_LENGTH;
    } else if (half == HIGH_HALF || half == LOW_HALF || !length) {
        fl_put(out, "\\ufffd");
        return length ? ESCAPE_LENGTH : 1;
    }
    fl_put_str(out, fl_str_take(text, length));
    return length;
}

static bool is_unparsable_number(fl_str word) {
    uint64_t limit = fl_str_eat(&word, "-") ? (uint64_t)INT64_MAX + 1 : UINT64_MAX;
    for (size_t i = 0; i < word.len; i++) {
        if (!fl_is_digit(word.ptr[i])) {
            return fl_str_is(word, "NaN") || fl_str_is(word, "Infinity");
        }
    }
    uint64_t value = 0;
    return word.len && (!fl_str_eat_decimal(&word, &value) || value > limit);
}

static size_t put_word(fl_buffer *out, fl_str text) {
    size_t length = 0;
    while (length < text.len && !strchr("\",:[]{} \t\r\n", text.ptr[length])) {
        length++;
    }
    fl_str word = fl_str_take(text, fl_max(length, 1));
    const char *quote = is_unparsable_number(word) ? "\"" : "";
    fl_put(out, quote);
    fl_put_str(out, word);
    fl_put(out, quote);
    return word.len;
}

fl_json_document *fl_json_parse_mended(fl_str text, fl_json *root, const char **cause) {
    fl_buffer mended = {0};
    for (bool is_in_string = false; text.len;) {
        is_in_string ^= text.ptr[0] == '"';
        text = fl_str_drop(text,
                           is_in_string ? put_character(&mended, text) : put_word(&mended, text));
    }
    fl_str result = fl_buffer_str(&mended);
    *cause = "out of memory";
    fl_json_document *document =
        mended.failed ? NULL : fl_json_parse(result.ptr, result.len, root, cause);
    fl_buffer_free(&mended);
    return document;
}
