/* A 64-bit Mach-O object file, held in a form that can be changed and written out again. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/vec.h"
#include "object/arch.h"

enum { FL_N_EXT = 0x01, FL_N_SECT = 0x0e, FL_N_TYPE = 0x0e, FL_N_PEXT = 0x10, FL_N_STAB = 0xe0 };
enum { FL_N_WEAK_DEF = 0x80 }; /* in a description */

enum {
    FL_S_TYPE = 0xff,
    FL_S_ZEROFILL = 0x01,
    FL_S_CSTRING_LITERALS = 0x02,
    FL_S_MOD_INIT_FUNC_POINTERS = 0x09,
    FL_S_MOD_TERM_FUNC_POINTERS = 0x0a,
    FL_S_THREAD_LOCAL_ZEROFILL = 0x12,
    FL_S_THREAD_LOCAL_VARIABLES = 0x13,
    FL_S_SOME_INSTRUCTIONS = 0x400,
    FL_S_DEBUG = 0x02000000
};
#define FL_S_PURE_INSTRUCTIONS 0x80000000U

typedef struct {
    uint32_t offset;
    uint32_t target; /* a symbol's index when external, else a section's number */
    uint8_t type;
    uint8_t log_size;
    bool is_pc_relative, is_external;
} fl_macho_relocation;

typedef FL_VEC(fl_macho_relocation) fl_macho_relocations;

typedef struct {
    fl_str name, segment;
    uint64_t address, size;
    uint32_t log_alignment, flags;
    fl_buffer contents; /* empty when the section is filled with zeros */
    fl_macho_relocations relocations;
} fl_macho_section;

typedef struct {
    fl_str name;
    uint8_t type;
    uint8_t section; /* its number, from 1; 0 when undefined */
    uint16_t description;
    uint64_t value;
} fl_macho_symbol;

typedef struct {
    fl_arch arch;
    uint32_t cpu_type, cpu_subtype;
    uint32_t platform, minimum_version, sdk_version; /* as LC_BUILD_VERSION has them */
    fl_buffer kept_commands;                         /* those that refer to nothing in the file */
    uint32_t kept_command_count;
    FL_VEC(fl_macho_section) sections;
    FL_VEC(fl_macho_symbol) symbols;
    fl_arena arena; /* for names, those added later included */
} fl_macho_object;

/* Copies what it needs of `file`. Every relocation is checked to lie in its section and, when
 * external, to name a symbol. Free the object whatever the result. */
bool fl_macho_object_read(fl_bytes file, fl_macho_object *object, fl_error *error);
void fl_macho_object_free(fl_macho_object *object);

/* The linker is told to keep each section in one piece, so that offsets in it hold. */
bool fl_macho_object_write(const fl_macho_object *object, const char *path, fl_error *error);

/* Gives it an address with room to grow. Pointers to sections do not survive this. */
bool fl_macho_add_section(fl_macho_object *object, fl_macho_section section, fl_error *error);

static inline uint8_t fl_macho_number_of(const fl_macho_object *object,
                                         const fl_macho_section *section) {
    return (uint8_t)(section - object->sections.items + 1);
}

/* NULL for a symbol that is in no section. */
static inline fl_macho_section *fl_macho_section_of(const fl_macho_object *object,
                                                    const fl_macho_symbol *symbol) {
    return symbol->section ? &object->sections.items[symbol->section - 1] : NULL;
}

static inline bool fl_macho_is_code(const fl_macho_section *section) {
    return section->flags & (FL_S_PURE_INSTRUCTIONS | FL_S_SOME_INSTRUCTIONS);
}

static inline bool fl_macho_is_zero_filled(const fl_macho_section *section) {
    uint32_t type = section->flags & FL_S_TYPE;
    return type == FL_S_ZEROFILL || type == FL_S_THREAD_LOCAL_ZEROFILL;
}

/* A C variable with no initialiser, under -fcommon. */
static inline bool fl_macho_is_common(const fl_macho_symbol *symbol) {
    return !(symbol->type & FL_N_TYPE) && symbol->value;
}

static inline int32_t fl_macho_word_at(const fl_macho_section *section, uint32_t offset) {
    int32_t word = 0;
    memcpy(&word, section->contents.data + offset, sizeof word);
    return word;
}

static inline void fl_macho_set_word(fl_macho_section *section, uint32_t offset, uint32_t word) {
    memcpy(section->contents.data + offset, &word, sizeof word);
}

/* A relocation of 32 bits against a symbol. */
static inline fl_macho_relocation fl_macho_word_relocation(uint32_t offset, uint8_t type,
                                                           uint32_t symbol, bool is_pc_relative) {
    return (fl_macho_relocation){offset, symbol, type, 2, is_pc_relative, true};
}
