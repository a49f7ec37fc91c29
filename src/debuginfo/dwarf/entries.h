/* A cursor over a unit's entries, and the meaning of their values. */
#pragma once

#include "debuginfo/dwarf/abbreviations.h"
#include "debuginfo/dwarf/file.h"

typedef struct {
    const fl_abbreviation *abbreviation;
    fl_dwarf_value values[FL_SLOT_COUNT];
} fl_dwarf_entry;

/* All that is needed to read entries of one unit. */
typedef struct {
    const fl_dwarf *dwarf;
    const fl_unit_header *header;
    const fl_abbreviations *abbreviations;
    uint64_t base_address, str_offsets_base, addr_base, rnglists_base;
} fl_dwarf_unit;

/* NULL when the entry lacks the attribute. */
FL_INLINE const fl_dwarf_value *fl_entry_value(const fl_dwarf_entry *entry, fl_dwarf_slot slot) {
    return entry->abbreviation->slots & (1U << slot) ? &entry->values[slot] : NULL;
}

FL_INLINE uint64_t fl_entry_number(const fl_dwarf_entry *entry, fl_dwarf_slot slot) {
    return fl_entry_value(entry, slot) ? entry->values[slot].number : 0;
}

/* From `offset` in .debug_info to the unit's end. */
FL_INLINE fl_cursor fl_unit_cursor(const fl_dwarf_unit *unit, uint64_t offset) {
    fl_bytes info = unit->dwarf->sections[FL_DEBUG_INFO];
    info.len = fl_min(info.len, unit->header->end);
    return fl_cursor_at(info, offset, unit->dwarf->big_endian);
}

FL_INLINE void fl_entry_skip(fl_cursor *cursor, const fl_dwarf_unit *unit,
                             const fl_abbreviation *abbreviation) {
    const fl_dwarf_program *program = &abbreviation->skip;
    fl_skip(cursor, program->skip_before);
    for (uint32_t i = 0; i < program->step_count; i++) {
        const fl_dwarf_step *step = &program->steps[i];
        uint64_t skip = step->skip_after;
        if (step->form == DW_FORM_exprloc) {
            skip += fl_min(fl_read_uleb(cursor), UINT32_MAX);
        } else if (step->form == DW_FORM_strx || step->form == DW_FORM_addrx ||
                   step->form == DW_FORM_loclistx || step->form == DW_FORM_sdata ||
                   step->form == DW_FORM_udata || step->form == DW_FORM_ref_udata) {
            fl_read_uleb(cursor);
        } else {
            fl_dwarf_value unwanted;
            fl_dwarf_read_any(cursor, step->form, unit->header->encoding, &unwanted);
        }
        fl_skip(cursor, skip);
    }
}

FL_INLINE void fl_entry_read(fl_cursor *cursor, const fl_dwarf_unit *unit,
                             const fl_abbreviation *abbreviation, fl_dwarf_entry *entry) {
    const fl_dwarf_program *program = &abbreviation->read;
    entry->abbreviation = abbreviation;
    fl_skip(cursor, program->skip_before);
    for (uint32_t i = 0; i < program->step_count; i++) {
        const fl_dwarf_step *step = &program->steps[i];
        fl_dwarf_value *value = &entry->values[step->slot];
        value->form = step->form;
        if (step->size == 4) {
            value->number = fl_read_u32(cursor);
        } else if (step->size <= 8) {
            value->number = step->size ? fl_read_sized(cursor, step->size) : step->constant;
        } else {
            fl_dwarf_read_any(cursor, step->form, unit->header->encoding, value);
        }
        fl_skip(cursor, step->skip_after);
    }
}

/* False when no whole entry stands at `offset` in .debug_info. */
bool fl_entry_read_at(const fl_dwarf_unit *unit, uint64_t offset, fl_dwarf_entry *entry);

/* Empty when `value` is NULL or no string. */
fl_str fl_dwarf_string(const fl_dwarf_unit *unit, const fl_dwarf_value *value);

/* False when `value` is NULL or of no address form. An index past .debug_addr gives UINT64_MAX. */
bool fl_dwarf_address(const fl_dwarf_unit *unit, const fl_dwarf_value *value, uint64_t *address);
uint64_t fl_dwarf_indexed_address(const fl_dwarf_unit *unit, uint64_t index);

typedef struct {
    const fl_dwarf *dwarf; /* NULL when the value refers to nothing that we can reach */
    uint64_t offset;
} fl_dwarf_reference;

fl_dwarf_reference fl_dwarf_follow(const fl_dwarf_unit *unit, const fl_dwarf_value *value);

/* The entry that this one is an instance or the definition of. */
static inline fl_dwarf_reference fl_entry_declaration(const fl_dwarf_unit *unit,
                                                      const fl_dwarf_entry *entry) {
    const fl_dwarf_value *origin = fl_entry_value(entry, FL_SLOT_ORIGIN);
    return fl_dwarf_follow(unit, origin ? origin : fl_entry_value(entry, FL_SLOT_SPECIFICATION));
}
