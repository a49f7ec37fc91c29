#include "reload/objc/objc.h"

#include "reload/objc/methods.h"
#include "reload/objc/side_storage.h"

#include <dlfcn.h>

typedef struct {
    FL_VEC(fl_objc_fact) facts;
    fl_definitions definitions;
    fl_map new_by_old; /* the addresses of changed methods */
    fl_map changed;    /* their new addresses */
    fl_map introduced; /* the definitions of methods that were added before the switch */
    fl_map reached;    /* the new addresses that replaced an old one */
    fl_buffer *remarks;
    bool replaces_pointers;
} class_update;

/* From the check until the commit or refusal. A plan has one such task at most. */
static class_update current;

static bool read_facts(class_update *update, fl_bytes work, uintptr_t slide, fl_error *error) {
    for (fl_cursor cursor = fl_cursor_of(work); fl_cursor_left(&cursor);) {
        fl_objc_fact fact;
        if (!fl_objc_fact_read(&cursor, &fact)) {
            return fl_fail(error, "the Objective-C part of the plan is damaged");
        }
        if (!fl_objc()) {
            return fl_fail(error, "the app has no Objective-C runtime");
        }
        if (!fl_vec_push(&update->facts, fact) ||
            (fact.kind == FL_OBJC_CHANGED &&
             !(fl_map_put(&update->new_by_old, fact.value, fact.address + slide) &&
               fl_map_put(&update->changed, fact.address + slide, true)))) {
            return fl_fail_memory(error);
        }
        update->replaces_pointers |= fact.kind == FL_OBJC_NO_REDIRECTS;
        if (!fl_definitions_read(&update->definitions, &fact, slide, error)) {
            return false;
        }
    }
    return true;
}

static const void *live_ivar(const fl_definition *owner, const fl_ivar_definition *ivar) {
    const void *(*find)(fl_id, const char *) = dlsym(RTLD_DEFAULT, "class_getInstanceVariable");
    return owner->is_new_class ? NULL : find(fl_objc_class(owner->class_name), ivar->name);
}

static bool is_added(const fl_definition *owner, const fl_ivar_definition *ivar) {
    return !owner->is_new_class && !live_ivar(owner, ivar);
}

/* The build side compares one patch with the last, so it misses an ivar that went and came back. */
static bool has_moved(const fl_definition *owner, const fl_ivar_definition *ivar) {
    ptrdiff_t (*offset_of)(const void *) = dlsym(RTLD_DEFAULT, "ivar_getOffset");
    const void *live = live_ivar(owner, ivar);
    return live && (size_t)offset_of(live) != ivar->offset;
}

static const fl_objc_fact *find_property(const class_update *update, const fl_definition *owner,
                                         const fl_ivar_definition *ivar) {
    for (size_t i = 0; i < update->facts.count; i++) {
        const fl_objc_fact *fact = &update->facts.items[i];
        if (fl_str_is(fact->owner, owner->class_name) && fl_str_is(fact->name, ivar->name)) {
            return fact;
        }
    }
    return NULL;
}

static bool check_ivars(const class_update *update, const fl_definition *owner, size_t *pending,
                        fl_error *error) {
    for (size_t i = 0; i < owner->ivars.count; i++) {
        const fl_ivar_definition *ivar = &owner->ivars.items[i];
        if (has_moved(owner, ivar)) {
            return fl_fail(error, "class %s: ivar %s has moved", owner->class_name, ivar->name);
        }
        if (!is_added(owner, ivar)) {
            continue;
        }
        const fl_objc_fact *property = find_property(update, owner, ivar);
        if (!property || property->kind == FL_OBJC_EXPOSED_IVAR) {
            return fl_fail(error, "class %s: existing objects have no room for the new ivar %s; %s",
                           owner->class_name, ivar->name,
                           property ? "reach it only through synthesized accessors, or relaunch"
                                    : "make it a property, or relaunch");
        }
        if (!fl_side_storage_check(owner, ivar, pending, error)) {
            return false;
        }
    }
    return true;
}

static void forget(class_update *update) {
    for (size_t i = 0; i < update->definitions.list.count; i++) {
        fl_vec_free(&update->definitions.list.items[i].methods);
        fl_vec_free(&update->definitions.list.items[i].ivars);
    }
    fl_vec_free(&update->definitions.list);
    fl_vec_free(&update->definitions.modules);
    fl_vec_free(&update->facts);
    fl_map_free(&update->new_by_old);
    fl_map_free(&update->changed);
    fl_map_free(&update->reached);
    fl_map_free(&update->introduced);
    *update = (class_update){0};
}

static bool check(fl_reloading *reloading, const fl_plan_task *task, fl_error *error) {
    forget(&current); /* what a refused patch left */
    bool is_safe = read_facts(&current, task->data, reloading->slide, error);
    size_t pending = 0;
    for (size_t i = 0; is_safe && i < current.definitions.list.count; i++) {
        is_safe = check_ivars(&current, &current.definitions.list.items[i], &pending, error);
    }
    return is_safe;
}

static void wrap_accessors(const class_update *update, fl_definition *owner,
                           const fl_ivar_definition *ivar) {
    const fl_objc_fact *property = find_property(update, owner, ivar);
    for (size_t i = 0; i < owner->methods.count; i++) {
        fl_method_definition *method = &owner->methods.items[i];
        bool is_setter = fl_str_is(property->setter, method->name);
        if (!method->is_class_method && (is_setter || fl_str_is(property->getter, method->name))) {
            method->imp = fl_side_storage_wrap(owner, ivar, method, is_setter);
        }
    }
}

/* A patch's method list may give a changed method by its first address, which is redirected. */
static bool is_changed(const class_update *update, const fl_method_definition *method) {
    return fl_map_get(&update->changed, (uintptr_t)method->imp) ||
           fl_map_get(&update->new_by_old, (uintptr_t)method->imp);
}

static bool is_load(const fl_method_definition *method) {
    return method->is_class_method && strcmp(method->name, "load") == 0;
}

/* GCC's runtime knows by its address that a +load has run, and would run another again. */
static void spare_if_load(class_update *update, fl_id cls, const fl_method_definition *method) {
    (void)cls;
    const fl_objc_fact *facts = update->facts.items;
    for (size_t i = 0; is_load(method) && i < update->facts.count; i++) {
        if (fl_map_get(&update->new_by_old, facts[i].value) == (uintptr_t)method->imp) {
            fl_map_remove(&update->new_by_old, facts[i].value);
        }
    }
}

static fl_id holder_of(fl_id cls, const fl_method_definition *method) {
    return method->is_class_method ? fl_objc_class_of(cls) : cls;
}

/* The patch's .cxx_construct and .cxx_destruct would reach ivars that objects lack. */
static void install(class_update *update, fl_id cls, const fl_method_definition *method) {
    if (method->name[0] != '.' && !is_load(method)) {
        fl_method_install(holder_of(cls, method), method, is_changed(update, method));
    }
}

static void install_if_unheard_of(class_update *update, fl_id cls,
                                  const fl_method_definition *method) {
    if (!fl_class_has_method(holder_of(cls, method), method->name)) {
        install(update, cls, method);
        fl_map_put(&update->introduced, (uintptr_t)method, true);
    }
}

static void remove_if_introduced(class_update *update, fl_id cls,
                                 const fl_method_definition *method) {
    if (fl_map_get(&update->introduced, (uintptr_t)method)) {
        fl_method_uninstall(holder_of(cls, method), method);
    }
}

/* A hook took its place, and keeps its old address where the search for them does not reach. */
static void list_if_lost(class_update *update, fl_id cls, const fl_method_definition *method) {
    uint64_t address = fl_map_get(&update->new_by_old, (uintptr_t)method->imp);
    address = address ? address : (uintptr_t)method->imp;
    if (!is_load(method) && fl_map_get(&update->changed, address) &&
        !fl_map_get(&update->reached, address)) {
        fl_printf(update->remarks, "  did not reload behind its hook: %c[%s %s]\n",
                  method->is_class_method ? '+' : '-', fl_objc()->class_getName(cls), method->name);
    }
}

static void run_if_new_load(class_update *update, fl_id cls, const fl_method_definition *method) {
    if (is_load(method) && !is_changed(update, method)) {
        ((void (*)(fl_id, fl_sel))method->imp)(cls, fl_objc_selector("load"));
    }
}

/* Those of categories and of known classes. A new class is registered with its own. */
static void for_each_method(class_update *update,
                            void (*visit)(class_update *, fl_id, const fl_method_definition *)) {
    for (size_t i = 0; i < update->definitions.list.count; i++) {
        const fl_definition *owner = &update->definitions.list.items[i];
        fl_id cls = owner->is_new_class ? NULL : fl_objc_class(owner->class_name);
        for (size_t j = 0; cls && j < owner->methods.count; j++) {
            visit(update, cls, &owner->methods.items[j]);
        }
    }
}

static void remove_methods(const class_update *update) {
    for (size_t i = 0; i < update->facts.count; i++) {
        const fl_objc_fact *fact = &update->facts.items[i];
        if (fact->kind == FL_OBJC_REMOVED) {
            fl_imp imp = (fl_imp)fl_at_address(fact->value);
            fl_imp wrapper = fl_side_storage_wrapper_of(imp);
            fl_method_remove(fact->name.ptr, wrapper ? wrapper : imp);
        }
    }
}

/* Adds what the new code needs and the old code never asks for. */
static void introduce(fl_reloading *reloading, const fl_plan_task *task) {
    (void)reloading, (void)task;
    fl_id pool = fl_objc_pool_push();
    fl_definitions_register(&current.definitions);
    for (size_t i = 0; i < current.definitions.list.count; i++) {
        fl_definition *owner = &current.definitions.list.items[i];
        for (size_t j = 0; j < owner->ivars.count; j++) {
            if (is_added(owner, &owner->ivars.items[j])) {
                wrap_accessors(&current, owner, &owner->ivars.items[j]);
            }
        }
    }
    for_each_method(&current, install_if_unheard_of);
    fl_objc_pool_pop(pool);
}

/* Neither runtime lets a loaded class go, but the old code does not know the new ones. */
static void withdraw(fl_reloading *reloading, const fl_plan_task *task) {
    (void)reloading, (void)task;
    for_each_method(&current, remove_if_introduced);
    forget(&current);
}

static void commit(fl_reloading *reloading, const fl_plan_task *task) {
    (void)task;
    current.remarks = &reloading->remarks;
    fl_id pool = fl_objc_pool_push();
    remove_methods(&current);
    for_each_method(&current, install);
    if (current.replaces_pointers) {
        for_each_method(&current, spare_if_load);
        fl_methods_replace(&current.new_by_old, &current.reached);
        for_each_method(&current, list_if_lost);
    }
    for_each_method(&current, run_if_new_load);
    fl_objc_pool_pop(pool);
    forget(&current);
}

const fl_task_handler fl_objc_task = {
    .check = check, .introduce = introduce, .withdraw = withdraw, .commit = commit};
