/* Abbreviation tables, compiled so that unwanted fixed-size attributes cost one addition. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"
#include "debuginfo/dwarf/forms.h"

/* The attributes that are read. All others are skipped. */
typedef enum {
    FL_SLOT_UNWANTED,
    FL_SLOT_NAME,
    FL_SLOT_LINKAGE_NAME,
    FL_SLOT_LOW_PC,
    FL_SLOT_HIGH_PC,
    FL_SLOT_RANGES,
    FL_SLOT_ORIGIN,
    FL_SLOT_SPECIFICATION,
    FL_SLOT_CALL_FILE,
    FL_SLOT_CALL_LINE,
    FL_SLOT_DECL_FILE,
    FL_SLOT_DECL_LINE,
    FL_SLOT_STMT_LIST,
    FL_SLOT_COMP_DIR,
    FL_SLOT_LANGUAGE,
    FL_SLOT_STR_OFFSETS_BASE,
    FL_SLOT_ADDR_BASE,
    FL_SLOT_RNGLISTS_BASE,
    FL_SLOT_COUNT
} fl_dwarf_slot;

/* Reads one attribute, then skips the unwanted ones after it. */
typedef struct {
    uint64_t constant; /* an implicit_const's value */
    uint32_t skip_after;
    uint16_t form;
    uint8_t size, slot;
} fl_dwarf_step;

typedef struct {
    const fl_dwarf_step *steps;
    uint32_t step_count, skip_before;
} fl_dwarf_program;

/* What an entry is to a reader of code. A function has addresses. */
typedef enum { FL_ROLE_NONE, FL_ROLE_FUNCTION, FL_ROLE_INLINED, FL_ROLE_CALL } fl_entry_role;

typedef struct {
    uint64_t code;
    fl_dwarf_program skip;
    fl_dwarf_program read; /* fills no slot for a tag that is never read */
    uint32_t tag;
    uint32_t slots; /* one bit for each that `read` fills */
    uint8_t role;
    bool has_children;
    /* No function can lie among its children, and its last 4 bytes give its sibling. */
    bool can_leap;
} fl_abbreviation;

/* How to pass an entry by its first byte alone. The size is 0 where that cannot be done. */
typedef struct {
    uint8_t sizes[UINT8_MAX + 1];
    int8_t depth_changes[UINT8_MAX + 1];
} fl_strides;

typedef struct {
    const fl_abbreviation *items; /* sorted by code */
    size_t count;
    fl_strides strides[2]; /* outside a function, and inside one */
} fl_abbreviations;

typedef struct {
    uint64_t name, constant;
    uint16_t form;
    uint8_t size;
} fl_dwarf_attribute;

/* Working memory, kept between tables. */
typedef struct {
    FL_VEC(fl_abbreviation) abbreviations;
    FL_VEC(fl_dwarf_attribute) attributes;
    fl_dwarf_encoding sized_for;
    uint8_t form_sizes[DW_FORM_addrx4 + 1];
    uint64_t only_code;  /* unless 0, all other abbreviations are left out */
    uint64_t bytes_read; /* for all tables since its user set this to 0 */
    /* Set by a reader that runs the steps itself: its own slots, below 32, for every entry but a
     * unit's first. */
    unsigned (*own_slot_of)(uint64_t attribute);
} fl_abbreviation_compiler;

static inline bool fl_is_unit_tag(uint64_t tag) {
    return tag == DW_TAG_compile_unit || tag == DW_TAG_partial_unit || tag == DW_TAG_type_unit ||
           tag == DW_TAG_skeleton_unit;
}

/* Compiles the table at the cursor, as far as it is whole. NULL when out of memory. */
const fl_abbreviations *fl_abbreviations_compile(fl_abbreviation_compiler *compiler,
                                                 fl_cursor cursor, fl_dwarf_encoding encoding,
                                                 fl_arena *arena);
void fl_abbreviation_compiler_free(fl_abbreviation_compiler *compiler);

const fl_abbreviation *fl_abbreviations_search(const fl_abbreviations *table, uint64_t code);

/* NULL for a code that the table lacks. */
FL_INLINE const fl_abbreviation *fl_abbreviations_find(const fl_abbreviations *table,
                                                       uint64_t code) {
    if (FL_UNLIKELY(code - 1 >= table->count || table->items[code - 1].code != code)) {
        return fl_abbreviations_search(table, code);
    }
    return &table->items[code - 1];
}
