#include "reload/macho/link.h"

#include "base/file.h"
#include "object/object.h"
#include "reload/macho/closures.h"
#include "reload/macho/ivar_offsets.h"
#include "reload/macho/libraries.h"
#include "reload/macho/linker.h"
#include "reload/macho/load_time.h"
#include "reload/macho/rebind.h"
#include "reload/macho/signing.h"
#include "reload/macho/tables.h"
#include "wire/reload_plan.h"

/* The app's functions may then be inlined in any file, and its globals renamed. */
static bool check_no_lto(const fl_patch_unit *unit, fl_error *error) {
    bool is_on = false;
    for (const char *const *word = unit->arguments; *word; word++) {
        is_on =
            fl_str_starts(fl_str_of(*word), "-flto") || (is_on && strcmp(*word, "-fno-lto") != 0);
    }
    return !is_on || fl_fail(error, "%s is optimised at link time: build the app without -flto",
                             unit->source);
}

static bool read_units(const fl_patch *patch, fl_macho_units *units, fl_error *error) {
    bool ok = patch->units.count || fl_fail(error, "there is no code to link");
    for (size_t i = 0; ok && i < patch->units.count; i++) {
        const fl_patch_unit *unit = &patch->units.items[i];
        fl_bytes file = {0};
        ok = check_no_lto(unit, error) && fl_file_map(unit->object, &file, error) &&
             fl_macho_add_unit(units, unit->source, file, error);
        fl_file_unmap(&file);
        if (ok) {
            fl_vec_last(units)->is_swift = unit->kind == FL_UNIT_SWIFT;
            fl_vec_last(units)->is_optimised = fl_unit_is_optimised(unit);
        }
    }
    return ok;
}

static bool find_home(fl_macho_resolver *resolver, const fl_macho_units *units, fl_error *error) {
    const fl_app_image *home = resolver->home = fl_macho_home_of(resolver->app, &units->items[0]);
    for (size_t i = 0; i < units->count; i++) {
        const fl_macho_unit *unit = &units->items[i];
        const fl_app_image *own = fl_macho_home_of(resolver->app, unit);
        if (own != home) {
            return fl_fail(error, "one patch cannot change both %s and %s: build and relaunch",
                           home->path, own->path);
        }
        if (unit->object.arch != home->object.arch) {
            return fl_fail(error, "%s was compiled for %s, but %s is %s", unit->source,
                           fl_arch_traits_of(unit->object.arch)->name, home->path,
                           fl_arch_traits_of(home->object.arch)->name);
        }
    }
    return true;
}

static bool bind_units(fl_patch *patch, fl_macho_resolver *resolver, fl_macho_units *units,
                       fl_error *error) {
    for (size_t i = 0; i < units->count; i++) {
        fl_macho_unit *unit = &units->items[i];
        bool is_resolved = fl_macho_resolve(resolver, units, unit, error);
        if (is_resolved && patch->connection && !unit->is_from_library) {
            fl_macho_list_stale_closures(patch, &patch->units.items[i], unit);
        }
        if (!is_resolved || !fl_macho_check_ivar_offsets(unit, error) ||
            !fl_macho_tame_loading(unit, error) || !fl_macho_rebind(unit, error) ||
            !fl_macho_list_places(unit, error)) {
            return units->count > 1 && fl_fail_in(error, unit->source);
        }
    }
    return true;
}

static bool inspect_library(fl_patch *patch, fl_macho_units *units, fl_error *error) {
    fl_bytes file = {0};
    fl_object library = {0};
    bool ok = fl_file_map(patch->library, &file, error) && fl_object_open(file, &library, error) &&
              fl_macho_locate_places(units, &library, error) &&
              fl_macho_check_signature(patch, file, units->items[0].object.platform, error);
    fl_object_close(&library);
    fl_file_unmap(&file);
    return ok;
}

static bool plan_place(const fl_patch *patch, const fl_macho_place *place) {
    fl_plan *plan = patch->plan;
    fl_plan_address address = fl_in_patch(place->address);
    if (place->use == FL_PLACE_DISTANCE) {
        fl_plan_pointer binding = {address, fl_in_app(place->live), FL_SLOT_RELATIVE32};
        return fl_vec_push(&plan->bindings, binding);
    }
    if (place->use == FL_PLACE_INITIALISER) {
        return fl_vec_push(&plan->initialisers, address);
    }
    const fl_app_symbol *old = place->function;
    fl_plan_redirect redirect = {old->address, old->size, address, old->name};
    return !patch->may_write_code || fl_vec_push(&plan->redirects, redirect);
}

/* Libraries' members come last among the units, and are initialised first. */
static bool plan_places(fl_patch *patch, const fl_macho_units *units, fl_error *error) {
    for (size_t i = units->count; i-- > 0;) {
        const fl_macho_places *places = &units->items[i].places;
        for (size_t k = 0; k < places->count; k++) {
            if (!plan_place(patch, &places->items[k])) {
                return fl_fail_memory(error);
            }
        }
    }
    const fl_app_image *home = patch->home;
    if (!fl_vec_push(&patch->plan->images,
                     (fl_plan_image){home->object.id, home->object.link_address + home->slide})) {
        return fl_fail_memory(error);
    }
    return patch->may_write_code || fl_macho_replace_pointers(patch, units, error);
}

bool fl_macho_link_patch(fl_patch *patch, fl_error *error) {
    fl_macho_units units = {0};
    fl_macho_resolver resolver = {.app = patch->app,
                                  .is_app_running = patch->connection != NULL,
                                  .may_write_code = patch->may_write_code};
    bool ok = read_units(patch, &units, error) && find_home(&resolver, &units, error);
    patch->home = resolver.home;
    ok = ok &&
         fl_macho_add_library_members(&units, patch->app, resolver.home, patch->build,
                                      &patch->arena, error) &&
         bind_units(patch, &resolver, &units, error) &&
         fl_macho_run_linker(patch, &units, &resolver, error) && fl_macho_sign(patch, error) &&
         inspect_library(patch, &units, error) && plan_places(patch, &units, error);
    if (ok && !patch->connection && patch->plan->bindings.count) {
        fl_patch_remark(patch,
                        "%zu references hold distances to the app, which only a reload can "
                        "fill in: the library cannot be loaded by itself",
                        patch->plan->bindings.count);
    }
    fl_macho_resolver_free(&resolver);
    fl_macho_free_units(&units);
    return ok;
}
