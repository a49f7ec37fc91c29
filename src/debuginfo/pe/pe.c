#include "debuginfo/pe/pe.h"

#include "base/cursor.h"
#include "debuginfo/pe/symbols.h"
#include "index/format.h"

enum { DEBUG_ENTRY_SIZE = 28, CODEVIEW = 2 };

static bool has_magic(fl_bytes start) {
    fl_str text = fl_bytes_as_str(start);
    /* The DOS header has zeros early on, which text that starts with these letters does not. */
    return fl_str_starts(text, "MZ") && fl_str_find_char(fl_str_take(text, 32), 0) != FL_NOT_FOUND;
}

/* An image goes by the id of its PDB, which a CodeView record gives. */
static void read_id(fl_object *object, fl_bytes debug_directory) {
    fl_cursor entries = fl_cursor_of(debug_directory);
    while (fl_cursor_left(&entries) && !fl_uuid_is_set(object->id)) {
        fl_cursor entry = fl_read_cursor(&entries, DEBUG_ENTRY_SIZE);
        fl_skip(&entry, 12); /* flags, the time and a version */
        uint32_t type = fl_read_u32(&entry);
        fl_skip(&entry, 8); /* the record's size, and its place when loaded */
        fl_cursor record = fl_cursor_at(object->contents, fl_read_u32(&entry), false);
        if (type == CODEVIEW && fl_str_is(fl_read_padded_string(&record, 4), "RSDS")) {
            object->id = fl_uuid_from_build_id(fl_read_bytes(&record, sizeof(fl_uuid)), false);
            object->age = fl_read_u32(&record);
        }
    }
}

static bool identify(fl_object *object, fl_error *error) {
    fl_pe_headers headers;
    if (!fl_pe_headers_read(&headers, object->contents, error) ||
        !fl_pe_read_sections(object, &headers, error)) {
        return false;
    }
    object->arch = fl_arch_from_coff(headers.machine);
    object->is_64_bit = headers.is_64_bit;
    object->link_address = headers.image_base;
    read_id(object, fl_pe_directory_bytes(object, headers.directories[FL_PE_DEBUG]));
    object->features =
        (headers.symbols.len || headers.directories[FL_PE_EXPORTS].size ? FL_HAS_SYMBOLS : 0) |
        (fl_pe_function_table(object, &headers, &(size_t){0}).len ? FL_HAS_UNWIND_INFO : 0);
    return true;
}

/* It has no units of its own: lines, if any, are in DWARF sections. */
static bool open_pe(const fl_object *object, fl_outline *outline, fl_error *error) {
    fl_pe_headers headers;
    return fl_pe_headers_read(&headers, object->contents, error) &&
           (fl_pe_read_symbols(&outline->symbols, object, &headers) || fl_fail_memory(error));
}

const fl_debug_format fl_pe_format = {
    .format = FL_OBJECT_PE, .has_magic = has_magic, .identify = identify, .open = open_pe};
