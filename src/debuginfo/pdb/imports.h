/* With link-time code generation, a module may inline a function whose id another module has. */
#pragma once

#include "debuginfo/pdb/file.h"

/* One thread's memory, for one PDB. A zeroed one is ready. */
typedef struct {
    FL_VEC(fl_bytes) sources; /* the current module's imports, by the module that they are from */
    fl_map exports;           /* by module and its own id: the id in the PDB's list */
    fl_map modules_read;
} fl_pdb_imports;

/* Takes the table of the module that is decoded next. Both are false when out of memory. */
bool fl_pdb_imports_start(fl_pdb_imports *imports, fl_bytes table);

/* Turns an imported id into one in the PDB's list, or 0. Leaves any other as it is. */
bool fl_pdb_imports_resolve(fl_pdb_imports *imports, const fl_pdb_file *pdb, uint32_t *id);
void fl_pdb_imports_free(fl_pdb_imports *imports);
