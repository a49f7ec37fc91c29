/* The stacks that Sentry's fork of Crashpad walks on the device and adds to its dumps. */
#pragma once

#include "report/read/minidump/container.h"

typedef struct {
    fl_bytes threads, frames, names;
    fl_map offsets; /* of each thread's entry, plus one, by its id */
} fl_client_stacks;

/* Empty when the stream is absent or damaged. Free its map. */
fl_client_stacks fl_minidump_client_stacks(fl_minidump *dump);

/* Gives the newest stack the frames that the device found for its thread. False with none. */
bool fl_add_client_frames(fl_minidump *dump, const fl_client_stacks *stacks);
