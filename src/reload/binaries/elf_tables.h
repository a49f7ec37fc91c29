/* The section, symbol and relocation tables of a 64-bit little-endian ELF file, as it stores them.
 */
#pragma once

#include "base/vec.h"
#include "reload/app.h"

enum { EM_X86_64 = 62, EM_AARCH64 = 183 };
enum {
    SHT_PROGBITS = 1,
    SHT_SYMTAB = 2,
    SHT_RELA = 4,
    SHT_DYNAMIC = 6,
    SHT_NOBITS = 8,
    SHT_DYNSYM = 11,
    SHT_INIT_ARRAY = 14,
    SHT_FINI_ARRAY = 15
};
enum { SHF_WRITE = 1, SHF_ALLOC = 2, SHF_EXECINSTR = 4, SHF_GROUP = 0x200, SHF_TLS = 0x400 };
enum { SHN_UNDEF = 0, SHN_LORESERVE = 0xff00 };
enum { STB_LOCAL = 0, STB_GLOBAL = 1, STB_WEAK = 2, STB_GNU_UNIQUE = 10 };
enum {
    STT_NOTYPE = 0,
    STT_OBJECT = 1,
    STT_FUNC = 2,
    STT_SECTION = 3,
    STT_FILE = 4,
    STT_TLS = 6,
    STT_GNU_IFUNC = 10
};
enum { STV_DEFAULT, STV_INTERNAL, STV_HIDDEN, STV_PROTECTED };
enum { R_X86_64_64 = 1, R_X86_64_PC32 = 2, R_X86_64_PLT32 = 4 };
enum { R_AARCH64_ABS64 = 257, R_AARCH64_JUMP26 = 282, R_AARCH64_CALL26 = 283 };

/* Symbols that only serve the link of a patch begin with this. */
#define FL_ELF_OWN_PREFIX "faultline."

typedef struct {
    uint8_t identity[16];
    uint16_t type, machine;
    uint32_t version;
    uint64_t entry, segments_offset, sections_offset;
    uint32_t flags;
    uint16_t size, segment_size, segment_count, section_size, section_count, section_names;
} fl_elf_header;

typedef struct {
    uint32_t name, type;
    uint64_t flags, address, offset, size;
    uint32_t link, info;
    uint64_t alignment, entry_size;
} fl_elf_section;

typedef struct {
    uint32_t name;
    uint8_t type : 4, binding : 4;
    uint8_t visibility : 2, other : 6;
    uint16_t section;
    uint64_t value, size;
} fl_elf_symbol;

typedef struct {
    uint64_t offset;
    uint32_t type, symbol;
    int64_t addend;
} fl_elf_relocation;

_Static_assert(sizeof(fl_elf_symbol) == 24, "symbols are read in place");

typedef struct {
    fl_bytes bytes;
    fl_elf_header header;
    FL_VEC(fl_elf_section) sections;
} fl_elf_tables;

/* Free the sections whatever the result. */
bool fl_elf_tables_read(fl_elf_tables *tables, fl_bytes file, fl_error *error);

/* Empty when there is no such section, or the file does not hold it. */
fl_bytes fl_elf_section_bytes(const fl_elf_tables *tables, size_t section);
fl_str fl_elf_section_name(const fl_elf_tables *tables, size_t section);
/* The first section of this type, or 0. */
size_t fl_elf_find_section(const fl_elf_tables *tables, uint32_t type);

/* Whether the image names `library` among those that are loaded with it. */
bool fl_elf_is_linked_against(fl_bytes image, fl_str library);

/* Whether the symbol names a function or a variable in a section that is loaded. */
bool fl_elf_is_definition(const fl_elf_tables *tables, const fl_elf_symbol *symbol);
fl_app_kind fl_elf_kind_of(const fl_elf_tables *tables, const fl_elf_symbol *definition);

static inline bool fl_elf_is_hidden(const fl_elf_symbol *symbol) {
    return symbol->visibility == STV_HIDDEN || symbol->visibility == STV_INTERNAL;
}
