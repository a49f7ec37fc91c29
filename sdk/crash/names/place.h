#pragma once

#include "base/uuid.h"
#include "object/origin.h"

/* A place in code, told in a way that holds for any run, whatever its slide. */
typedef struct {
    fl_uuid image;   /* the id, as a record gives it */
    fl_str path;     /* identifies the image when it has no id */
    uint64_t offset; /* from the image's start; for a return address, less one */

    /* The answer. Both strings end with a NUL, and are empty when the function has no name. */
    fl_str name;              /* "-[Cart total]"; demangled, if its language's runtime is loaded */
    fl_str symbol;            /* before demangling */
    uint64_t function_offset; /* where the function starts, named or not; 0 when not known */
    fl_origin origin;
} fl_code_place;
