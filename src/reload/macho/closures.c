#include "reload/macho/closures.h"

#include "base/file.h"
#include "demangle/demangle.h"
#include "reload/macho/fingerprint.h"

#define BLOCK_MARK "_block_invoke"

/* Goes through one source's symbols in an image, and in each of its patches. */
typedef struct {
    const fl_app *app;
    const fl_app_image *home;
    fl_str source;
    size_t image, file;
} copies;

static const fl_app_file *next_copy(copies *all) {
    for (; all->image < all->app->images.count; all->image++, all->file = 0) {
        const fl_app_image *image = all->app->images.items[all->image];
        while (image->home == all->home && all->file < image->files.count) {
            const fl_app_file *file = &image->files.items[all->file++];
            if (fl_app_file_fits(file, all->source)) {
                return file;
            }
        }
    }
    return NULL;
}

/* What the names of one function's blocks begin with. Empty for any other name. */
static fl_str block_stem(fl_str name) {
    size_t mark = fl_str_find(name, BLOCK_MARK);
    return mark == FL_NOT_FOUND ? FL_NO_STR : fl_str_take(name, mark + strlen(BLOCK_MARK));
}

static size_t count_in_file(const fl_app_file *file, fl_str stem) {
    size_t count = 0;
    for (size_t i = 0; i < file->symbol_count; i++) {
        const fl_app_symbol *symbol = &file->image->symbols.items[file->first_symbol + i];
        count += symbol->kind == FL_APP_FUNCTION && fl_str_eq(block_stem(symbol->name), stem);
    }
    return count;
}

static size_t count_in_object(const fl_macho_object *object, fl_str stem) {
    size_t count = 0;
    for (size_t i = 0; i < object->symbols.count; i++) {
        const fl_macho_symbol *symbol = &object->symbols.items[i];
        const fl_macho_section *section = fl_macho_section_of(object, symbol);
        count += section && fl_macho_is_code(section) &&
                 fl_str_eq(block_stem(fl_macho_plain_name(symbol)), stem);
    }
    return count;
}

bool fl_macho_is_only_block(const fl_app *app, const fl_macho_unit *unit, size_t symbol) {
    const fl_app_symbol *live = unit->live[symbol];
    fl_str stem = block_stem(live->name);
    if (!stem.len || live->kind != FL_APP_FUNCTION || count_in_object(&unit->object, stem) != 1) {
        return false;
    }
    copies all = {app, live->image->home, fl_str_of(unit->source), 0, 0};
    for (const fl_app_file *file; (file = next_copy(&all));) {
        if (count_in_file(file, stem) > 1) {
            return false;
        }
    }
    return true;
}

static bool is_lambda_body(fl_str name) {
    return fl_str_starts(name, "_ZZ") && fl_str_find(name, "$_") != FL_NOT_FOUND &&
           fl_str_find(name, "cl") != FL_NOT_FOUND;
}

static bool defines(const fl_macho_object *object, fl_str name) {
    for (size_t i = 0; i < object->symbols.count; i++) {
        if (fl_str_eq(fl_macho_plain_name(&object->symbols.items[i]), name)) {
            return true;
        }
    }
    return false;
}

bool fl_macho_has_lost_a_lambda(const fl_app *app, const fl_app_image *home,
                                const fl_macho_unit *unit) {
    copies all = {app, home, fl_str_of(unit->source), 0, 0};
    for (const fl_app_file *file; (file = next_copy(&all));) {
        for (size_t i = 0; i < file->symbol_count; i++) {
            const fl_app_symbol *symbol = &file->image->symbols.items[file->first_symbol + i];
            if (symbol->kind == FL_APP_FUNCTION && is_lambda_body(symbol->name) &&
                !defines(&unit->object, symbol->name)) {
                return true;
            }
        }
    }
    return false;
}

/* Some blocks end in a number that any new literal of the file changes. */
static bool may_be_renamed_block(const fl_patch *patch, const fl_macho_unit *unit, fl_str name) {
    fl_str stem = block_stem(name);
    if (!stem.len || !fl_str_starts(fl_str_drop(name, stem.len), ".")) {
        return false;
    }
    copies all = {patch->app, patch->home, fl_str_of(unit->source), 0, 0};
    for (const fl_app_file *file; (file = next_copy(&all));) {
        if (count_in_file(file, stem) > 1) {
            return true;
        }
    }
    return false;
}

static bool is_out_of_reach(const fl_patch *patch, const fl_macho_unit *unit, size_t symbol) {
    const fl_macho_symbol *defined = &unit->object.symbols.items[symbol];
    const fl_macho_section *section = fl_macho_section_of(&unit->object, defined);
    fl_str name = fl_macho_plain_name(defined);
    if (!section || !fl_macho_is_code(section)) {
        return false;
    }
    if (!unit->live[symbol]) {
        return may_be_renamed_block(patch, unit, name);
    }
    if (block_stem(name).len) {
        return !patch->may_write_code || !fl_macho_is_only_block(patch->app, unit, symbol);
    }
    return is_lambda_body(name) && (!patch->may_write_code || unit->has_renumbered_lambdas);
}

/* An object that is gone or unreadable leaves `units` empty, so that all counts as edited. */
static void read_earlier(const fl_patch_unit *origin, fl_macho_units *units) {
    const char *path = origin->previous_object ? origin->previous_object : origin->built_object;
    fl_bytes file = {0};
    fl_error ignored;
    if (path && fl_file_map(path, &file, &ignored) &&
        !fl_macho_add_unit(units, origin->source, file, &ignored)) {
        fl_macho_free_units(units);
    }
    fl_file_unmap(&file);
}

/* A block that has only moved within its function is not. */
static bool is_edited(const fl_macho_unit *earlier, const fl_macho_unit *unit, size_t symbol) {
    fl_str name = unit->object.symbols.items[symbol].name;
    fl_str stem = block_stem(name);
    uint64_t fingerprint = fl_macho_fingerprint(unit, symbol);
    for (size_t i = 0; earlier && i < earlier->object.symbols.count; i++) {
        fl_str other = earlier->object.symbols.items[i].name;
        bool is_candidate = stem.len ? fl_str_eq(block_stem(other), stem) : fl_str_eq(other, name);
        if (is_candidate && fl_macho_fingerprint(earlier, i) == fingerprint) {
            return false;
        }
    }
    return true;
}

void fl_macho_list_stale_closures(fl_patch *patch, const fl_patch_unit *origin,
                                  const fl_macho_unit *unit) {
    fl_macho_units earlier = {0};
    bool has_looked = false;
    fl_buffer readable = {0};
    for (size_t i = 0; i < unit->object.symbols.count; i++) {
        if (!is_out_of_reach(patch, unit, i)) {
            continue;
        }
        if (!has_looked) {
            read_earlier(origin, &earlier);
            has_looked = true;
        }
        if (is_edited(earlier.count ? earlier.items : NULL, unit, i)) {
            fl_str name = fl_macho_plain_name(&unit->object.symbols.items[i]);
            readable.len = 0;
            name = fl_demangle(name, FL_NAMES_APPLE, &readable) ? fl_buffer_str(&readable) : name;
            fl_patch_remark(patch, "closures that exist already still run the old %.*s",
                            FL_STR_ARG(name));
        }
    }
    fl_buffer_free(&readable);
    fl_macho_free_units(&earlier);
}
