/* Where Apple's runtime and GCC's differ. */
#pragma once

#include "objc/types.h"

/* Finds the platform's own functions, and a handle in which dlsym finds the common ones. */
bool fl_objc_open_runtime(void **handle);

/* Makes a changed implementation take effect in the class and its subclasses. */
void fl_objc_flush_methods(fl_id cls);

/* Of a class, this is its metaclass. */
fl_id fl_objc_class_of(fl_id object);

/* What to call, cast to the method's type, to send a message. Not for methods that return a
 * structure in memory. A message to NULL gives zero. */
fl_imp fl_objc_sender(fl_id object, fl_sel selector);
