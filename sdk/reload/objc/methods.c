#include "reload/objc/methods.h"

#include "objc/classes.h"
#include "objc/platform.h"
#include "reload/library.h"

/* By method: what it ran before a reloaded category overrode it. */
static fl_map overridden;

/* The class's own method that has this selector, this implementation, or both. */
static fl_method find_own(fl_id cls, fl_sel selector, fl_imp imp) {
    const fl_objc_runtime *objc = fl_objc();
    unsigned count = 0;
    fl_method *methods = objc->class_copyMethodList(cls, &count);
    fl_method found = NULL;
    for (unsigned i = 0; i < count && !found; i++) {
        if ((!selector || objc->sel_isEqual(objc->method_getName(methods[i]), selector)) &&
            (!imp || objc->method_getImplementation(methods[i]) == imp)) {
            found = methods[i];
        }
    }
    free((void *)methods);
    return found;
}

bool fl_class_has_method(fl_id cls, const char *selector) {
    while (cls && !find_own(cls, fl_objc_selector(selector), NULL)) {
        cls = fl_objc()->class_getSuperclass(cls);
    }
    return cls;
}

void fl_method_install(fl_id cls, const fl_method_definition *method, bool is_changed) {
    fl_sel selector = fl_objc_selector(method->name);
    fl_method own = find_own(cls, selector, NULL);
    if (!own) {
        fl_objc()->class_addMethod(cls, selector, method->imp, method->types);
    } else if (!is_changed && !find_own(cls, NULL, method->imp)) {
        fl_map_put(&overridden, (uintptr_t)own, (uintptr_t)fl_objc_exchange(own, method->imp));
    } else {
        return;
    }
    fl_objc_flush_methods(cls);
}

void fl_method_uninstall(fl_id cls, const fl_method_definition *method) {
    fl_method own = find_own(cls, fl_objc_selector(method->name), method->imp);
    if (own) {
        fl_method_retire(cls, own);
        fl_objc_flush_methods(cls);
    }
}

/* A hook has taken the method's place, and goes on to what the class now inherits. */
static void bypass(fl_id cls, fl_sel selector, fl_imp imp) {
    const fl_objc_runtime *objc = fl_objc();
    fl_method moved = find_own(cls, NULL, imp);
    fl_id superclass = objc->class_getSuperclass(cls);
    fl_method inherited = superclass ? objc->class_getInstanceMethod(superclass, selector) : NULL;
    if (moved && inherited) {
        fl_objc_exchange(moved, objc->method_getImplementation(inherited));
    }
}

void fl_method_remove(const char *symbol, fl_imp imp) {
    fl_id cls = NULL;
    fl_sel selector = NULL;
    if (!fl_method_of_symbol(symbol, &cls, &selector)) {
        return;
    }
    fl_method own = find_own(cls, selector, imp);
    fl_imp earlier = (fl_imp)fl_map_get_pointer(&overridden, (uintptr_t)own);
    if (!own) {
        bypass(cls, selector, imp);
    } else if (earlier) {
        fl_map_remove(&overridden, (uintptr_t)own);
        fl_objc_exchange(own, earlier);
    } else {
        fl_method_retire(cls, own);
    }
    fl_objc_flush_methods(cls);
}

typedef struct {
    const fl_map *new_by_old;
    fl_map *reached, *visited;
    bool is_in_patch;
} search;

static void replace_in_class(fl_id cls, const search *s) {
    unsigned count = 0;
    fl_method *methods = fl_objc()->class_copyMethodList(cls, &count);
    bool is_changed = false;
    for (unsigned i = 0; i < count; i++) {
        fl_imp old = fl_objc()->method_getImplementation(methods[i]);
        fl_imp replacement = (fl_imp)fl_map_get_pointer(s->new_by_old, (uintptr_t)old);
        if (replacement) {
            fl_objc_exchange(methods[i], replacement);
            fl_map_put(s->reached, (uintptr_t)replacement, true);
            is_changed = true;
        }
    }
    free((void *)methods);
    if (is_changed) {
        fl_objc_flush_methods(cls);
    }
}

static void replace_in_variables(fl_bytes variables, const void *context) {
    const search *s = context;
    uintptr_t start = (uintptr_t)variables.ptr, end = start + variables.len;
    if (fl_map_get(s->visited, start)) {
        return;
    }
    fl_map_put(s->visited, start, true);
    for (uintptr_t at = (start + 7) & ~(uintptr_t)7; at + sizeof at <= end; at += sizeof at) {
        uintptr_t *word = fl_at_address(at);
        uintptr_t old = *word, replacement = old ? fl_map_get(s->new_by_old, old) : 0;
        /* A patch's unregistered copy of a class holds every address, and nobody calls through it.
         */
        if (replacement &&
            __atomic_compare_exchange_n(word, &old, replacement, false, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED) &&
            !s->is_in_patch) {
            fl_map_put(s->reached, replacement, true);
        }
    }
}

void fl_methods_replace(const fl_map *new_by_old, fl_map *reached) {
    fl_map visited = {0};
    search s = {.new_by_old = new_by_old, .reached = reached, .visited = &visited};
    int count = fl_objc()->objc_getClassList(NULL, 0);
    fl_id *classes = (fl_id *)calloc((size_t)count + 1, sizeof *classes);
    int listed = classes ? fl_objc()->objc_getClassList(classes, count) : 0;
    for (int i = 0; i < listed && i < count; i++) {
        replace_in_class(classes[i], &s);
        replace_in_class(fl_objc_class_of(classes[i]), &s);
    }
    free((void *)classes);

    for (size_t i = 0; i < new_by_old->capacity; i++) {
        fl_loaded_image image;
        if (new_by_old->slots[i].value && fl_images_find(new_by_old->slots[i].key, &image)) {
            s.is_in_patch = fl_is_patch(&image);
            fl_visit_variables(new_by_old->slots[i].key, replace_in_variables, &s);
        }
    }
    fl_map_free(&visited);
    for (size_t i = 0; i < overridden.capacity; i++) {
        uint64_t *earlier = &overridden.slots[i].value;
        uint64_t replacement = fl_map_get(new_by_old, *earlier);
        if (replacement) {
            *earlier = replacement;
            fl_map_put(reached, replacement, true);
        }
    }
}
