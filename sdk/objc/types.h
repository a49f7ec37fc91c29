/* The runtime's handles, under names that do not clash with its own headers. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct fl_objc_object *fl_id; /* an object or a class */
typedef const struct fl_objc_selector *fl_sel;
typedef struct fl_objc_method *fl_method;
typedef void (*fl_imp)(void);
