#include "object/macho.h"

#include "base/cursor.h"

#define MH_MAGIC 0xfeedfaceU
#define MH_MAGIC_64 0xfeedfacfU
#define FAT_MAGIC 0xcafebabeU
#define FAT_MAGIC_64 0xcafebabfU
#define MH_DYLIB_IN_CACHE 0x80000000U
#define LC_DYLD_INFO_ONLY 0x80000022U
#define LC_DYLD_EXPORTS_TRIE 0x80000033U
#define LC_DYLD_CHAINED_FIXUPS 0x80000034U
#define S_ATTR_INSTRUCTIONS 0x80000400U

enum { MH_OBJECT = 1, MH_DSYM = 10 };
enum {
    LC_SEGMENT = 1,
    LC_SYMTAB = 2,
    LC_DYSYMTAB = 0xb,
    LC_SEGMENT_64 = 0x19,
    LC_UUID = 0x1b,
    LC_ENCRYPTION_INFO = 0x21,
    LC_DYLD_INFO = 0x22,
    LC_FUNCTION_STARTS = 0x26,
    LC_ENCRYPTION_INFO_64 = 0x2c
};
enum { VM_PROT_READ = 1, VM_PROT_EXECUTE = 4 };
enum { NAME_SIZE = 16, SECTION_TYPE = 0xff, S_SYMBOL_STUBS = 8 };
enum { N_STAB = 0xe0, N_TYPE = 0x0e, N_SECT = 0x0e, N_EXT = 1, N_WEAK_DEF = 0x80 };

typedef struct {
    fl_bytes file;
    fl_object *object;
    bool is_dsym;
    /* Of a loaded image, `file` is only __LINKEDIT, which began at `file_start`. */
    bool is_loaded;
    uint64_t slide, file_start;
    uint64_t dwarf_end; /* the file offset after the last DWARF section seen */
} parser;

static bool is_thin_magic(uint32_t magic) {
    return magic == MH_MAGIC || magic == MH_MAGIC_64;
}

bool fl_macho_is_thin(fl_bytes file) {
    fl_cursor cursor = fl_cursor_of(file);
    uint32_t magic = fl_read_u32(&cursor);
    return is_thin_magic(magic) || is_thin_magic(__builtin_bswap32(magic));
}

bool fl_macho_is_fat(fl_bytes file) {
    fl_cursor cursor = fl_cursor_at(file, 0, true);
    uint32_t magic = fl_read_u32(&cursor);
    return (magic == FAT_MAGIC || magic == FAT_MAGIC_64) && fl_read_u32(&cursor) <= FL_MAX_SLICES;
}

bool fl_macho_fat_slices(fl_bytes file, fl_slices *slices, fl_error *error) {
    fl_cursor cursor = fl_cursor_at(file, 0, true);
    bool wide = fl_read_u32(&cursor) == FAT_MAGIC_64;
    size_t count = fl_min(fl_read_u32(&cursor), FL_MAX_SLICES);
    slices->count = 0;
    for (size_t i = 0; i < count; i++) {
        fl_skip(&cursor, 8);
        uint64_t offset = fl_read_word(&cursor, wide);
        uint64_t size = fl_read_word(&cursor, wide);
        fl_skip(&cursor, wide ? 8 : 4);
        uint64_t present = file.len - fl_min(offset, file.len);
        /* A 32-bit size wraps when the last slice is larger than 4 GiB. */
        if (!wide && i + 1 == count && (uint32_t)present == size) {
            size = present;
        }
        slices->items[slices->count] = (fl_bytes){0};
        fl_bytes_slice(file, offset, fl_min(size, present), &slices->items[slices->count++]);
    }
    if (cursor.failed || count == 0) {
        return fl_fail(error, "truncated: the universal header lists no whole architecture");
    }
    return true;
}

/* Section offsets have 32 bits. Sections lie in order, so a wrapped offset is the first with those
 * low bits that is at or after `floor`. */
static uint64_t unwrap_offset(const parser *p, uint32_t offset, uint64_t floor) {
    uint64_t unwrapped = (floor & ~(uint64_t)UINT32_MAX) | offset;
    unwrapped += unwrapped < floor ? (uint64_t)1 << 32 : 0;
    return p->file.len > UINT32_MAX && unwrapped <= p->file.len ? unwrapped : offset;
}

/* A dSYM lists all of its binary's sections, some with their old offsets, and holds only this. */
static bool is_copied_to_dsym(const fl_section *section, const fl_segment *segment) {
    return section->size <= segment->data.len && fl_str_is(section->name, "__eh_frame");
}

static bool read_section(parser *p, fl_cursor *cursor, const fl_segment *segment) {
    bool wide = p->object->is_64_bit;
    fl_section section = {.name = fl_read_padded_string(cursor, NAME_SIZE)};
    section.segment_name = fl_read_padded_string(cursor, NAME_SIZE);
    section.address = fl_read_word(cursor, wide);
    section.size = fl_read_word(cursor, wide);
    uint32_t offset = fl_read_u32(cursor);
    fl_skip(cursor, 12);
    uint32_t flags = fl_read_u32(cursor);
    section.first_stub = fl_read_u32(cursor);
    uint32_t stub_size = fl_read_u32(cursor);
    fl_skip(cursor, wide ? 4 : 0);

    section.stub_size = (flags & SECTION_TYPE) == S_SYMBOL_STUBS ? stub_size : 0;
    section.is_code = (flags & S_ATTR_INSTRUCTIONS) ||
                      (segment->is_executable && fl_str_is(section.name, "__text"));
    if (fl_str_is(section.segment_name, "__DWARF")) {
        uint64_t start = unwrap_offset(p, offset, p->dwarf_end);
        section.data = fl_object_extent(p->object, p->file, start, section.size);
        p->dwarf_end = section.size ? start + section.size : p->dwarf_end;
    } else if (offset && (!p->is_dsym || is_copied_to_dsym(&section, segment))) {
        fl_bytes_slice(p->file, offset, section.size, &section.data);
    }
    return fl_vec_push(&p->object->sections, section);
}

static bool read_segment(parser *p, fl_cursor *cursor) {
    bool wide = p->object->is_64_bit;
    fl_segment segment = {.name = fl_read_padded_string(cursor, NAME_SIZE)};
    segment.address = fl_read_word(cursor, wide);
    segment.size = fl_read_word(cursor, wide);
    uint64_t file_offset = fl_read_word(cursor, wide);
    uint64_t file_size = fl_read_word(cursor, wide);
    fl_skip(cursor, 4);
    uint32_t protection = fl_read_u32(cursor);
    segment.is_executable = protection & VM_PROT_EXECUTE;
    uint32_t section_count = fl_read_u32(cursor);
    fl_skip(cursor, 4);

    if (!p->is_loaded) {
        fl_bytes_slice(p->file, file_offset, file_size, &segment.data);
    } else if (protection & VM_PROT_READ) {
        segment.data = fl_bytes_at_address(segment.address + p->slide, segment.size);
    }
    if (p->is_loaded && fl_str_is(segment.name, "__LINKEDIT")) {
        p->file = segment.data;
        p->file_start = file_offset;
    }
    if (fl_str_is(segment.name, "__TEXT")) {
        p->object->link_address = segment.address;
    }
    p->dwarf_end = file_offset;
    for (uint32_t i = 0; i < section_count && !cursor->failed; i++) {
        if (!read_section(p, cursor, &segment)) {
            return false;
        }
    }
    return fl_vec_push(&p->object->segments, segment);
}

static uint64_t symbol_entry_size(const fl_object *object) {
    return object->is_64_bit ? 16 : 12;
}

static fl_bytes read_table(parser *p, fl_cursor *cursor, uint64_t entry_size) {
    uint64_t offset = fl_read_u32(cursor) - p->file_start;
    return fl_object_extent(p->object, p->file, offset, fl_read_u32(cursor) * entry_size);
}

/* An image is of use without these tables, so one that lies outside the file is just left out. */
static fl_bytes read_optional_table(const parser *p, fl_cursor *cursor) {
    fl_bytes table = {0};
    uint64_t offset = fl_read_u32(cursor) - p->file_start;
    fl_bytes_slice(p->file, offset, fl_read_u32(cursor), &table);
    return table;
}

static void read_dyld_command(const parser *p, uint32_t type, fl_cursor *cursor) {
    fl_dyld_tables *dyld = &p->object->dyld;
    if (type == LC_DYLD_INFO || type == LC_DYLD_INFO_ONLY) {
        fl_skip(cursor, 8); /* rebases */
        dyld->bind_opcodes = read_optional_table(p, cursor);
        fl_skip(cursor, 16); /* weak and lazy binds */
        dyld->export_trie = read_optional_table(p, cursor);
    } else if (type == LC_DYLD_EXPORTS_TRIE) {
        dyld->export_trie = read_optional_table(p, cursor);
    } else if (type == LC_DYLD_CHAINED_FIXUPS) {
        dyld->chained_fixups = read_optional_table(p, cursor);
    } else if (type == LC_ENCRYPTION_INFO || type == LC_ENCRYPTION_INFO_64) {
        dyld->encrypted_offset = fl_read_u32(cursor);
        uint32_t size = fl_read_u32(cursor);
        dyld->encrypted_size = fl_read_u32(cursor) && !p->is_loaded ? size : 0;
    }
}

/* False when out of memory. */
static bool read_command(parser *p, uint32_t type, fl_cursor *cursor) {
    fl_object *object = p->object;
    if (type == (object->is_64_bit ? LC_SEGMENT_64 : LC_SEGMENT)) {
        return read_segment(p, cursor);
    }
    if (type == LC_UUID) {
        fl_read_into(cursor, object->id.bytes, sizeof object->id.bytes);
    } else if (type == LC_SYMTAB) {
        object->symbol_entries = read_table(p, cursor, symbol_entry_size(object));
        object->symbol_names = read_table(p, cursor, 1);
    } else if (type == LC_DYSYMTAB && !p->is_dsym) {
        fl_skip(cursor, 12 * sizeof(uint32_t));
        object->stub_targets = read_table(p, cursor, sizeof(uint32_t));
    } else if (type == LC_FUNCTION_STARTS && !p->is_dsym) {
        object->function_starts = read_table(p, cursor, 1);
    } else if (!p->is_dsym) {
        read_dyld_command(p, type, cursor);
    }
    return true;
}

static bool parse(parser p, fl_bytes headers, fl_error *error) {
    fl_object *object = p.object;
    fl_cursor cursor = fl_cursor_of(headers);
    uint32_t magic = fl_read_u32(&cursor);
    object->format = FL_OBJECT_MACHO;
    object->big_endian = cursor.big_endian = !is_thin_magic(magic);
    object->is_64_bit = magic == MH_MAGIC_64 || __builtin_bswap32(magic) == MH_MAGIC_64;
    uint32_t cpu_type = fl_read_u32(&cursor);
    object->arch = fl_arch_from_macho(cpu_type, fl_read_u32(&cursor));
    uint32_t file_type = fl_read_u32(&cursor);
    uint32_t command_count = fl_read_u32(&cursor);
    uint32_t commands_size = fl_read_u32(&cursor);
    object->dyld.is_from_shared_cache = fl_read_u32(&cursor) & MH_DYLIB_IN_CACHE;
    fl_skip(&cursor, object->is_64_bit ? 4 : 0);
    fl_cursor commands = fl_read_cursor(&cursor, commands_size);
    if (commands.failed) {
        return fl_fail(error, "truncated: the file ends inside its Mach-O header");
    }

    object->is_relocatable = file_type == MH_OBJECT;
    p.is_dsym = file_type == MH_DSYM;
    for (uint32_t i = 0; i < command_count; i++) {
        uint32_t type = fl_read_u32(&commands);
        fl_cursor body = fl_read_cursor(&commands, (uint64_t)fl_read_u32(&commands) - 8);
        if (!body.failed && !read_command(&p, type, &body)) {
            return fl_fail_memory(error);
        }
        if (body.failed) {
            return fl_fail(error, "damaged: Mach-O load command %u does not fit its size", i);
        }
    }
    return true;
}

bool fl_macho_parse(fl_bytes file, fl_object *object, fl_error *error) {
    return parse((parser){.file = file, .object = object}, file, error);
}

bool fl_macho_parse_loaded(fl_bytes headers, uint64_t slide, fl_object *object, fl_error *error) {
    return parse((parser){.object = object, .is_loaded = true, .slide = slide}, headers, error);
}

/* The assembler's own labels, such as ltmp0, are the local names with no leading underscore. */
static unsigned symbol_rank(const fl_object *object, uint8_t type, uint16_t description,
                            uint32_t name_offset) {
    if (type & N_EXT) {
        return description & N_WEAK_DEF ? FL_RANK_WEAK : FL_RANK_GLOBAL;
    }
    bool is_label = object->is_relocatable && object->symbol_names.ptr[name_offset] == 'l';
    return is_label ? FL_RANK_LABEL : FL_RANK_LOCAL;
}

/* Each stub has an entry of its own in the table, which therefore bounds the work. */
static void add_stubs(const fl_object *object, const fl_section *section, size_t *entries_left,
                      fl_symbol_list *symbols) {
    fl_cursor targets = fl_cursor_at(object->stub_targets, section->first_stub * sizeof(uint32_t),
                                     object->big_endian);
    size_t count = fl_min(section->size / section->stub_size, *entries_left);
    *entries_left -= count;
    for (size_t i = 0; i < count; i++) {
        uint64_t target_offset = fl_read_u32(&targets) * symbol_entry_size(object);
        fl_cursor target = fl_cursor_at(object->symbol_entries, target_offset, object->big_endian);
        uint32_t name_offset = fl_read_u32(&target);
        symbols->items[symbols->count++] =
            (fl_symbol){.address = section->address + i * section->stub_size,
                        .name_offset = targets.failed ? 0 : name_offset,
                        .size = fl_min(section->stub_size, FL_MAX_SYMBOL_SIZE),
                        .is_stub = true,
                        .rank = FL_RANK_LOCAL};
    }
}

bool fl_macho_stubs(const fl_object *object, fl_symbol_list *symbols) {
    size_t entries_left = object->stub_targets.len / sizeof(uint32_t);
    if (!fl_vec_reserve(symbols, symbols->count + entries_left)) {
        return false;
    }
    for (size_t i = 0; i < object->sections.count; i++) {
        if (object->sections.items[i].stub_size) {
            add_stubs(object, &object->sections.items[i], &entries_left, symbols);
        }
    }
    return true;
}

bool fl_macho_code_symbols(const fl_object *object, fl_symbol_list *symbols) {
    size_t count = object->symbol_entries.len / symbol_entry_size(object);
    if (!fl_vec_reserve(symbols, count + object->stub_targets.len / sizeof(uint32_t))) {
        return false;
    }
    fl_cursor cursor = fl_cursor_at(object->symbol_entries, 0, object->big_endian);
    for (size_t i = 0; i < count; i++) {
        uint32_t name_offset = fl_read_u32(&cursor);
        uint8_t type = fl_read_u8(&cursor);
        size_t section_index = (size_t)fl_read_u8(&cursor) - 1;
        uint16_t description = fl_read_u16(&cursor);
        uint64_t address = fl_read_word(&cursor, object->is_64_bit);
        if (!(type & N_STAB) && (type & N_TYPE) == N_SECT && name_offset &&
            name_offset < object->symbol_names.len &&
            fl_object_is_code_in(object, section_index, address)) {
            symbols->items[symbols->count++] =
                (fl_symbol){.address = address,
                            .name_offset = name_offset,
                            .rank = symbol_rank(object, type, description, name_offset)};
        }
    }
    return fl_macho_stubs(object, symbols);
}
