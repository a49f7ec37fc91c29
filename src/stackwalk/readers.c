#include "stackwalk/readers.h"

const fl_table_reader fl_table_readers[FL_UNWIND_KIND_COUNT] = {
    [FL_UNWIND_COMPACT] = {NULL, NULL},
};
