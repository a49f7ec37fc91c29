/* An open PDB: what the decoders of all its modules share. It does not change once it is open. */
#pragma once

#include "debuginfo/pdb/addresses.h"
#include "debuginfo/pdb/types.h"

typedef struct {
    fl_pdb_headers headers;
    fl_pdb_addresses addresses;
    fl_pdb_types types;
    fl_pdb_modules modules;
    fl_map modules_by_name; /* by fl_pdb_module_key: the position in `modules`, plus 1 */
    fl_map cpp_publics;     /* the original addresses at which a C++ name is public */
    fl_bytes strings;
} fl_pdb_file;

/* A hash that ignores letter case. */
static inline uint64_t fl_pdb_module_key(fl_str name) {
    uint64_t key = 0;
    for (size_t i = 0; i < name.len; i++) {
        key = (key ^ (uint8_t)fl_lower(name.ptr[i])) * 0x100000001b3U;
    }
    return key;
}

/* The tables that follow a module's symbols. False when out of memory. */
static inline bool fl_pdb_read_tables(const fl_pdb_file *pdb, const fl_pdb_module *module,
                                      fl_arena *arena, fl_bytes *tables) {
    return fl_msf_read_part(&pdb->headers.msf, module->stream, module->tables_offset,
                            module->tables_size, arena, tables);
}
