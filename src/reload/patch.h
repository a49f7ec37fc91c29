/* One patch in the making. The session compiles its units, then hands it to each stage in turn:
 *
 *     check layouts -> languages prepare -> bind and link -> languages finish -> send -> commit
 *
 * A stage adds to the plan, or refuses. Only the commit changes the model of the app. */
#pragma once

#include "reload/app.h"
#include "reload/commands/build.h"
#include "reload/connection.h"

typedef enum { FL_UNIT_C, FL_UNIT_CXX, FL_UNIT_OBJC, FL_UNIT_OBJCXX, FL_UNIT_SWIFT } fl_unit_kind;

/* A source file, freshly compiled. Paths are absolute. */
typedef struct {
    fl_unit_kind kind;
    const char *source, *object;
    const char *built_object;     /* what the project's own build made of it, or NULL */
    const char *previous_object;  /* of its last patch that the app took, or NULL */
    const char *folder;           /* where the compiler ran */
    const char *const *arguments; /* the build's command, ending with NULL */
    bool is_unlinked;             /* the link found that the app has none of its code */
} fl_patch_unit;

typedef struct {
    fl_arena arena; /* lasts until the patch is committed or dropped */
    fl_app *app;
    fl_build *build;
    fl_connection *connection; /* NULL when the patch is only written, and no app runs */
    unsigned number;           /* from 1; no two patches of a session share one */
    const char *folder;        /* empty at first, and this patch's own */
    const char *library;       /* where the link is to put its result */
    const char *build_folder;  /* of the project, for its libraries and logs */
    bool may_write_code;       /* false when only pointers can be replaced */
    bool reruns_tests;
    FL_VEC(fl_patch_unit) units;

    fl_plan *plan;             /* the session fills in its sources and library */
    FL_VEC(fl_plan *) helpers; /* each only loads a library that the plan leads to; in the arena */
    size_t first_image; /* of those that it adds to the app, which stay only if it is applied */
    const fl_app_image *home; /* the image whose code it replaces, which the link finds */
    uint64_t slide;           /* once the app has loaded it */
    fl_buffer remarks;        /* whole lines for the user, printed whether or not the patch loads */
} fl_patch;

/* False refuses the patch: `error` says why in one line, and `remarks` may list the details. */
typedef bool fl_patch_stage(fl_patch *patch, fl_error *error);

/* Adds an indented line to the remarks. */
FL_PRINTF(2) void fl_patch_remark(fl_patch *patch, const char *format, ...);

/* What the build's command asks of a C, C++ or Objective-C compiler. */
bool fl_unit_is_optimised(const fl_patch_unit *unit);
bool fl_unit_omits_types(const fl_patch_unit *unit);

static inline bool fl_patch_has(const fl_patch *patch, fl_unit_kind kind) {
    for (size_t i = 0; i < patch->units.count; i++) {
        if (patch->units.items[i].kind == kind) {
            return true;
        }
    }
    return false;
}
