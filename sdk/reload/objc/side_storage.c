#include "reload/objc/side_storage.h"

#include "base/map.h"
#include "reload/objc/trampolines.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdalign.h>

enum { GETTER, SETTER, ACCESSORS };
enum { MAX_PROPERTIES = FL_TRAMPOLINE_COUNT / ACCESSORS };

/* Its strings are a patch's, which is never unloaded. */
typedef struct {
    const char *class_name, *name, *type;
    size_t size;
    struct {
        fl_imp imp;
        size_t ivar_offset, self_position;
    } accessors[ACCESSORS];
} property;

typedef struct value {
    struct value *next;
    const property *property;
    alignas(16) char bytes[];
} value;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static property properties[MAX_PROPERTIES];
static size_t property_count;
static fl_map values_by_object;
static fl_imp original_dealloc;

static value *value_of(uintptr_t object, const property *wanted) {
    value *first = fl_map_get_pointer(&values_by_object, object);
    for (value *found = first; found; found = found->next) {
        if (found->property == wanted) {
            return found;
        }
    }
    value *added = calloc(1, sizeof *added + wanted->size);
    if (!added || !fl_map_put(&values_by_object, object, (uintptr_t)added)) {
        abort(); /* an accessor has no way to fail */
    }
    added->next = first;
    added->property = wanted;
    return added;
}

__attribute__((used)) fl_imp fl_accessor_enter(size_t number, uintptr_t *arguments) {
    const property *called = &properties[number / ACCESSORS];
    size_t which = number % ACCESSORS;
    pthread_mutex_lock(&lock);
    uintptr_t *self = &arguments[called->accessors[which].self_position];
    *self = (uintptr_t)value_of(*self, called)->bytes - called->accessors[which].ivar_offset;
    fl_imp accessor = called->accessors[which].imp;
    pthread_mutex_unlock(&lock);
    return accessor;
}

/* The setter knows whether to release the object, or to unregister a weak reference. */
static void clear(value *held, fl_sel selector) {
    pthread_mutex_lock(&lock);
    property owner = *held->property;
    pthread_mutex_unlock(&lock);
    if (owner.type[0] == '@' && owner.accessors[SETTER].imp) {
        ((void (*)(uintptr_t, fl_sel, fl_id))owner.accessors[SETTER].imp)(
            (uintptr_t)held->bytes - owner.accessors[SETTER].ivar_offset, selector, NULL);
    }
}

static void dealloc(fl_id self, fl_sel selector) {
    pthread_mutex_lock(&lock);
    value *held = fl_map_get_pointer(&values_by_object, (uintptr_t)self);
    if (held) {
        fl_map_remove(&values_by_object, (uintptr_t)self);
    }
    pthread_mutex_unlock(&lock);
    while (held) {
        value *next = held->next;
        clear(held, selector);
        free(held);
        held = next;
    }
    ((void (*)(fl_id, fl_sel))original_dealloc)(self, selector);
}

static property *find(const fl_definition *owner, const fl_ivar_definition *ivar) {
    for (size_t i = 0; i < property_count; i++) {
        if (strcmp(properties[i].class_name, owner->class_name) == 0 &&
            strcmp(properties[i].name, ivar->name) == 0) {
            return &properties[i];
        }
    }
    return NULL;
}

static bool descends_from_nsobject(fl_id cls) {
    fl_id root = fl_objc_class("NSObject");
    while (cls && cls != root) {
        cls = fl_objc()->class_getSuperclass(cls);
    }
    return cls;
}

/* Only the class's .cxx_construct says that some ivar has a constructor, and not which. */
static bool may_need_constructor(const fl_definition *owner, const fl_ivar_definition *ivar) {
    for (size_t i = 0; ivar->type[0] == '{' && i < owner->methods.count; i++) {
        if (strcmp(owner->methods.items[i].name, ".cxx_construct") == 0) {
            return true;
        }
    }
    return false;
}

bool fl_side_storage_check(const fl_definition *owner, const fl_ivar_definition *ivar,
                           size_t *pending, fl_error *error) {
    const property *known = find(owner, ivar);
    if (known && strcmp(known->type, ivar->type) != 0) {
        return fl_fail(error, "class %s: the type of ivar %s changed", owner->class_name,
                       ivar->name);
    }
    if (!descends_from_nsobject(fl_objc_class(owner->class_name))) {
        return fl_fail(error, "class %s: ivar %s is new, and the class is no NSObject",
                       owner->class_name, ivar->name);
    }
    if (may_need_constructor(owner, ivar)) {
        return fl_fail(error, "class %s: ivar %s is new, and may need a C++ constructor",
                       owner->class_name, ivar->name);
    }
    *pending += !known;
    return property_count + *pending <= MAX_PROPERTIES ||
           fl_fail(error, "more than %d properties were added since the app started",
                   MAX_PROPERTIES);
}

static size_t position_of_self(const char *types) {
    void (*measure)(const char *, size_t *, size_t *) =
        dlsym(RTLD_DEFAULT, "NSGetSizeAndAlignment");
    size_t size = 0, alignment = 0;
    if (measure && (types[0] == '{' || types[0] == '(')) {
        measure(types, &size, &alignment);
    }
    return fl_result_displaces_self(size);
}

fl_imp fl_side_storage_wrap(const fl_definition *owner, const fl_ivar_definition *ivar,
                            const fl_method_definition *accessor, bool is_setter) {
    if (!original_dealloc) {
        fl_objc_hook(fl_objc_class("NSObject"), "dealloc", (fl_imp)dealloc, &original_dealloc);
    }
    size_t self_position = position_of_self(accessor->types);
    pthread_mutex_lock(&lock);
    property *kept = find(owner, ivar);
    if (!kept) {
        kept = &properties[property_count++];
        *kept = (property){owner->class_name, ivar->name, ivar->type,
                           .size = owner->instance_size - ivar->offset};
    }
    size_t which = is_setter ? SETTER : GETTER;
    kept->accessors[which].imp = accessor->imp;
    kept->accessors[which].ivar_offset = ivar->offset;
    kept->accessors[which].self_position = self_position;
    pthread_mutex_unlock(&lock);
    return fl_accessor_trampoline((size_t)(kept - properties) * ACCESSORS + which);
}

fl_imp fl_side_storage_wrapper_of(fl_imp accessor) {
    for (size_t i = 0; i < property_count * ACCESSORS; i++) {
        if (properties[i / ACCESSORS].accessors[i % ACCESSORS].imp == accessor) {
            return fl_accessor_trampoline(i);
        }
    }
    return NULL;
}
