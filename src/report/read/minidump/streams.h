/* The readers of a minidump's streams, in the order in which they run. */
#pragma once

#include "report/read/minidump/container.h"

/* The thread that crashed or asked for the dump. */
typedef struct {
    bool is_known;
    uint32_t id;
    fl_bytes
        context; /* at the fault, where the thread's own is that of its handler; may be empty */
} fl_blamed_thread;

bool fl_minidump_read_system(fl_minidump *dump, fl_error *error);
void fl_minidump_read_modules(fl_minidump *dump);
void fl_minidump_read_process(fl_minidump *dump);
void fl_minidump_read_annotations(fl_minidump *dump);
fl_blamed_thread fl_minidump_read_exception(fl_minidump *dump);
bool fl_minidump_read_threads(fl_minidump *dump, fl_blamed_thread blamed, fl_error *error);
