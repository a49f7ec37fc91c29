/* From a PDB's sections and offsets to offsets in the image.
 *
 * A tool that reorders code after linking leaves the records as they were, and adds an OMAP table.
 * So records give *original* addresses, which are *placed* last. */
#pragma once

#include "base/cursor.h"
#include "base/ranges.h"
#include "debuginfo/pdb/headers.h"

#define FL_PDB_NOWHERE UINT64_MAX

typedef struct {
    fl_ranges sections; /* original, in the file's order; the value says whether it is code */
    fl_ranges moves;    /* sorted and disjoint; each value is the new start, or 0 when dropped */
} fl_pdb_addresses;

/* The image as it is loaded. `code` is sorted and disjoint. False when out of memory. */
bool fl_pdb_read_layout(const fl_pdb_headers *headers, fl_ranges *code, uint64_t *image_size);

/* False when out of memory. */
bool fl_pdb_addresses_read(fl_pdb_addresses *addresses, const fl_pdb_headers *headers);
void fl_pdb_addresses_free(fl_pdb_addresses *addresses);

/* The original address; FL_PDB_NOWHERE unless it is in a section of code. */
static inline uint64_t fl_pdb_code_address(const fl_pdb_addresses *addresses, uint32_t section,
                                           uint32_t offset) {
    if (!section || section > addresses->sections.count) {
        return FL_PDB_NOWHERE;
    }
    fl_range range = addresses->sections.items[section - 1];
    return range.value && offset < range.end - range.start ? range.start + offset : FL_PDB_NOWHERE;
}

/* Likewise for an offset and then a section, as most records have them. */
static inline uint64_t fl_pdb_read_address(const fl_pdb_addresses *addresses, fl_cursor *cursor) {
    uint32_t offset = fl_read_u32(cursor);
    return fl_pdb_code_address(addresses, fl_read_u16(cursor), offset);
}

/* Replaces original ranges with the pieces that they became, in the same order and with the same
 * values. False when out of memory. */
bool fl_pdb_place(const fl_pdb_addresses *addresses, fl_ranges *ranges);
