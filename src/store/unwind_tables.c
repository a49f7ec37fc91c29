#include "store/unwind_tables.h"

void fl_put_unwind_tables(fl_buffer tables[FL_UNWIND_KIND_COUNT], const fl_debug_file *file) {
    (void)tables;
    (void)file;
}
