#pragma once

#include "reload/commands/command.h"

typedef struct {
    const char *object;          /* for a storyboard or xib, the folder that takes the result */
    const char *dependency_file; /* or NULL */
    const char *const *extra;    /* NULL, or ends with one; these come last, so they win */
} fl_rewrite;
