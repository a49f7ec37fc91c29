/* The DWARF of one object, unpacked and split into units. Immutable once open, so that any number
 * of threads can decode from it. */
#pragma once

#include "base/ranges.h"
#include "debuginfo/dwarf/unit_headers.h"
#include "debuginfo/hidden_names.h"
#include "object/model.h"

typedef enum {
    FL_DEBUG_INFO,
    FL_DEBUG_STR,
    FL_DEBUG_LINE,
    FL_DEBUG_RANGES,
    FL_DEBUG_RNGLISTS,
    FL_DEBUG_ABBREV,
    FL_DEBUG_ARANGES,
    FL_DEBUG_LINE_STR,
    FL_DEBUG_STR_OFFSETS,
    FL_DEBUG_ADDR,
    FL_DEBUG_SECTION_COUNT
} fl_dwarf_section;

typedef struct fl_dwarf {
    fl_bytes sections[FL_DEBUG_SECTION_COUNT];
    bool is_unpacked[FL_DEBUG_SECTION_COUNT]; /* and therefore owned */
    uint64_t size;                            /* of all sections, unpacked */
    bool big_endian;
    fl_unit_list units;
    /* The object's code sections. What starts outside them was discarded by the linker. */
    fl_ranges code;
    const struct fl_dwarf *supplement; /* dwz's shared file; the caller may set it */
    fl_hidden_names hidden_names;      /* the caller may fill these */
} fl_dwarf;

/* An object with no DWARF opens with no units. Close it whatever the result. */
bool fl_dwarf_open(fl_dwarf *dwarf, const fl_object *object, fl_error *error);
void fl_dwarf_close(fl_dwarf *dwarf);

FL_INLINE fl_cursor fl_dwarf_cursor(const fl_dwarf *dwarf, fl_dwarf_section section,
                                    uint64_t offset) {
    return fl_cursor_at(dwarf->sections[section], offset, dwarf->big_endian);
}

/* More ranges than the file could hold, unless many entries name one long list. */
FL_INLINE size_t fl_dwarf_max_ranges(const fl_dwarf *dwarf) {
    const fl_bytes *sections = dwarf->sections;
    return sections[FL_DEBUG_INFO].len + sections[FL_DEBUG_RANGES].len +
           sections[FL_DEBUG_RNGLISTS].len + sections[FL_DEBUG_ARANGES].len +
           sections[FL_DEBUG_LINE].len;
}

FL_INLINE bool fl_dwarf_is_code(const fl_dwarf *dwarf, uint64_t address) {
    return fl_ranges_find(&dwarf->code, address) != NULL;
}

/* Gives what is wrong with a compressed section, or NULL. Whatever the result, any `contents`
 * are for fl_pages_free. */
const char *fl_dwarf_unpack_section(const fl_section *section, fl_bytes *contents);
