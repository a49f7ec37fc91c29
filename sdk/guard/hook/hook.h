/* How the guards hook methods. One function may replace a method in many classes: a trampoline
 * hands it the hook in place of the selector, and the hook knows the original.
 *
 *     static fl_id object_at(fl_id self, const fl_hook *hook, size_t index) {
 *         return FL_HOOK_ORIGINAL(fl_id, (size_t), hook, self, index);
 *     }
 *
 * A method that returns a structure of over 16 bytes cannot be hooked in this way. */
#pragma once

#include "guard/hook/hook_entry.h"

typedef struct {
    const char *selector;
    const char *types; /* such as "@@:Q"; see encoding.h for what counts as equal */
    fl_imp replacement;
    const void *context;
} fl_hook_spec;

/* Hooks a method that `cls` has or inherits; a metaclass stands for class methods. A superclass
 * is never altered. NULL if `cls` is NULL, or there is no such method, or its types differ. Doing
 * it again gives the first hook. Nothing is kept of `spec` but its replacement and context. */
const fl_hook *fl_hook_method(fl_id cls, const fl_hook_spec *spec);

/* The same, but NULL for a method that `cls` only inherits. */
const fl_hook *fl_hook_own_method(fl_id cls, const fl_hook_spec *spec);

/* The same for a method from `cls`'s own list. Follow a class's with fl_objc_flush_methods. */
const fl_hook *fl_hook_listed_method(fl_id cls, fl_method method, const fl_hook_spec *spec);

/* The superclass's method as it is now, so that a later hook there is not skipped. */
fl_imp fl_hook_inherited(const fl_hook *hook);

static inline fl_imp fl_hook_original(const fl_hook *hook) {
    return __builtin_expect(hook->original != NULL, 1) ? hook->original : fl_hook_inherited(hook);
}

#define FL_HOOK_ORIGINAL(result, parameters, hook, self, ...)                                      \
    ((result(*)(fl_id, fl_sel, FL_OBJC_UNWRAP parameters))fl_hook_original(hook))(                 \
        self, (hook)->selector, __VA_ARGS__)

/* For a method without arguments. */
#define FL_HOOK_ORIGINAL_0(result, hook, self)                                                     \
    ((result(*)(fl_id, fl_sel))fl_hook_original(hook))(self, (hook)->selector)
