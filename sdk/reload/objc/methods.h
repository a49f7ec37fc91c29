/* Changes to the method tables of running classes. For a class method, `cls` is the metaclass. */
#pragma once

#include "base/map.h"
#include "reload/objc/definitions.h"

/* Its own or inherited. This sends no message, so no +initialize runs. */
bool fl_class_has_method(fl_id cls, const char *selector);

/* Adds a method that is new or was removed. A changed one is left alone: whoever swizzled it holds
 * its old address, which leads to the new code. */
void fl_method_install(fl_id cls, const fl_method_definition *method, bool is_changed);

/* Takes back the install of a method that the class did not have. */
void fl_method_uninstall(fl_id cls, const fl_method_definition *method);

/* Removes the method that a symbol names, if `imp` is what its class has for it. */
void fl_method_remove(const char *symbol, fl_imp imp);

/* For when no code may be written. Replaces old addresses by new ones wherever swizzling may have
 * put them: under any selector of any class, and in the variables of the image that has them.
 * Each new address that the app can now reach is put in `reached`. */
void fl_methods_replace(const fl_map *new_by_old, fl_map *reached);

/* The rest differs between the runtimes. */

/* The class and selector of the method that a symbol names. */
bool fl_method_of_symbol(const char *symbol, fl_id *cls, fl_sel *selector);

/* Makes the class answer as if it had never had the method. */
void fl_method_retire(fl_id cls, fl_method method);

typedef void fl_variables_visitor(fl_bytes variables, const void *context);

/* Visits the writable data of the image that holds `address`. */
void fl_visit_variables(uintptr_t address, fl_variables_visitor *visit, const void *context);
