/* The linker's names for code, which are all that a stripped PDB has. */
#pragma once

#include "debuginfo/pdb/file.h"
#include "object/symbol_table.h"

/* Also fills the file's `cpp_publics`. False when out of memory. */
bool fl_pdb_read_publics(fl_pdb_file *pdb, fl_symbol_table *table);
