/* Refusing new code that would misread the running app's memory. The app's DWARF says how its C,
 * C++ and Objective-C types, variables and functions are laid out, and a new object must agree. */
#pragma once

#include "base/buffer.h"
#include "object/arch.h"

typedef struct fl_layouts fl_layouts;

/* NULL when out of memory. */
fl_layouts *fl_layouts_create(void);
void fl_layouts_destroy(fl_layouts *layouts);

/* Indexes the DWARF of one of the app's images: its own, or that of the dSYM beside it, or that of
 * the objects in its debug map. An image with none adds nothing. Call it once, at connection. */
bool fl_layouts_add_image(fl_layouts *layouts, const char *path, fl_arch arch, fl_error *error);

/* Does the running app's half of the next check of `source`, best while the compiler runs. */
void fl_layouts_prepare(fl_layouts *layouts, const char *source);

typedef struct {
    const char *object;
    bool is_optimised;
    bool omits_types; /* the app's build asked for less than all debug information */
    bool is_applied;  /* the app holds it already, and its source may have changed since */

    bool is_checked;    /* false when the object, or the app, has no readable types for the file */
    fl_buffer warnings; /* whole lines; the caller frees it */
} fl_layout_check;

/* False, naming the type and field, when the object file is unsafe to load. */
bool fl_layouts_check(fl_layouts *layouts, fl_layout_check *check, fl_error *error);

/* Whether the objects checked for this patch leave the function at a linked address as it was. */
bool fl_layouts_is_unedited(const fl_layouts *layouts, uint64_t address);

/* Ends a patch. If it was applied, later objects must also agree with what its objects introduced.
 * False when out of memory. */
bool fl_layouts_settle(fl_layouts *layouts, bool was_applied);
