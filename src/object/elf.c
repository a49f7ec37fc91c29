#include "object/elf.h"

#include "base/cursor.h"

enum { ELFCLASS32 = 1, ELFCLASS64 = 2, ELFDATA2LSB = 1, ELFDATA2MSB = 2, ET_REL = 1 };
enum { PT_LOAD = 1, PT_NOTE = 4, PF_X = 1, NT_GNU_BUILD_ID = 3, PAGE_MASK = 0xfff };
enum { SHT_SYMTAB = 2, SHT_NOTE = 7, SHT_NOBITS = 8, SHT_DYNSYM = 11, SHN_XINDEX = 0xffff };
enum { SHF_ALLOC = 2, SHF_EXECINSTR = 4, SHF_COMPRESSED = 0x800 };
enum { ELFCOMPRESS_ZLIB = 1, ELFCOMPRESS_ZSTD = 2 };
enum { STT_NOTYPE = 0, STT_FUNC = 2, STT_GNU_IFUNC = 10, STB_LOCAL = 0, STB_WEAK = 2 };
/* Names are only compared with short ones, and any number of sections may share a long one. */
enum { MAX_SECTION_NAME = 64 };

typedef struct {
    uint64_t offset, count;
    uint16_t entry_size;
} header_table;

typedef struct {
    fl_bytes file;
    fl_object *object;
    header_table programs, sections;
    uint64_t notes_left; /* in bytes: any number of headers may point to the same notes */
} parser;

typedef struct {
    uint32_t name, type, link;
    uint64_t flags, address, offset, size;
} section_header;

bool fl_elf_is(fl_bytes file) {
    return fl_str_starts(fl_bytes_as_str(file), "\177ELF");
}

static fl_cursor table_entry(const parser *p, const header_table *table, uint64_t index) {
    fl_cursor cursor = fl_cursor_at(p->file, table->offset, p->object->big_endian);
    fl_skip(&cursor, index * table->entry_size);
    return fl_read_cursor(&cursor, table->entry_size);
}

static section_header read_section_header(const parser *p, uint64_t index) {
    bool wide = p->object->is_64_bit;
    fl_cursor cursor = table_entry(p, &p->sections, index);
    section_header header = {.name = fl_read_u32(&cursor)};
    header.type = fl_read_u32(&cursor);
    header.flags = fl_read_word(&cursor, wide);
    header.address = fl_read_word(&cursor, wide);
    header.offset = fl_read_word(&cursor, wide);
    header.size = fl_read_word(&cursor, wide);
    header.link = fl_read_u32(&cursor);
    return header;
}

static fl_bytes section_contents(const parser *p, section_header header) {
    bool absent = header.type == SHT_NOBITS || header.type == 0;
    return fl_object_extent(p->object, p->file, header.offset, absent ? 0 : header.size);
}

static void find_build_id(parser *p, fl_bytes notes) {
    fl_object *object = p->object;
    notes.len = fl_min(notes.len, p->notes_left);
    p->notes_left -= notes.len;
    fl_cursor cursor = fl_cursor_at(notes, 0, object->big_endian);
    while (!object->build_id.len && fl_cursor_left(&cursor)) {
        uint64_t name_size = fl_read_u32(&cursor);
        uint64_t size = fl_read_u32(&cursor);
        uint32_t type = fl_read_u32(&cursor);
        fl_str name = fl_read_padded_string(&cursor, (name_size + 3) & ~(uint64_t)3);
        fl_bytes contents = fl_read_bytes(&cursor, size);
        if (type == NT_GNU_BUILD_ID && fl_str_is(name, "GNU")) {
            object->build_id = contents;
        }
        fl_skip(&cursor, -size & 3);
    }
}

static bool read_segment(parser *p, uint64_t index) {
    fl_object *object = p->object;
    bool wide = object->is_64_bit;
    fl_cursor cursor = table_entry(p, &p->programs, index);
    uint32_t type = fl_read_u32(&cursor);
    uint32_t flags = wide ? fl_read_u32(&cursor) : 0;
    uint64_t offset = fl_read_word(&cursor, wide);
    fl_segment segment = {.address = fl_read_word(&cursor, wide)};
    fl_read_word(&cursor, wide);
    uint64_t file_size = fl_read_word(&cursor, wide);
    segment.size = fl_read_word(&cursor, wide);
    segment.is_executable = (wide ? flags : fl_read_u32(&cursor)) & PF_X;
    fl_bytes_slice(p->file, offset, file_size, &segment.data);
    if (type == PT_NOTE) {
        find_build_id(p, segment.data);
    }
    if (type == PT_LOAD && object->segments.count == 0) {
        object->link_address = segment.address & ~(uint64_t)PAGE_MASK;
    }
    return type != PT_LOAD || fl_vec_push(&object->segments, segment);
}

static void read_compression_header(const fl_object *object, uint64_t flags, fl_section *section) {
    fl_cursor cursor = fl_cursor_at(section->data, 0, object->big_endian);
    if (flags & SHF_COMPRESSED) {
        uint32_t type = fl_read_u32(&cursor);
        fl_skip(&cursor, object->is_64_bit ? 4 : 0);
        section->size = fl_read_word(&cursor, object->is_64_bit);
        fl_read_word(&cursor, object->is_64_bit);
        section->compression = type == ELFCOMPRESS_ZSTD ? FL_ZSTD : FL_UNKNOWN_COMPRESSION;
        section->compression = type == ELFCOMPRESS_ZLIB ? FL_ZLIB : section->compression;
    } else if (fl_str_starts(section->name, ".zdebug") &&
               fl_str_starts(fl_bytes_as_str(section->data), "ZLIB")) {
        cursor.big_endian = true;
        fl_skip(&cursor, 4);
        section->size = fl_read_u64(&cursor);
        section->compression = FL_ZLIB;
    }
    section->data = fl_read_bytes(&cursor, fl_cursor_left(&cursor));
}

static fl_str start_of_string(fl_bytes table, uint64_t offset, size_t size) {
    table.len = fl_min(table.len, offset + size);
    return fl_bytes_string_at(table, offset);
}

static bool read_sections(parser *p, uint64_t names_index) {
    fl_object *object = p->object;
    fl_bytes names = section_contents(p, read_section_header(p, names_index));
    bool has_full_symbols = false;
    for (uint64_t i = 0; i < p->sections.count; i++) {
        section_header header = read_section_header(p, i);
        fl_section section = {.name = start_of_string(names, header.name, MAX_SECTION_NAME),
                              .address = header.address,
                              .size = header.size,
                              .data = section_contents(p, header),
                              .is_code =
                                  (header.flags & SHF_ALLOC) && (header.flags & SHF_EXECINSTR)};
        if (header.type == SHT_NOTE) {
            find_build_id(p, section.data);
        } else if (header.type == SHT_SYMTAB || (header.type == SHT_DYNSYM && !has_full_symbols)) {
            has_full_symbols = header.type == SHT_SYMTAB;
            object->symbol_entries = section.data;
            object->symbol_names = section_contents(p, read_section_header(p, header.link));
        }
        read_compression_header(object, header.flags, &section);
        if (!fl_vec_push(&object->sections, section)) {
            return false;
        }
    }
    return true;
}

static fl_cursor section_cursor(const fl_object *object, const char *name) {
    const fl_section *section = fl_object_section(object, name);
    return fl_cursor_at(section ? section->data : (fl_bytes){0}, 0, object->big_endian);
}

/* DWARF 5's .debug_sup holds one checksum in a supplement and in the files that use it. */
static fl_bytes standard_supplement_id(const fl_object *object, bool in_supplement, fl_str *path) {
    fl_cursor cursor = section_cursor(object, ".debug_sup");
    fl_read_u16(&cursor);
    bool is_supplement = fl_read_u8(&cursor);
    *path = fl_read_cstring(&cursor);
    return is_supplement == in_supplement ? fl_read_bytes(&cursor, fl_read_uleb(&cursor))
                                          : (fl_bytes){0};
}

/* With no build id, Breakpad and Sentry fold the first page of code into one. */
static fl_uuid derive_id(const fl_object *object) {
    const fl_section *text = fl_object_section(object, ".text");
    if (object->build_id.len || !text) {
        return fl_uuid_from_build_id(object->build_id, object->big_endian);
    }
    uint8_t folded[16] = {0};
    for (size_t i = 0; i < fl_min(text->data.len, 4096); i++) {
        folded[i % sizeof folded] ^= text->data.ptr[i];
    }
    return fl_uuid_from_build_id((fl_bytes){folded, sizeof folded}, object->big_endian);
}

static bool has_code(const fl_object *object) {
    for (size_t i = 0; i < object->sections.count; i++) {
        if (object->sections.items[i].is_code) {
            return true;
        }
    }
    return false;
}

/* Empties a table that the file does not hold in full. */
static void check_table(const parser *p, header_table *table) {
    uint64_t size = fl_min(table->count, UINT32_MAX) * table->entry_size;
    if (!fl_object_extent(p->object, p->file, table->offset, size).len || table->entry_size < 32 ||
        table->count > UINT32_MAX) {
        table->count = 0;
    }
}

bool fl_elf_parse(fl_bytes file, fl_object *object, fl_error *error) {
    fl_cursor cursor = fl_cursor_at(file, 4, false);
    uint8_t class = fl_read_u8(&cursor);
    uint8_t encoding = fl_read_u8(&cursor);
    bool wide = class == ELFCLASS64;
    object->format = FL_OBJECT_ELF;
    object->is_64_bit = wide;
    object->big_endian = cursor.big_endian = encoding == ELFDATA2MSB;
    fl_skip(&cursor, 10);
    uint16_t file_type = fl_read_u16(&cursor);
    object->arch = fl_arch_from_elf(fl_read_u16(&cursor));
    fl_skip(&cursor, wide ? 12 : 8);
    /* A note lies in both a segment and a section. */
    parser p = {.file = file, .object = object, .notes_left = 2 * file.len};
    p.programs.offset = fl_read_word(&cursor, wide);
    p.sections.offset = fl_read_word(&cursor, wide);
    fl_skip(&cursor, 6);
    p.programs.entry_size = fl_read_u16(&cursor);
    p.programs.count = fl_read_u16(&cursor);
    p.sections.entry_size = fl_read_u16(&cursor);
    p.sections.count = fl_read_u16(&cursor);
    uint64_t names_index = fl_read_u16(&cursor);
    if (cursor.failed) {
        return fl_fail(error, "truncated: the file ends inside its ELF header");
    }
    if ((!wide && class != ELFCLASS32) || (!object->big_endian && encoding != ELFDATA2LSB)) {
        return fl_fail(error, "damaged: unknown ELF class or byte order");
    }
    /* Numbers too large for the header stand in section 0. */
    if (p.sections.offset && p.sections.count == 0) {
        p.sections.count = read_section_header(&p, 0).size;
    }
    names_index = names_index == SHN_XINDEX ? read_section_header(&p, 0).link : names_index;
    check_table(&p, &p.programs);
    check_table(&p, &p.sections);
    for (uint64_t i = 0; i < p.programs.count; i++) {
        if (!read_segment(&p, i)) {
            return fl_fail_memory(error);
        }
    }
    if (p.sections.count && !read_sections(&p, names_index)) {
        return fl_fail_memory(error);
    }
    /* dwz gives its supplements the type of an object file, but they hold no code to relocate. */
    object->is_relocatable = file_type == ET_REL && has_code(object);
    if (!object->build_id.len) {
        fl_str unused_path;
        object->build_id = standard_supplement_id(object, true, &unused_path);
    }
    object->id = derive_id(object);
    return true;
}

/* Untyped symbols are assembly labels, except ARM's marks for code and data ($x, $d). */
static bool names_code(const fl_object *object, unsigned type, uint32_t name_offset) {
    if (name_offset == 0 || name_offset >= object->symbol_names.len) {
        return false;
    }
    if (type == STT_NOTYPE) {
        fl_str name = start_of_string(object->symbol_names, name_offset, strlen("$x."));
        bool is_mark = fl_str_starts(name, "$") && (name.len <= 2 || name.ptr[2] == '.');
        return !is_mark && !fl_str_starts(name, ".L");
    }
    return type == STT_FUNC || type == STT_GNU_IFUNC;
}

static unsigned symbol_rank(unsigned type, unsigned binding) {
    if (type == STT_NOTYPE) {
        return FL_RANK_LABEL;
    }
    if (binding == STB_LOCAL) {
        return FL_RANK_LOCAL;
    }
    return binding == STB_WEAK ? FL_RANK_WEAK : FL_RANK_GLOBAL;
}

bool fl_elf_code_symbols(const fl_object *object, fl_symbol_list *symbols) {
    bool wide = object->is_64_bit;
    size_t count = object->symbol_entries.len / (wide ? 24 : 16);
    if (!fl_vec_reserve(symbols, count)) {
        return false;
    }
    uint64_t thumb_bit = object->arch == FL_ARCH_ARM;
    fl_cursor cursor = fl_cursor_at(object->symbol_entries, 0, object->big_endian);
    for (size_t i = 0; i < count; i++) {
        uint32_t name_offset = fl_read_u32(&cursor);
        uint64_t address = wide ? 0 : fl_read_u32(&cursor);
        uint64_t size = wide ? 0 : fl_read_u32(&cursor);
        unsigned info = fl_read_u8(&cursor);
        fl_skip(&cursor, 1);
        uint16_t section_index = fl_read_u16(&cursor);
        address = (wide ? fl_read_u64(&cursor) : address) & ~thumb_bit;
        size = wide ? fl_read_u64(&cursor) : size;
        if (fl_object_is_code_in(object, section_index, address) &&
            names_code(object, info & 15, name_offset)) {
            symbols->items[symbols->count++] =
                (fl_symbol){.address = address,
                            .name_offset = name_offset,
                            .size = fl_min(size, FL_MAX_SYMBOL_SIZE),
                            .rank = symbol_rank(info & 15, info >> 4)};
        }
    }
    return true;
}

bool fl_elf_debug_link(const fl_object *object, fl_str *name, uint32_t *checksum) {
    fl_cursor cursor = section_cursor(object, ".gnu_debuglink");
    *name = fl_read_cstring(&cursor);
    fl_skip(&cursor, -(name->len + 1) & 3);
    *checksum = fl_read_u32(&cursor);
    return !cursor.failed && name->len;
}

bool fl_elf_supplement_link(const fl_object *object, fl_str *path, fl_bytes *build_id) {
    fl_cursor cursor = section_cursor(object, ".gnu_debugaltlink");
    *path = fl_read_cstring(&cursor);
    *build_id = fl_read_bytes(&cursor, fl_cursor_left(&cursor));
    if (cursor.failed) {
        *build_id = standard_supplement_id(object, false, path);
    }
    return build_id->len;
}
