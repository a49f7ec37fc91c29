#include "debuginfo/breakpad/header.h"

#include "debuginfo/breakpad/fields.h"
#include "index/format.h"
#include "io/text.h"

enum { MAGIC_SIZE = 32, HEAD_SIZE = 4096, TAIL_SIZE = 1 << 16, MAX_BUILD_ID_SIZE = 64 };

static fl_str without_preamble(fl_str text) {
    fl_str_eat(&text, "\xef\xbb\xbf");
    return fl_str_trim_start(text);
}

bool fl_breakpad_has_magic(fl_bytes start) {
    fl_str text = fl_str_take(fl_bytes_as_str(start), MAGIC_SIZE);
    char narrow[MAGIC_SIZE];
    if (fl_text_is_wide(text)) {
        size_t length = 0;
        for (size_t i = 0; i < text.len; i++) {
            narrow[length] = text.ptr[i];
            length += (signed char)text.ptr[i] > 0;
        }
        text = (fl_str){narrow, length};
    }
    text = without_preamble(text);
    return fl_field_keyword(&text, "MODULE");
}

bool fl_breakpad_text(fl_bytes file, fl_buffer *storage, fl_str *text, fl_error *error) {
    *text = fl_bytes_as_str(file);
    bool lacks_line_feeds = fl_str_find_char(fl_str_take(*text, HEAD_SIZE), '\n') == FL_NOT_FOUND;
    if ((fl_text_is_wide(*text) || lacks_line_feeds) &&
        !fl_text_clean(*text, storage, text, error)) {
        return false;
    }
    *text = without_preamble(*text);
    return true;
}

static bool read_module(fl_str line, fl_object *object, fl_str *system, fl_error *error) {
    fl_str_next_word(&line);
    *system = fl_str_next_word(&line);
    fl_str arch = fl_str_next_word(&line);
    fl_str id = fl_str_next_word(&line);
    uint64_t age = 0;
    if (!fl_uuid_eat(&id, &object->id) ||
        (id.len && (!fl_field_hex(&id, &age) || age > UINT32_MAX))) {
        return fl_fail(error, "its MODULE record has no Breakpad id after the system and the "
                              "processor");
    }
    object->age = (uint32_t)age;
    object->arch = fl_arch_from_name(arch);
    object->is_64_bit = fl_arch_traits_of(object->arch)->pointer_size == sizeof(uint64_t);
    return true;
}

static bool read_build_id(fl_str code_id, fl_object *object) {
    object->storage = malloc(MAX_BUILD_ID_SIZE);
    if (object->storage) {
        object->build_id = fl_decode_hex(code_id, object->storage, MAX_BUILD_ID_SIZE);
    }
    return object->storage != NULL;
}

/* Writers put FILE records first and STACK records last, so a large file is not read through. */
static unsigned features_of(fl_str body) {
    bool has_functions = fl_str_starts(body, "FILE") || fl_str_starts(body, "FUNC") ||
                         fl_str_find(body, "\nFUNC") != FL_NOT_FOUND;
    bool has_names = has_functions || fl_str_find(body, "PUBLIC") != FL_NOT_FOUND;
    fl_str tail = fl_str_drop(body, body.len - fl_min(body.len, TAIL_SIZE));
    bool has_stack = fl_str_starts(tail, "STACK") || fl_str_find(tail, "\nSTACK") != FL_NOT_FOUND;
    return (has_functions ? FL_HAS_DEBUG_INFO : 0) | (has_names ? FL_HAS_SYMBOLS : 0) |
           (has_stack ? FL_HAS_UNWIND_INFO : 0);
}

static bool read_header(fl_str text, fl_object *object, fl_error *error) {
    fl_str system;
    if (!read_module(fl_field_rest(&text), object, &system, error)) {
        return false;
    }
    fl_str code_id = FL_NO_STR;
    for (text = fl_str_trim_start(text); fl_field_keyword(&text, "INFO");
         text = fl_str_trim_start(text)) {
        fl_str line = fl_field_rest(&text);
        code_id = fl_field_keyword(&line, "CODE_ID") ? fl_str_next_word(&line) : code_id;
    }
    object->features = features_of(text);
    /* A Windows code id is a time and a size, by which no debug file is found. */
    return !code_id.len || fl_str_istarts(system, "windows") || read_build_id(code_id, object) ||
           fl_fail_memory(error);
}

bool fl_breakpad_identify(fl_object *object, fl_error *error) {
    fl_buffer storage = {0};
    fl_str text;
    bool ok = fl_breakpad_text(object->contents, &storage, &text, error) &&
              read_header(text, object, error);
    fl_buffer_free(&storage);
    return ok;
}

bool fl_breakpad_seems_spoilt(fl_bytes file) {
    fl_str head = fl_str_take(fl_bytes_as_str(file), HEAD_SIZE);
    size_t at = fl_str_ifind(head, "MODULE ");
    fl_str line = fl_str_drop(head, at);
    return read_module(fl_field_rest(&line), &(fl_object){0}, &(fl_str){0}, NULL);
}

size_t fl_breakpad_symbol_count(const fl_object *object) {
    fl_str text =
        object->features & FL_HAS_DEBUG_INFO ? FL_NO_STR : fl_bytes_as_str(object->contents);
    size_t count = 0;
    while (text.len) {
        count += fl_str_starts(fl_field_rest(&text), "PUBLIC");
    }
    return count;
}
