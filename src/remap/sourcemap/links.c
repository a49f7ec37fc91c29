#include "remap/sourcemap/links.h"

#include "remap/sourcemap/vlq.h"

/* The value in a line such as `//# key=value`, which may follow code. */
static fl_str comment_value(fl_str line, const char *key) {
    for (size_t at; (at = fl_str_find(line, key)) != FL_NOT_FOUND;) {
        fl_str before = fl_str_take(line, at);
        line = fl_str_drop(line, at + strlen(key));
        if (fl_str_ends(before, "//# ") || fl_str_ends(before, "//@ ")) {
            fl_str value = fl_str_next_word(&line);
            /* One that more follows, or that has a quote, is part of a string. */
            if (!fl_str_trim_start(line).len && fl_str_find_char(value, '"') == FL_NOT_FOUND &&
                fl_str_find_char(value, '\'') == FL_NOT_FOUND &&
                fl_str_find_char(value, '`') == FL_NOT_FOUND) {
                return value;
            }
        }
    }
    return FL_NO_STR;
}

/* A bundle may keep the comments of the files in it. Its own is the last. */
static fl_str last_comment_value(fl_str script, const char *key) {
    while (script.len) {
        size_t line_end = fl_str_find_last_char(script, '\n');
        bool is_first = line_end == FL_NOT_FOUND;
        fl_str value = comment_value(fl_str_drop(script, is_first ? 0 : line_end + 1), key);
        if (value.len) {
            return value;
        }
        script.len = is_first ? 0 : line_end;
    }
    return FL_NO_STR;
}

fl_uuid fl_script_debug_id(fl_str script) {
    fl_str text = last_comment_value(script, "debugId=");
    fl_uuid id;
    return fl_uuid_eat(&text, &id) ? id : (fl_uuid){{0}};
}

fl_str fl_script_map_url(fl_str script) {
    return last_comment_value(script, "sourceMappingURL=");
}

static void put_base64_decoded(fl_buffer *out, fl_str text) {
    uint32_t bits = 0;
    unsigned count = 0;
    for (size_t i = 0; i < text.len && fl_base64_digit((uint8_t)text.ptr[i]) >= 0; i++) {
        bits = bits << 6 | (uint32_t)fl_base64_digit((uint8_t)text.ptr[i]);
        count += 6;
        if (count >= 8) {
            count -= 8;
            fl_put_char(out, (char)(bits >> count));
        }
    }
}

static void put_percent_decoded(fl_buffer *out, fl_str text) {
    while (text.len) {
        uint8_t byte = (uint8_t)text.ptr[0];
        bool is_escape = byte == '%' && fl_decode_hex(fl_str_drop(text, 1), &byte, 1).len;
        fl_put_char(out, (char)byte);
        text = fl_str_drop(text, is_escape ? 3 : 1);
    }
}

bool fl_put_inline_sourcemap(fl_buffer *out, fl_str url) {
    if (!fl_str_eat(&url, "data:")) {
        return false;
    }
    if (fl_str_iends(fl_str_next_part(&url, ','), ";base64")) {
        put_base64_decoded(out, url);
    } else {
        put_percent_decoded(out, url);
    }
    return true;
}
