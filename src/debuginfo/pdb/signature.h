/* A function's name with its parameters, spelt as Sentry does. What cannot be read is `?`. */
#pragma once

#include "base/buffer.h"
#include "debuginfo/pdb/types.h"

/* `name` already has its scope. Without a function's type it is written alone. */
void fl_pdb_put_procedure(fl_buffer *out, const fl_pdb_types *types, fl_str name, uint32_t type);

/* The function that a record in the list of ids stands for. */
void fl_pdb_put_function_id(fl_buffer *out, const fl_pdb_types *types, uint32_t id,
                            bool with_parameters);
