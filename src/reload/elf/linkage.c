/* A variable that is changed between `static` and global is still the same variable. */
#include "reload/elf/job.h"

typedef struct {
    fl_elf_job *job;
    const fl_elf_unit *unit;
    fl_map newcomers; /* by plain key: the unit's variables that the app seems to lack */
    fl_declarations running;
    bool has_read_running;
} matcher;

static bool is_named_state(fl_str name, fl_app_kind kind) {
    return (kind == FL_APP_VARIABLE || kind == FL_APP_THREAD_LOCAL) &&
           fl_str_find_char(name, '.') == FL_NOT_FOUND;
}

/* A hash of the name's scopes and last part, without what C++ adds for its linkage. 0 for what has
 * no such choice, as a function's static has not. */
static uint64_t plain_key(fl_str name) {
    if (!fl_str_starts(name, "_Z")) {
        return fl_str_hash(name);
    }
    name = fl_str_drop(name, fl_str_starts(name, "_ZN") ? 3 : 2);
    uint64_t key = 0;
    while (name.len && !fl_str_is(name, "E")) {
        bool is_tag = name.ptr[0] == 'B';
        name = fl_str_drop(name, is_tag || name.ptr[0] == 'L');
        uint64_t length = 0;
        if (!fl_str_eat_decimal(&name, &length)) {
            return 0;
        }
        fl_str part = fl_str_take(name, length);
        name = fl_str_drop(name, length);
        if (!is_tag && !fl_str_starts(part, "_GLOBAL__N")) {
            key = key * 31 + fl_str_hash(part);
        }
    }
    return key;
}

static bool list_newcomers(matcher *self) {
    for (size_t i = 1; i < self->unit->name_count; i++) {
        const fl_elf_name *name = &self->unit->names[i];
        if (!name->is_defined || name->live || name->is_ambiguous ||
            !is_named_state(name->name, name->kind) ||
            (!name->is_local && fl_app_find(self->job->app, self->job->home, name->name))) {
            continue;
        }
        uint64_t key = plain_key(name->name);
        if (key && !fl_map_put(&self->newcomers, key, (uintptr_t)name)) {
            return false;
        }
    }
    return true;
}

static fl_elf_name *newcomer_for(const matcher *self, const fl_app_symbol *symbol) {
    return is_named_state(symbol->name, symbol->kind)
               ? fl_map_get_pointer(&self->newcomers, plain_key(symbol->name))
               : NULL;
}

static void match(fl_elf_name *name, const fl_app_symbol *symbol, bool is_certain) {
    name->is_ambiguous |= !is_certain || (name->live && name->live != symbol);
    name->live = name->is_ambiguous ? NULL : symbol;
}

static void match_former_statics(const matcher *self, const fl_app_file *file) {
    for (size_t i = 0; i < file->symbol_count; i++) {
        const fl_app_symbol *symbol = &file->image->symbols.items[file->first_symbol + i];
        fl_elf_name *name = symbol->file ? newcomer_for(self, symbol) : NULL;
        if (name) {
            match(name, symbol, true);
        }
    }
}

/* A new static may just share its name with another file's global. */
static bool match_if_own(matcher *self, fl_elf_name *name, const fl_app_symbol *symbol,
                         fl_error *error) {
    const fl_app_image *image = symbol->image;
    if (fl_app_is_patch(image)) {
        for (size_t i = 0; i < image->files.count; i++) {
            if (fl_app_file_fits(&image->files.items[i], self->unit->file_name)) {
                match(name, symbol, image->files.count == 1);
            }
        }
        return true;
    }
    if (!self->has_read_running &&
        !fl_declarations_of_image(&self->running, image, self->unit->source->source, error)) {
        return false;
    }
    self->has_read_running = true;
    /* DWARF gives no address for a thread-local. */
    if (!self->running.is_found || symbol->kind == FL_APP_THREAD_LOCAL) {
        name->is_ambiguous |= self->unit->source->built_object != NULL;
    } else if (fl_declaration_at(&self->running, symbol->address - image->slide)) {
        match(name, symbol, true);
    }
    return true;
}

static bool match_former_globals(matcher *self, const fl_app_image *image, fl_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < image->symbols.count; i++) {
        const fl_app_symbol *symbol = &image->symbols.items[i];
        fl_elf_name *name = symbol->file ? NULL : newcomer_for(self, symbol);
        ok = !name || !name->is_local || match_if_own(self, name, symbol, error);
    }
    return ok;
}

bool fl_elf_match_relinked(fl_elf_job *job, fl_elf_unit *unit, const fl_app_file *const *files,
                           size_t file_count, fl_error *error) {
    matcher self = {.job = job, .unit = unit};
    bool ok = list_newcomers(&self) || fl_fail_memory(error);
    for (size_t i = 0; ok && self.newcomers.count && i < file_count; i++) {
        match_former_statics(&self, files[i]);
    }
    for (size_t i = 0; ok && self.newcomers.count && i < job->app->images.count; i++) {
        const fl_app_image *image = job->app->images.items[i];
        ok = image->home != job->home || match_former_globals(&self, image, error);
    }
    fl_map_free(&self.newcomers);
    fl_declarations_free(&self.running);
    return ok;
}
