/* Decoding one module of a PDB into functions, inlined calls and line rows. */
#pragma once

#include "base/buffer.h"
#include "debuginfo/pdb/imports.h"
#include "debuginfo/pdb/layers.h"
#include "debuginfo/pdb/lines.h"

typedef struct {
    uint32_t inlinee;
    uint32_t depth; /* 0 for a call that the procedure itself makes */
    fl_bytes annotations;
} fl_pdb_site;

/* One thread's memory, for one PDB. A zeroed one is ready. */
typedef struct {
    fl_arena module_memory;
    fl_pdb_lines lines;
    fl_pdb_layers layers;
    fl_pdb_imports imports;
    fl_buffer name;
    fl_map inlinee_names;  /* by id and language: an fl_str, which serves every module */
    fl_map inlinee_places; /* by id: the name's place in this unit's strings */
    fl_map procedure_starts;

    /* Of the procedure that is being read. */
    fl_ranges chunks, spare, code, site_lines;
    FL_VEC(fl_pdb_site) sites;
    FL_VEC(fl_pdb_layer) callers;
} fl_pdb_decoder;

/* Names go to `arena`, which must be the same each time. False when out of memory. */
bool fl_pdb_decode(fl_pdb_decoder *decoder, const fl_pdb_file *pdb, size_t module_number,
                   fl_arena *arena, fl_unit_info *info);
void fl_pdb_decoder_free(fl_pdb_decoder *decoder);
