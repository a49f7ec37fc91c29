#include "debuginfo/pe/headers.h"

#include "base/cursor.h"

enum { PE_OFFSET_AT = 0x3c, MAGIC_32 = 0x10b, MAGIC_64 = 0x20b };
enum { SECTION_SIZE = 40, MAX_SECTIONS = 256, MAX_SECTION_NAME = 256 };
enum { HOLDS_CODE = 0x20, IS_EXECUTABLE = 0x20000000 };

fl_arch fl_arch_from_coff(uint16_t machine) {
    switch (machine) {
    case 0x14c:
        return FL_ARCH_X86;
    case 0x8664:
        return FL_ARCH_X86_64;
    case 0x1c0:
    case 0x1c2:
    case 0x1c4:
        return FL_ARCH_ARM;
    case 0xaa64:
        return FL_ARCH_ARM64;
    default:
        return FL_ARCH_UNKNOWN;
    }
}

static bool read_optional_header(fl_pe_headers *headers, fl_cursor cursor) {
    uint16_t magic = fl_read_u16(&cursor);
    bool wide = headers->is_64_bit = magic == MAGIC_64;
    fl_skip(&cursor, wide ? 22 : 26); /* sizes, and the entry point */
    headers->image_base = fl_read_word(&cursor, wide);
    fl_skip(&cursor, 24); /* alignments and versions */
    headers->image_size = fl_read_u32(&cursor);
    fl_skip(&cursor, wide ? 48 : 32); /* the subsystem, the stack and the heap */
    uint32_t count = fl_read_u32(&cursor);
    for (size_t i = 0; i < fl_min(count, FL_PE_DIRECTORY_COUNT); i++) {
        headers->directories[i].offset = fl_read_u32(&cursor);
        headers->directories[i].size = fl_read_u32(&cursor);
    }
    return !cursor.failed && (wide || magic == MAGIC_32);
}

bool fl_pe_headers_read(fl_pe_headers *headers, fl_bytes file, fl_error *error) {
    *headers = (fl_pe_headers){0};
    fl_cursor cursor = fl_cursor_at(file, PE_OFFSET_AT, false);
    cursor = fl_cursor_at(file, fl_read_u32(&cursor), false);
    if (!fl_str_is(fl_read_padded_string(&cursor, 4), "PE")) {
        return fl_fail(error, cursor.failed
                                  ? "truncated: it ends before its PE header"
                                  : "starts like a Windows program, but has no PE header");
    }
    headers->machine = fl_read_u16(&cursor);
    headers->section_count = fl_read_u16(&cursor);
    fl_skip(&cursor, 4); /* the time */
    uint32_t symbols_at = fl_read_u32(&cursor);
    fl_cursor table = fl_cursor_at(file, symbols_at ? symbols_at : file.len, false);
    headers->symbols = fl_read_bytes(&table, (uint64_t)fl_read_u32(&cursor) * FL_COFF_SYMBOL_SIZE);
    headers->strings = fl_read_bytes(&table, fl_cursor_left(&table));
    uint16_t optional_size = fl_read_u16(&cursor);
    fl_skip(&cursor, 2); /* flags */
    fl_cursor optional = fl_read_cursor(&cursor, optional_size);
    if (headers->section_count > MAX_SECTIONS) {
        return fl_fail(error, "has more than %d sections", MAX_SECTIONS);
    }
    headers->section_table = fl_read_bytes(&cursor, (size_t)headers->section_count * SECTION_SIZE);
    if (cursor.failed) {
        return fl_fail(error, "truncated: it ends inside its PE header");
    }
    return read_optional_header(headers, optional) || fl_fail(error, "its PE header is damaged");
}

/* A name of over eight bytes is "/" and its place among the strings, or else cut short. */
static fl_str section_name(const fl_pe_headers *headers, fl_str field) {
    fl_str rest = field;
    uint64_t at = 0;
    if (fl_str_eat(&rest, "/") && fl_str_eat_decimal(&rest, &at)) {
        fl_cursor name = fl_cursor_at(headers->strings, at, false);
        return fl_read_padded_string(&name, fl_min(fl_cursor_left(&name), MAX_SECTION_NAME));
    }
    return fl_str_is(field, ".eh_fram") ? FL_STR(".eh_frame") : field;
}

static fl_section read_section(fl_object *object, const fl_pe_headers *headers, fl_cursor cursor) {
    fl_section section = {.name = section_name(headers, fl_read_padded_string(&cursor, 8)),
                          .segment_name = FL_NO_STR};
    uint32_t loaded_size = fl_read_u32(&cursor);
    section.address = headers->image_base + fl_read_u32(&cursor);
    uint32_t padded_size = fl_read_u32(&cursor);
    section.size = loaded_size ? loaded_size : padded_size;
    section.data = fl_object_extent(object, object->contents, fl_read_u32(&cursor),
                                    fl_min(section.size, padded_size));
    fl_skip(&cursor, 12); /* relocations and line numbers */
    section.is_code = fl_read_u32(&cursor) & (HOLDS_CODE | IS_EXECUTABLE);
    return section;
}

bool fl_pe_read_sections(fl_object *object, const fl_pe_headers *headers, fl_error *error) {
    fl_cursor table = fl_cursor_of(headers->section_table);
    bool ok = fl_vec_push(&object->segments, (fl_segment){FL_NO_STR, headers->image_base,
                                                          .size = headers->image_size});
    while (ok && fl_cursor_left(&table)) {
        ok = fl_vec_push(&object->sections,
                         read_section(object, headers, fl_read_cursor(&table, SECTION_SIZE)));
    }
    return ok || fl_fail_memory(error);
}

fl_bytes fl_pe_bytes_at(const fl_object *object, uint64_t offset) {
    for (size_t i = 0; i < object->sections.count; i++) {
        const fl_section *section = &object->sections.items[i];
        uint64_t at = object->link_address + offset - section->address;
        if (at < section->data.len) {
            return (fl_bytes){section->data.ptr + at, section->data.len - at};
        }
    }
    return (fl_bytes){0};
}

fl_bytes fl_pe_directory_bytes(const fl_object *object, fl_pe_directory directory) {
    fl_bytes rest = fl_pe_bytes_at(object, directory.offset);
    return (fl_bytes){rest.ptr, fl_min(rest.len, directory.size)};
}

fl_bytes fl_pe_function_table(const fl_object *object, const fl_pe_headers *headers,
                              size_t *entry_size) {
    fl_bytes table = fl_pe_directory_bytes(object, headers->directories[FL_PE_FUNCTIONS]);
    *entry_size = object->arch == FL_ARCH_X86_64 ? 12 : 8;
    bool is_known = object->arch == FL_ARCH_X86_64 || object->arch == FL_ARCH_ARM64;
    return (fl_bytes){table.ptr, is_known ? table.len - table.len % *entry_size : 0};
}
