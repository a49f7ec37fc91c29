/* One hooked method, as its trampoline hands it to the replacement. */
#pragma once

#include "guard/report/own_code.h"
#include "objc/bridge.h"

typedef struct faultline_hook {
    fl_imp replacement; /* first, for the trampolines */
    fl_imp original;    /* NULL where the class inherited the method */
    fl_sel selector;
    fl_id cls;
    const void *context; /* the guard's own */
    struct faultline_hook *earlier;
} fl_hook;
