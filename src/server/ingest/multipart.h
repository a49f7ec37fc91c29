/* Splitting a multipart/form-data body that is in memory. The HTTP server splits only what arrives
 * as it is, and Crashpad compresses its forms whole. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

enum { FL_MAX_FORM_PARTS = 512 };

typedef struct {
    fl_str name, content_type, contents;
    fl_str filename; /* its pointer is NULL in a plain field */
} fl_form_part;

typedef FL_VEC(fl_form_part) fl_form;

/* The parts borrow from `body`. Free the form whatever the result. */
bool fl_form_read(fl_form *form, fl_str content_type, fl_str body, fl_error *error);

/* The contents of the first part of that name. Their pointer is NULL when there is none. */
fl_str fl_form_get(const fl_form *form, const char *name);
