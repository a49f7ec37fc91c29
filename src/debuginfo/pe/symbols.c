#include "debuginfo/pe/symbols.h"

#include "base/cursor.h"
#include "object/object.h"

enum { CLASS_EXTERNAL = 2, CLASS_STATIC = 3, TYPE_FUNCTION = 0x20, SHORT_NAME_SIZE = 8 };
enum { X64_CHAINED = 0x20, ARM64_FORM_MASK = 3, ARM64_FRAGMENT = 2 };

typedef struct {
    fl_symbol_table *table;
    const fl_object *object;
    const fl_pe_headers *headers;
    fl_ranges code;
    bool failed;
} reader;

static uint32_t place_in_file(const reader *r, fl_bytes name) {
    return name.len ? (uint32_t)(name.ptr - r->object->contents.ptr) : 0;
}

static void add(reader *r, fl_symbol symbol) {
    uint64_t thumb_bit = r->object->arch == FL_ARCH_ARM;
    symbol.address &= ~thumb_bit;
    if (fl_ranges_find(&r->code, symbol.address)) {
        r->failed |= !fl_vec_push(&r->table->symbols, symbol);
    }
}

static void read_exports(reader *r) {
    const fl_object *object = r->object;
    fl_pe_directory directory = r->headers->directories[FL_PE_EXPORTS];
    fl_cursor header = fl_cursor_at(fl_pe_directory_bytes(object, directory), 24, false);
    uint32_t count = fl_read_u32(&header);
    fl_bytes targets = fl_pe_bytes_at(object, fl_read_u32(&header));
    fl_cursor names = fl_cursor_of(fl_pe_bytes_at(object, fl_read_u32(&header)));
    fl_cursor ordinals = fl_cursor_of(fl_pe_bytes_at(object, fl_read_u32(&header)));
    for (uint32_t i = 0; i < count && !names.failed && !ordinals.failed; i++) {
        fl_bytes name = fl_pe_bytes_at(object, fl_read_u32(&names));
        fl_cursor slot = fl_cursor_at(targets, fl_read_u16(&ordinals) * sizeof(uint32_t), false);
        uint32_t target = fl_read_u32(&slot);
        /* One that points into the directory is forwarded to another library. */
        if (target - directory.offset >= directory.size) {
            add(r, (fl_symbol){object->link_address + target, place_in_file(r, name),
                               .rank = FL_RANK_WEAK});
        }
    }
}

/* A name is in the field, where it may lack a NUL, or else among the strings. */
static bool name_symbol(reader *r, fl_symbol *symbol, fl_bytes field) {
    fl_cursor cursor = fl_cursor_of(field);
    bool is_short = fl_read_u32(&cursor);
    fl_cursor text = is_short ? fl_cursor_of(field)
                              : fl_cursor_at(r->headers->strings, fl_read_u32(&cursor), false);
    uint8_t first = fl_cursor_left(&text) ? *text.at : '.';
    if (first == '.' || first == '$') {
        return false; /* a section or a label */
    }
    fl_skip(&text, first == '_' && r->object->arch == FL_ARCH_X86);
    fl_bytes name = fl_read_bytes(&text, fl_cursor_left(&text));
    symbol->is_recovered = is_short;
    symbol->name_offset = place_in_file(r, name);
    if (is_short) {
        fl_buffer *names = &r->table->recovered_names;
        fl_put_char(names, FL_ORIGIN_SYMBOL_TABLE);
        symbol->name_offset = (uint32_t)names->len;
        fl_put_str(names, fl_bytes_string_at(name, 0));
        fl_put_char(names, '\0');
    }
    return true;
}

static void read_coff_symbols(reader *r) {
    fl_cursor cursor = fl_cursor_of(r->headers->symbols);
    while (fl_cursor_left(&cursor)) {
        fl_bytes name = fl_read_bytes(&cursor, SHORT_NAME_SIZE);
        uint32_t value = fl_read_u32(&cursor);
        size_t section = (size_t)fl_read_u16(&cursor) - 1;
        bool is_function = fl_read_u16(&cursor) == TYPE_FUNCTION;
        uint8_t storage = fl_read_u8(&cursor);
        fl_skip(&cursor, (size_t)fl_read_u8(&cursor) * FL_COFF_SYMBOL_SIZE); /* auxiliary records */
        fl_symbol symbol = {.rank = !is_function                ? FL_RANK_LABEL
                                    : storage == CLASS_EXTERNAL ? FL_RANK_GLOBAL
                                                                : FL_RANK_LOCAL};
        if (section < r->object->sections.count &&
            (storage == CLASS_EXTERNAL || storage == CLASS_STATIC) &&
            name_symbol(r, &symbol, name)) {
            symbol.address = r->object->sections.items[section].address + value;
            add(r, symbol);
        }
    }
}

static bool continues_another(const fl_object *object, uint32_t unwind_data) {
    if (object->arch == FL_ARCH_ARM64) {
        return (unwind_data & ARM64_FORM_MASK) == ARM64_FRAGMENT;
    }
    fl_cursor info = fl_cursor_of(fl_pe_bytes_at(object, unwind_data));
    return (unwind_data & 1) || (fl_read_u8(&info) & X64_CHAINED);
}

/* These end the symbol before them, so that a private function does not get an export's name. */
static void read_function_starts(reader *r) {
    size_t entry_size = 0;
    fl_cursor cursor = fl_cursor_of(fl_pe_function_table(r->object, r->headers, &entry_size));
    while (fl_cursor_left(&cursor)) {
        uint32_t start = fl_read_u32(&cursor);
        fl_skip(&cursor, entry_size - 2 * sizeof(uint32_t));
        if (!continues_another(r->object, fl_read_u32(&cursor))) {
            add(r, (fl_symbol){.address = r->object->link_address + start});
        }
    }
}

bool fl_pe_read_symbols(fl_symbol_table *table, const fl_object *object,
                        const fl_pe_headers *headers) {
    *table = (fl_symbol_table){.names = object->contents};
    reader r = {.table = table, .object = object, .headers = headers};
    r.failed = !fl_object_code_sections(object, &r.code);
    read_coff_symbols(&r);
    read_exports(&r);
    read_function_starts(&r);
    fl_vec_free(&r.code);
    return !r.failed && !table->recovered_names.failed && fl_vec_sort(&table->symbols);
}
