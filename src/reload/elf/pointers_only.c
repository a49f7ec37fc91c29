#include "reload/elf/pointers_only.h"

#include "base/sort.h"
#include "demangle/demangle.h"
#include "reload/objc/rules.h"
#include "wire/reload_plan.h"

typedef struct {
    fl_patch *patch;
    const fl_call_routes *routes;
    fl_map replaced_slots;
    fl_map reached;  /* the patch's functions that a replacement leads to */
    fl_map reloaded; /* the app's functions whose old code is no longer called */
} converter;

static bool note_replacement(converter *c, fl_plan_pointer pointer) {
    return (pointer.slot.is_in_patch || fl_map_put(&c->replaced_slots, pointer.slot.value, 1)) &&
           (!pointer.target.is_in_patch || fl_map_put(&c->reached, pointer.target.value, 1));
}

static bool replace_slots(converter *c, const fl_plan_redirect *redirect) {
    size_t first = 0;
    size_t count = fl_pointer_slots_find(&c->routes->slots, redirect->from, &first);
    bool ok = true;
    for (size_t i = first; ok && i < first + count; i++) {
        uint64_t slot = c->routes->slots.slots.items[i].address;
        fl_plan_pointer pointer = {fl_in_app(slot), redirect->to, FL_SLOT_POINTER};
        ok = fl_map_get(&c->replaced_slots, slot) ||
             (fl_vec_push(&c->patch->plan->replacements, pointer) && note_replacement(c, pointer));
    }
    return ok;
}

/* One that neither a slot nor a call is known to lead to, such as `main`, is reached some other
 * way. */
static bool can_still_run(const converter *c, const fl_plan_redirect *redirect) {
    const fl_direct_calls *index = &c->routes->calls;
    size_t first = fl_vec_count_up_to(&index->calls, redirect->from - 1);
    size_t end = fl_vec_count_up_to(&index->calls, redirect->from);
    for (size_t i = first; i < end; i++) {
        if (!fl_map_get(&c->reloaded, index->calls.items[i].caller)) {
            return true;
        }
    }
    return first == end && !fl_objc_is_method(redirect->name) &&
           !fl_map_get(&c->reached, redirect->to.value);
}

/* Old code that can still run keeps alive the old code that it calls. */
static void strike_out_stale(converter *c) {
    const fl_plan *plan = c->patch->plan;
    for (size_t count = SIZE_MAX; count != c->reloaded.count;) {
        count = c->reloaded.count;
        for (size_t i = 0; i < plan->redirects.count; i++) {
            const fl_plan_redirect *redirect = &plan->redirects.items[i];
            if (fl_map_get(&c->reloaded, redirect->from) && can_still_run(c, redirect)) {
                fl_map_remove(&c->reloaded, redirect->from);
            }
        }
    }
}

static bool is_standard_library(fl_str name) {
    static const char *const prefixes[] = {"_ZSt", "_ZNS", "_ZNKS", "_ZN9__gnu_cxx",
                                           "_ZNK9__gnu_cxx"};
    for (size_t i = 0; i < FL_COUNT(prefixes); i++) {
        if (fl_str_starts(name, prefixes[i])) {
            return true;
        }
    }
    return false;
}

static void list_stale(const converter *c, const fl_layouts *layouts) {
    const fl_plan *plan = c->patch->plan;
    fl_buffer name = {0};
    for (size_t i = 0; i < plan->redirects.count; i++) {
        const fl_plan_redirect *redirect = &plan->redirects.items[i];
        if (fl_map_get(&c->reloaded, redirect->from) || is_standard_library(redirect->name) ||
            fl_layouts_is_unedited(layouts, redirect->from - c->patch->home->slide)) {
            continue;
        }
        name.len = 0;
        if (!fl_demangle(redirect->name, FL_NAMES_APPLE, &name)) {
            fl_put_str(&name, redirect->name);
        }
        fl_patch_remark(c->patch, "%s: %s",
                        fl_map_get(&c->reached, redirect->to.value)
                            ? "did not reload for direct calls"
                            : "did not reload",
                        fl_buffer_cstring(&name));
    }
    fl_buffer_free(&name);
}

bool fl_elf_replace_pointers(fl_patch *patch, fl_call_routes *routes, const fl_layouts *layouts,
                             fl_error *error) {
    fl_plan *plan = patch->plan;
    converter c = {.patch = patch, .routes = routes};
    bool ok = fl_pointer_slots_update(&routes->slots, patch->app) &&
              fl_direct_calls_update(&routes->calls, patch->app);
    for (size_t i = 0; ok && i < plan->replacements.count; i++) {
        ok = note_replacement(&c, plan->replacements.items[i]);
    }
    for (size_t i = 0; ok && i < plan->redirects.count; i++) {
        ok = replace_slots(&c, &plan->redirects.items[i]) &&
             fl_map_put(&c.reloaded, plan->redirects.items[i].from, 1);
    }
    if (ok) {
        strike_out_stale(&c);
        list_stale(&c, layouts);
        plan->redirects.count = 0;
    }
    fl_map_free(&c.replaced_slots);
    fl_map_free(&c.reached);
    fl_map_free(&c.reloaded);
    return ok || fl_fail_memory(error);
}

void fl_call_routes_free(fl_call_routes *routes) {
    fl_pointer_slots_free(&routes->slots);
    fl_direct_calls_free(&routes->calls);
}
