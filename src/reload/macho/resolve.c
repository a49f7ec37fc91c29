#include "reload/macho/resolve.h"

#include "base/path.h"
#include "reload/macho/closures.h"
#include "reload/macho/fates.h"
#include "reload/objc/rules.h"

static bool has_source(const fl_app_image *image, const char *source) {
    for (size_t i = 0; i < image->files.count; i++) {
        if (fl_app_file_fits(&image->files.items[i], fl_str_of(source))) {
            return true;
        }
    }
    return false;
}

static const fl_app_image *image_with_its_symbols(const fl_app *app, const fl_macho_unit *unit) {
    for (size_t i = 0; i < unit->object.symbols.count; i++) {
        const fl_macho_symbol *symbol = &unit->object.symbols.items[i];
        bool is_unique =
            symbol->type & FL_N_EXT && symbol->section && !(symbol->description & FL_N_WEAK_DEF);
        const fl_app_symbol *live =
            is_unique ? fl_app_find(app, NULL, fl_macho_plain_name(symbol)) : NULL;
        if (live) {
            return live->image->home;
        }
    }
    return NULL;
}

const fl_app_image *fl_macho_home_of(const fl_app *app, const fl_macho_unit *unit) {
    const fl_app_image *usual = app->images.items[0];
    for (size_t i = 0; i < app->images.count; i++) {
        const fl_app_image *image = app->images.items[i];
        if (has_source(image, unit->source)) {
            return image->home;
        }
        usual = fl_str_ends(fl_str_of(image->path), ".debug.dylib") ? image : usual;
    }
    const fl_app_image *found = image_with_its_symbols(app, unit);
    return found ? found : usual;
}

/* An export that dyld can find in no other image. An executable's header is one. */
static const fl_app_symbol *choose_anchor(const fl_app *app, const fl_app_image *image) {
    const fl_app_symbol *header = fl_app_image_next(image, FL_STR("_mh_execute_header"), NULL);
    if (header && header->scope == FL_APP_EXPORTED) {
        return header;
    }
    for (size_t i = 0; i < image->symbols.count; i++) {
        const fl_app_symbol *symbol = &image->symbols.items[i];
        if (symbol->scope == FL_APP_EXPORTED && !symbol->is_weak &&
            symbol->kind != FL_APP_THREAD_LOCAL &&
            fl_app_find_exported(app, symbol->name) == symbol) {
            return symbol;
        }
    }
    return NULL;
}

static bool aim(fl_macho_resolver *resolver, const fl_app_symbol *live, fl_macho_target *target,
                fl_error *error) {
    *target =
        (fl_macho_target){.is_bound = true, .offset = live->address, .address = live->address};
    if (resolver->is_app_running) {
        return true;
    }
    uint64_t key = (uintptr_t)live->image;
    const fl_app_symbol *anchor = fl_map_get_pointer(&resolver->anchor_by_image, key);
    if (!anchor) {
        anchor = choose_anchor(resolver->app, live->image);
        if (!anchor) {
            return fl_fail(error, "%s exports no symbol, so it can be patched only while it runs",
                           live->image->path);
        }
        if (!fl_map_put(&resolver->anchor_by_image, key, (uintptr_t)anchor) ||
            !fl_vec_push(&resolver->anchors, anchor->name)) {
            return fl_fail_memory(error);
        }
    }
    target->anchor = anchor->name;
    target->offset -= anchor->address;
    return true;
}

static const fl_app_symbol *find_local(const fl_macho_resolver *resolver, const fl_macho_unit *unit,
                                       fl_str name, bool *is_ambiguous) {
    return fl_app_find_local(resolver->app, resolver->home, fl_str_of(unit->source), name,
                             is_ambiguous);
}

/* clang tells statics of one name in one function apart by a number, which an edit can change. */
static bool may_be_renumbered(const fl_macho_resolver *resolver, const fl_macho_unit *unit,
                              fl_str name) {
    size_t dot = fl_str_find_last_char(name, '.');
    uint64_t number = 0;
    bool is_ambiguous = false;
    return dot != FL_NOT_FOUND && fl_str_to_number(fl_str_drop(name, dot + 1), &number) &&
           find_local(resolver, unit, fl_str_take(name, dot), &is_ambiguous);
}

/* One of no known file, or of a file of this name in another folder, as when a checkout was copied.
 */
static bool has_stray_namesake(const fl_app_image *home, const fl_macho_unit *unit, fl_str name) {
    fl_str own_file = fl_path_basename(fl_str_of(unit->source));
    for (const fl_app_symbol *other = NULL; (other = fl_app_image_next(home, name, other));) {
        if (other->scope == FL_APP_FILE_LOCAL &&
            (!other->file ||
             (fl_str_eq(fl_path_basename(home->files.items[other->file - 1].name), own_file) &&
              !has_source(home, unit->source)))) {
            return true;
        }
    }
    return false;
}

/* A file-local variable that the app seems to lack gets storage of its own, so be sure of it. */
static bool check_is_new(const fl_macho_resolver *resolver, const fl_macho_unit *unit, fl_str name,
                         fl_error *error) {
    const fl_app_image *home = resolver->home;
    bool is_ambiguous = false;
    if (!home->files.count || has_stray_namesake(home, unit, name)) {
        return fl_fail(error,
                       "%s does not say which file has the variable %.*s: build it with -g, "
                       "and do not strip it",
                       home->path, FL_STR_ARG(name));
    }
    if (find_local(resolver, unit, FL_STR("_MergedGlobals"), &is_ambiguous)) {
        return fl_fail(error, "the optimiser merged %.*s with other variables: build it with -O0",
                       FL_STR_ARG(name));
    }
    return !may_be_renumbered(resolver, unit, name) ||
           fl_fail(error, "%.*s shares its name with another static of that function: rename one",
                   FL_STR_ARG(name));
}

static bool find_live(const fl_macho_resolver *resolver, fl_macho_unit *unit, size_t index,
                      fl_error *error) {
    const fl_macho_symbol *symbol = &unit->object.symbols.items[index];
    fl_str name = fl_macho_plain_name(symbol);
    if (symbol->type & FL_N_EXT) {
        unit->live[index] = fl_app_find(resolver->app, resolver->home, name);
        return true;
    }
    if (unit->is_from_library || (!fl_str_starts(symbol->name, "_") && !fl_objc_is_method(name))) {
        return true;
    }
    bool is_variable = fl_macho_is_variable(unit, index);
    /* The optimiser merges, splits and narrows these to suit the code, and no symbol says how. */
    if (is_variable && unit->is_optimised) {
        return fl_fail(error,
                       "it is optimised, so the app may store the static variable %.*s in another "
                       "form: build it with -O0",
                       FL_STR_ARG(name));
    }
    bool is_ambiguous = false;
    unit->live[index] = find_local(resolver, unit, name, &is_ambiguous);
    if (is_ambiguous) {
        return fl_fail(error, "several files of the app could be the one with %.*s",
                       FL_STR_ARG(name));
    }
    return unit->live[index] || !is_variable || check_is_new(resolver, unit, name, error);
}

static bool resolve_symbol(fl_macho_resolver *resolver, const fl_macho_units *units,
                           fl_macho_unit *unit, size_t index, fl_error *error) {
    const fl_macho_symbol *symbol = &unit->object.symbols.items[index];
    const fl_app_symbol *live = unit->live[index];
    bool is_bound = true;
    if (!fl_macho_is_defined(symbol)) {
        is_bound = resolver->may_write_code || live->kind != FL_APP_FUNCTION ||
                   !fl_macho_units_define(units, symbol->name);
    } else {
        fl_symbol_fate fate =
            !unit->is_from_library && fl_macho_is_only_block(resolver->app, unit, index)
                ? FL_FATE_REDIRECT
                : fl_macho_fate(unit, index);
        /* What another image exports is not this file's to replace. */
        bool is_replaced = fate == FL_FATE_REDIRECT && live->image->home == resolver->home;
        fl_macho_place place = {FL_PLACE_FUNCTION, symbol->section, symbol->value,
                                .function = live};
        if (is_replaced && !fl_vec_push(&unit->places, place)) {
            return fl_fail_memory(error);
        }
        /* A function keeps its first address, which always leads to its newest code. */
        is_bound =
            fate == FL_FATE_BIND || (is_replaced && resolver->may_write_code &&
                                     resolver->is_app_running && !fl_objc_is_method(live->name));
    }
    return !is_bound || aim(resolver, live, &unit->targets[index], error);
}

bool fl_macho_resolve(fl_macho_resolver *resolver, const fl_macho_units *units, fl_macho_unit *unit,
                      fl_error *error) {
    unit->has_renumbered_lambdas = fl_macho_has_lost_a_lambda(resolver->app, resolver->home, unit);
    for (size_t i = 0; i < unit->object.symbols.count; i++) {
        if (!find_live(resolver, unit, i, error) ||
            (unit->live[i] && !resolve_symbol(resolver, units, unit, i, error))) {
            return false;
        }
    }
    return true;
}

void fl_macho_resolver_free(fl_macho_resolver *resolver) {
    fl_map_free(&resolver->anchor_by_image);
    fl_vec_free(&resolver->anchors);
}
