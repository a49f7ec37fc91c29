#include "io/text.h"

#include <errno.h>
#include <iconv.h>

#define UTF8_BOM "\xef\xbb\xbf"
#define ESCAPE "\x1b"
#define NO_BREAK_SPACE "\xc2\xa0"

static const char *wide_encoding(fl_str input) {
    fl_str start = fl_str_take(input, 4);
    if (fl_str_eq(start, FL_STR("\xff\xfe\0\0")) || fl_str_eq(start, FL_STR("\0\0\xfe\xff"))) {
        return "UTF-32";
    }
    return fl_str_starts(start, "\xff\xfe") || fl_str_starts(start, "\xfe\xff") ? "UTF-16" : NULL;
}

bool fl_text_is_wide(fl_str input) {
    return wide_encoding(input);
}

static bool convert(fl_str input, const char *encoding, fl_buffer *out, fl_error *error) {
    size_t room = input.len * 2;
    if (!fl_buffer_reserve(out, room)) {
        return fl_fail_memory(error);
    }
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        return fl_fail(error, "this system cannot convert %s", encoding);
    }
    char *from = (char *)input.ptr;
    char *to = out->data;
    size_t left = input.len;
    /* EINVAL is a file cut inside its last character. */
    bool ok = iconv(converter, &from, &left, &to, &room) != (size_t)-1 || errno == EINVAL;
    iconv_close(converter);
    out->len = (size_t)(to - out->data);
    return ok || fl_fail(error, "not valid %s at byte %zu", encoding, input.len - left);
}

/* The length of the terminal's colour or erasing code that `text` starts with, or 0. */
static size_t terminal_code_size(fl_str text) {
    size_t end = 2;
    if (!fl_str_starts(text, ESCAPE "[")) {
        return 0;
    }
    while (end < text.len &&
           (fl_is_digit(text.ptr[end]) || text.ptr[end] == ';' || text.ptr[end] == ':')) {
        end++;
    }
    return end < text.len && (text.ptr[end] == 'm' || text.ptr[end] == 'K') ? end + 1 : 0;
}

/* The result is never longer, so `text` may be the buffer's own contents. */
static void rewrite(fl_str text, fl_buffer *out) {
    for (out->len = 0; text.len;) {
        char c = text.ptr[0];
        size_t width = terminal_code_size(text);
        if (width) {
            text = fl_str_drop(text, width);
            continue;
        }
        width = 1;
        if (c == '\r') {
            width = fl_str_starts(text, "\r\r\n") ? 3 : 1 + fl_str_starts(text, "\r\n");
            c = '\n';
        } else if (c == NO_BREAK_SPACE[0] && fl_str_starts(text, NO_BREAK_SPACE)) {
            /* Mail and web pages put these in the place of spaces. */
            width = 2;
            c = ' ';
        }
        out->data[out->len++] = c;
        text = fl_str_drop(text, width);
    }
}

bool fl_text_clean(fl_str input, fl_buffer *storage, fl_str *text, fl_error *error) {
    const char *encoding = wide_encoding(input);
    storage->len = 0;
    if (encoding && !convert(input, encoding, storage, error)) {
        return false;
    }
    *text = encoding ? fl_buffer_str(storage) : input;
    while (fl_str_starts(*text, UTF8_BOM)) {
        *text = fl_str_drop(*text, 3);
    }
    if (fl_str_find_char(*text, '\r') == FL_NOT_FOUND &&
        fl_str_find_char(*text, ESCAPE[0]) == FL_NOT_FOUND &&
        fl_str_find_char(*text, NO_BREAK_SPACE[0]) == FL_NOT_FOUND) {
        return true;
    }
    if (!encoding && !fl_buffer_reserve(storage, text->len)) {
        return fl_fail_memory(error);
    }
    rewrite(*text, storage);
    *text = fl_buffer_str(storage);
    return true;
}

bool fl_is_one_line(fl_str text, size_t max_size) {
    for (size_t i = 0; i < text.len; i++) {
        if ((unsigned char)text.ptr[i] < ' ') {
            return false;
        }
    }
    return text.len && text.len <= max_size;
}
