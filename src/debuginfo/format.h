/* How a debug file that is neither Mach-O nor ELF is identified, divided into units and decoded.
 * Errors give the cause only. */
#pragma once

#include "base/arena.h"
#include "debuginfo/outline.h"
#include "debuginfo/unit_info.h"

typedef struct {
    const void *state;
    size_t unit_number;
    void *scratch;   /* one thread's `scratch_size` bytes: zeroed at first, then as last left */
    fl_arena *arena; /* for strings that are not in the file */
} fl_unit_request;

typedef struct fl_debug_format {
    fl_object_format format;
    /* Is given the first 32 bytes or more, if the file has them. */
    bool (*has_magic)(fl_bytes start);
    /* Reads only headers, into an object of which `format` and `contents` are set. */
    bool (*identify)(fl_object *object, fl_error *error);
    /* The object outlives the outline. `close` gets any state that was set, whatever the result. */
    bool (*open)(const fl_object *object, fl_outline *outline, fl_error *error);
    void (*close)(void *state);
    /* Fills a unit that was just reset. Runs on many threads. False when out of memory. */
    bool (*decode)(const fl_unit_request *request, fl_unit_info *info);
    size_t scratch_size;
    void (*free_scratch)(void *scratch); /* frees what it points to; or NULL */
} fl_debug_format;
