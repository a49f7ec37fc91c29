#include "reload/binaries/elf_tables.h"

#include "base/cursor.h"

bool fl_elf_tables_read(fl_elf_tables *tables, fl_bytes file, fl_error *error) {
    *tables = (fl_elf_tables){.bytes = file};
    fl_elf_header *header = &tables->header;
    fl_cursor cursor = fl_cursor_of(file);
    fl_read_into(&cursor, header, sizeof *header);
    if (memcmp(header->identity, "\177ELF\2\1", 6) != 0 ||
        (header->machine != EM_X86_64 && header->machine != EM_AARCH64)) {
        return fl_fail(error, "not an ELF file for x86_64 or arm64");
    }
    if (header->sections_offset &&
        (!header->section_count || header->section_count >= SHN_LORESERVE - 1)) {
        return fl_fail(error, "more than %d sections", SHN_LORESERVE - 2);
    }
    cursor = fl_cursor_at(file, header->sections_offset, false);
    for (size_t i = 0; i < header->section_count; i++) {
        fl_elf_section section = {0};
        fl_read_into(&cursor, &section, sizeof section);
        if (!fl_vec_push(&tables->sections, section)) {
            return fl_fail_memory(error);
        }
    }
    return !cursor.failed || fl_fail(error, "the section table is cut short");
}

fl_bytes fl_elf_section_bytes(const fl_elf_tables *tables, size_t section) {
    fl_bytes bytes = {0};
    if (section < tables->sections.count && tables->sections.items[section].type != SHT_NOBITS) {
        const fl_elf_section *header = &tables->sections.items[section];
        fl_bytes_slice(tables->bytes, header->offset, header->size, &bytes);
    }
    return bytes;
}

fl_str fl_elf_section_name(const fl_elf_tables *tables, size_t section) {
    fl_bytes names = fl_elf_section_bytes(tables, tables->header.section_names);
    return section < tables->sections.count
               ? fl_bytes_string_at(names, tables->sections.items[section].name)
               : FL_NO_STR;
}

size_t fl_elf_find_section(const fl_elf_tables *tables, uint32_t type) {
    for (size_t i = 1; i < tables->sections.count; i++) {
        if (tables->sections.items[i].type == type) {
            return i;
        }
    }
    return 0;
}

bool fl_elf_is_definition(const fl_elf_tables *tables, const fl_elf_symbol *symbol) {
    return symbol->section && symbol->section < tables->sections.count &&
           (tables->sections.items[symbol->section].flags & SHF_ALLOC) && symbol->name &&
           symbol->type != STT_SECTION &&
           (symbol->type != STT_NOTYPE || symbol->binding != STB_LOCAL);
}

fl_app_kind fl_elf_kind_of(const fl_elf_tables *tables, const fl_elf_symbol *definition) {
    uint64_t flags = tables->sections.items[definition->section].flags;
    if (flags & SHF_TLS) {
        return FL_APP_THREAD_LOCAL;
    }
    if ((flags & SHF_EXECINSTR) && definition->type != STT_OBJECT) {
        return FL_APP_FUNCTION;
    }
    return (flags & SHF_WRITE) &&
                   !fl_str_starts(fl_elf_section_name(tables, definition->section), ".data.rel.ro")
               ? FL_APP_VARIABLE
               : FL_APP_CONSTANT;
}

bool fl_elf_is_linked_against(fl_bytes image, fl_str library) {
    enum { DT_NEEDED = 1 };
    fl_elf_tables tables = {0};
    size_t table =
        fl_elf_tables_read(&tables, image, NULL) ? fl_elf_find_section(&tables, SHT_DYNAMIC) : 0;
    bool is_named = false;
    fl_cursor cursor = fl_cursor_of(fl_elf_section_bytes(&tables, table));
    while (table && !is_named && fl_cursor_left(&cursor)) {
        fl_bytes names = fl_elf_section_bytes(&tables, tables.sections.items[table].link);
        uint64_t tag = fl_read_u64(&cursor);
        uint64_t value = fl_read_u64(&cursor);
        is_named = tag == DT_NEEDED && fl_str_eq(fl_bytes_string_at(names, value), library);
    }
    fl_vec_free(&tables.sections);
    return is_named;
}
