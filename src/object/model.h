/* One image, described the same way for every format. Slices borrow the file's bytes. */
#pragma once

#include "base/error.h"
#include "base/uuid.h"
#include "base/vec.h"
#include "object/arch.h"

/* Indexes store these numbers. */
typedef enum {
    FL_OBJECT_MACHO = 1,
    FL_OBJECT_ELF = 2,
    FL_OBJECT_BREAKPAD = 3,
    FL_OBJECT_PDB = 4,
    FL_OBJECT_PE = 5
} fl_object_format;

typedef enum { FL_UNCOMPRESSED, FL_ZLIB, FL_ZSTD, FL_UNKNOWN_COMPRESSION } fl_compression;

typedef struct {
    fl_str name, segment_name;
    uint64_t address;
    uint64_t size; /* in memory, so after decompression */
    fl_bytes data; /* empty when the file does not hold the contents */
    fl_compression compression;
    bool is_code;
    /* For a section of Mach-O stubs: the size of each, and the first's entry in `stub_targets`. */
    uint32_t stub_size, first_stub;
} fl_section;

typedef struct {
    fl_str name;
    uint64_t address, size;
    fl_bytes data;
    bool is_executable;
} fl_segment;

/* What a Mach-O image tells the loader. */
typedef struct {
    fl_bytes export_trie, chained_fixups, bind_opcodes;
    uint32_t encrypted_offset, encrypted_size; /* from the image's start */
    bool is_from_shared_cache;
} fl_dyld_tables;

typedef struct {
    fl_object_format format;
    fl_arch arch;
    bool is_64_bit, big_endian;
    bool is_relocatable; /* a .o file, not a linked image */
    fl_uuid id;
    uint32_t age;          /* with the id, it tells Windows builds apart */
    fl_bytes build_id;     /* of an ELF image, or as a Breakpad file gives it */
    uint64_t link_address; /* where the image's first byte was linked to be */
    FL_VEC(fl_segment) segments;
    FL_VEC(fl_section) sections;
    fl_bytes symbol_entries, symbol_names;
    fl_bytes function_starts; /* Mach-O only */
    fl_bytes stub_targets;    /* Mach-O only: the indirect symbol table */
    fl_dyld_tables dyld;      /* Mach-O only */
    /* The size that the headers call for, when the file is shorter than that; else 0. */
    uint64_t truncated_from;
    /* Only for the formats of debuginfo/format.h: the whole file, and its FL_HAS_... flags. */
    fl_bytes contents;
    unsigned features;
    void *storage; /* freed on closing: for a slice that the file spells in another way */
} fl_object;

/* Takes a part of the file that a header points to, noting when the file ends before it does. */
static inline fl_bytes fl_object_extent(fl_object *object, fl_bytes file, uint64_t offset,
                                        uint64_t size) {
    fl_bytes part = {0};
    if (size && !fl_bytes_slice(file, offset, size, &part)) {
        uint64_t end = offset + size < offset ? UINT64_MAX : offset + size;
        object->truncated_from = fl_max(object->truncated_from, end);
    }
    return part;
}

static inline const fl_section *fl_object_section(const fl_object *object, const char *name) {
    for (size_t i = 0; i < object->sections.count; i++) {
        if (fl_str_is(object->sections.items[i].name, name)) {
            return &object->sections.items[i];
        }
    }
    return NULL;
}

/* A named place in code, as a symbol table gives it. */
typedef struct {
    uint64_t address;
    uint32_t name_offset;      /* in `symbol_names` */
    uint32_t size : 28;        /* 0 when not stated */
    uint32_t is_recovered : 1; /* the name is in the table's `recovered_names` instead */
    uint32_t is_stub : 1;      /* the name is that of the function it jumps to */
    uint32_t rank : 2;         /* among aliases, the lowest is preferred */
} fl_symbol;

typedef FL_VEC(fl_symbol) fl_symbol_list;

enum { FL_MAX_SYMBOL_SIZE = (1 << 28) - 1 };
enum { FL_RANK_GLOBAL, FL_RANK_WEAK, FL_RANK_LOCAL, FL_RANK_LABEL };

/* Whether `address` lies in the section with this index, and that section is code. */
static inline bool fl_object_is_code_in(const fl_object *object, size_t section_index,
                                        uint64_t address) {
    if (section_index >= object->sections.count) {
        return false;
    }
    const fl_section *section = &object->sections.items[section_index];
    return section->is_code && address >= section->address &&
           address - section->address < section->size;
}
