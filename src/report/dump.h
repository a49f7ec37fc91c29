/* What a minidump holds besides a report. Its stacks come as registers and memory, with only their
 * first frame, and have to be walked. */
#pragma once

#include "base/str.h"

typedef enum {
    FL_DUMP_OTHER_OS,
    FL_DUMP_WINDOWS,
    FL_DUMP_MACOS,
    FL_DUMP_IOS,
    FL_DUMP_LINUX,
    FL_DUMP_ANDROID
} fl_dump_os;

/* How a frame was found, from the least to the most certain way. */
typedef enum {
    FL_TRUST_NONE,
    FL_TRUST_SCAN,
    FL_TRUST_CFI_SCAN,
    FL_TRUST_FRAME_POINTER,
    FL_TRUST_CFI,
    FL_TRUST_PREWALKED,
    FL_TRUST_CONTEXT
} fl_trust;

/* Symbolicator's word, which is empty for FL_TRUST_NONE. */
static inline const char *fl_trust_name(fl_trust trust) {
    static const char *const names[] = {"", "scan", "cfiscan", "fp", "cfi", "prewalked", "context"};
    return names[trust];
}

typedef struct {
    uint64_t address;
    fl_bytes bytes;
} fl_memory_region;

typedef struct {
    bool is_present;
    fl_dump_os os;
    fl_str reason;    /* as Symbolicator's `crash_reason`; empty with no exception */
    uint64_t address; /* the exception's */
    fl_str assertion;
    fl_str first_debug_file; /* to ask sources for in place of the first image's own, if any */
} fl_dump;
