/* Which ivars the running classes have no room for, from the symbols of the app and its patches. */
#pragma once

#include "reload/app.h"

typedef struct {
    fl_str owner, name;
    bool is_in_library; /* and not just in an earlier patch */
} fl_added_ivar;

typedef FL_VEC(fl_added_ivar) fl_added_ivars;

static inline uint64_t fl_objc_member_key(fl_str owner, fl_str name) {
    return fl_str_hash(owner) * 31 + fl_str_hash(name);
}

/* Lists each ivar that `library` or an earlier patch gives a class, and that the class lacked when
 * it was loaded. The names are borrowed from the images. False when out of memory. */
bool fl_objc_find_added_ivars(const fl_app *app, const fl_app_image *library,
                              fl_added_ivars *added);
