/* A module's line tables (C13), and the lines of the calls that are inlined in it. */
#pragma once

#include "debuginfo/pdb/file.h"
#include "debuginfo/unit_info.h"

/* A line is an fl_range of original addresses, whose value is made by this. */
static inline uint64_t fl_pdb_position(uint32_t file, uint32_t line) {
    return (uint64_t)file << 32 | line;
}

/* A zeroed one is ready. Its memory is kept between modules. */
typedef struct {
    const fl_pdb_file *pdb;
    fl_unit_info *info; /* gains the names of files */
    fl_ranges lines;    /* sorted and disjoint; inlined code has the line of its outermost call */
    fl_bytes imports;

    fl_bytes checksums;
    fl_map files;    /* by offset in `checksums`: the name's place in the unit's strings */
    fl_map inlinees; /* by id: the offset in `tables` of where its source starts */
    fl_bytes tables;
    fl_ranges sequences; /* each value is an offset in `tables` */
    bool is_out_of_memory;
} fl_pdb_lines;

/* Borrows `tables`. False when out of memory. */
bool fl_pdb_lines_read(fl_pdb_lines *lines, const fl_pdb_file *pdb, fl_bytes tables,
                       fl_unit_info *info);
void fl_pdb_lines_free(fl_pdb_lines *lines);

/* Replaces `out` with an inline site's lines, sorted and disjoint. `chunks` are its procedure's
 * code: the main part, then those that were separated from it. False when out of memory. */
bool fl_pdb_read_site_lines(fl_pdb_lines *lines, uint32_t inlinee, fl_bytes annotations,
                            const fl_ranges *chunks, fl_ranges *out);
