/* The file that holds an image's unwind tables, beside its index or in the cache. */
#pragma once

#include "store/open_files.h"
#include "store/unwind_tables.h"

#define FL_UNWIND_MAGIC "FLUNWIND"

enum { FL_UNWIND_VERSION = 1 };

bool fl_unwind_file_write(const char *path, const fl_unwind_tables *tables, fl_error *error);

/* The tables borrow `file`. False, with no tables, when it is damaged or of another version. */
bool fl_unwind_file_read(fl_bytes file, fl_unwind_tables *tables);

/* No tables when there is no such file, or when it cannot be used, which sets `*is_malformed`. */
fl_unwind_tables fl_borrow_unwind_file(fl_loans *loans, const char *path, bool *is_malformed);
