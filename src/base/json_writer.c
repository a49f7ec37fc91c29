#include "base/json_writer.h"

#include "base/byte_block.h"

/* As signed bytes, control characters and everything above ASCII are less than a space. */
FL_INLINE fl_block special_bytes(fl_block block) {
    return (fl_block)((block < ' ') | (block == '"') | (block == '\\'));
}

static size_t plain_prefix(fl_str text) {
    size_t at = 0;
    while (at < text.len && (signed char)text.ptr[at] >= ' ' && text.ptr[at] != '"' &&
           text.ptr[at] != '\\') {
        at++;
    }
    return at;
}

/* Writes the first character of `text` and returns its length. */
static size_t put_special(fl_buffer *out, fl_str text) {
    char c = text.ptr[0];
    if ((uint8_t)c >= 0x80) {
        size_t length = fl_utf8_sequence_length(text);
        fl_put_str(out, length ? fl_str_take(text, length) : FL_STR("\xef\xbf\xbd"));
        return fl_max(length, 1);
    }
    if (c == '"' || c == '\\') {
        fl_put_raw(out, (char[]){'\\', c}, 2);
    } else if (c == '\n') {
        fl_put(out, "\\n");
    } else {
        fl_printf(out, "\\u%04x", (unsigned)c);
    }
    return 1;
}

/* Copies a text's first and last `size` bytes, which cover it, and gives them twice or more. */
FL_INLINE fl_block copy_short(char *to, fl_str text, size_t size) {
    uint64_t first = 0;
    uint64_t last = 0;
    memcpy(&first, text.ptr, size);
    memcpy(&last, text.ptr + text.len - size, size);
    memcpy(to, &first, size);
    memcpy(to + text.len - size, &last, size);
    uint64_t repeater = size == 2 ? 0x0001000100010001U : size == 4 ? 0x0000000100000001U : 1;
    return fl_block_of(first * repeater, last * repeater);
}

FL_INLINE fl_block copy_block(char *to, const char *from) {
    fl_block block = fl_block_at(from);
    memcpy(to, &block, sizeof block);
    return special_bytes(block);
}

/* Nearly all text needs no escapes, and is checked while it is copied. */
FL_INLINE bool copy_if_plain(char *to, fl_str text) {
    if (text.len < sizeof(fl_block)) {
        return text.len >= 2 &&
               !fl_block_any(special_bytes(text.len >= 8   ? copy_short(to, text, 8)
                                           : text.len >= 4 ? copy_short(to, text, 4)
                                                           : copy_short(to, text, 2)));
    }
    size_t last = text.len - sizeof(fl_block);
    fl_block special = copy_block(to + last, text.ptr + last);
    for (size_t at = 0; at < last; at += sizeof(fl_block)) {
        special |= copy_block(to + at, text.ptr + at);
    }
    return !fl_block_any(special);
}

__attribute__((noinline)) static void put_escaped(fl_buffer *out, fl_str text) {
    fl_put_char(out, '"');
    while (text.len) {
        size_t plain = plain_prefix(text);
        fl_put_str(out, fl_str_take(text, plain));
        text = fl_str_drop(text, plain);
        if (text.len) {
            text = fl_str_drop(text, put_special(out, text));
        }
    }
    fl_put_char(out, '"');
}

/* False, with nothing written, when the text needs escapes or the buffer has to grow. */
FL_INLINE bool put_plain(fl_buffer *out, fl_str text, bool has_comma) {
    size_t start = out->len;
    if (FL_UNLIKELY(text.len + 3 >= out->capacity - start)) {
        return false;
    }
    char *at = out->data + start;
    if (!copy_if_plain(at + 1, text)) {
        return false;
    }
    at[0] = at[text.len + 1] = '"';
    at[text.len + 2] = ',';
    out->len = start + text.len + 2 + has_comma;
    return true;
}

void fl_put_json_string(fl_buffer *out, fl_str text) {
    if (!put_plain(out, text, false)) {
        put_escaped(out, text);
    }
}

void fl_put_json_item(fl_buffer *out, fl_str text) {
    if (!put_plain(out, text, true)) {
        put_escaped(out, text);
        fl_put_char(out, ',');
    }
}
