/* The one way in which C code reaches the Objective-C runtime, Apple's or GCC's. The runtime is
 * found in the running process, so nothing links against it. None of this is for the crash path:
 * the runtime locks and allocates. */
#pragma once

#include "objc/platform.h"

/* The functions that both runtimes export, under their own names. */
typedef struct {
    fl_id (*objc_lookUpClass)(const char *name);
    int (*objc_getClassList)(fl_id *classes, int capacity);
    fl_id (*objc_allocateClassPair)(fl_id superclass, const char *name, size_t extra_bytes);
    void (*objc_registerClassPair)(fl_id cls);
    const char *(*class_getName)(fl_id cls);
    fl_id (*class_getSuperclass)(fl_id cls);
    fl_method (*class_getInstanceMethod)(fl_id cls, fl_sel selector);
    fl_method *(*class_copyMethodList)(fl_id cls, unsigned *count);
    bool (*class_addMethod)(fl_id cls, fl_sel selector, fl_imp imp, const char *types);
    fl_sel (*method_getName)(fl_method method);
    const char *(*method_getTypeEncoding)(fl_method method);
    fl_imp (*method_getImplementation)(fl_method method);
    fl_imp (*method_setImplementation)(fl_method method, fl_imp imp);
    fl_sel (*sel_registerName)(const char *name);
    const char *(*sel_getName)(fl_sel selector);
    bool (*sel_isEqual)(fl_sel a, fl_sel b); /* GCC's selectors cannot be compared with == */
} fl_objc_runtime;

/* NULL while the process has no runtime. */
const fl_objc_runtime *fl_objc(void);

/* NULL if there is no such class, or no runtime. The functions after this one need a runtime,
 * which any object or class proves. */
fl_id fl_objc_class(const char *name);

const char *fl_objc_class_name_of(fl_id object);
fl_sel fl_objc_selector(const char *name);
bool fl_objc_responds(fl_id object, const char *selector);

/* FL_OBJC_SEND(void, (fl_id, long), array, "insertObject:atIndex:", item, 0) */
#define FL_OBJC_SEND(result, parameters, object, selector, ...)                                    \
    __extension__({                                                                                \
        fl_id receiver_ = (object);                                                                \
        fl_sel selector_ = fl_objc_selector(selector);                                             \
        ((result(*)(fl_id, fl_sel, FL_OBJC_UNWRAP parameters))fl_objc_sender(                      \
            receiver_, selector_))(receiver_, selector_, __VA_ARGS__);                             \
    })
#define FL_OBJC_UNWRAP(...) __VA_ARGS__

/* Messages without arguments. These three take NULL even without a runtime. */
fl_id fl_objc_get(fl_id object, const char *selector);
long fl_objc_get_long(fl_id object, const char *selector);
void fl_objc_call(fl_id object, const char *selector);

/* An autoreleased NSString; and the text of one, or NULL, which lasts as long as the pool. */
fl_id fl_objc_string(const char *text);
const char *fl_objc_text(fl_id string);

/* An autorelease pool. It is NULL without Foundation. */
fl_id fl_objc_pool_push(void);
void fl_objc_pool_pop(fl_id pool);

/* Makes `replacement` the method of `cls` and of the subclasses that inherit it, and leaves the
 * superclass alone. `*original` is set before any thread can reach `replacement`. False if the
 * class has no such method. */
bool fl_objc_hook(fl_id cls, const char *selector, fl_imp replacement, fl_imp *original);
