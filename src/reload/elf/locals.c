/* Finding the app's counterpart of each file-local symbol, and never by a guess.
 *
 * Two things make that hard. An image lists locals under the last part of their file's path, which
 * files may share. And gcc calls a function's static `name.N`, where N changes with any edit. DWARF
 * settles both. Patches list whole paths, and call such a static `function.name`, as clang does. */
#include "reload/elf/job.h"

typedef struct {
    fl_elf_job *job;
    fl_elf_unit *unit;
    fl_declarations running, edited;
    FL_VEC(const fl_app_file *) files; /* oldest first */
    size_t home_file_count;            /* more than one when they cannot be told apart */
} matcher;

typedef struct {
    fl_str function; /* empty when unknown */
    fl_str stem;
} static_name;

static bool is_state(fl_app_kind kind) {
    return kind == FL_APP_VARIABLE || kind == FL_APP_THREAD_LOCAL;
}

static bool is_dotted(fl_str name) {
    return fl_str_find_char(name, '.') != FL_NOT_FOUND;
}

/* A compound literal has no name to go by, and is reached through a variable that is bound. */
static bool is_function_static(fl_str name, fl_app_kind kind) {
    return is_state(kind) && is_dotted(name) && !fl_str_starts(name, "__compound_literal.") &&
           !fl_str_starts(name, ".") && !fl_str_starts(name, "_OBJC_");
}

static static_name parse(fl_str name, const fl_declaration *declaration) {
    size_t dot = fl_str_find_last_char(name, '.');
    if (dot + 1 < name.len && fl_is_digit(name.ptr[dot + 1])) {
        name = fl_str_take(name, dot);
        dot = fl_str_find_last_char(name, '.');
    }
    if (dot != FL_NOT_FOUND) {
        return (static_name){fl_str_take(name, dot), fl_str_drop(name, dot + 1)};
    }
    return (static_name){declaration ? declaration->function : FL_NO_STR, name};
}

static bool may_be_same(static_name a, static_name b) {
    return fl_str_eq(a.stem, b.stem) &&
           (!a.function.len || !b.function.len || fl_str_eq(a.function, b.function));
}

static static_name edited_name(const matcher *self, size_t index) {
    const fl_elf_symbol *symbol = &self->unit->object.symbols.items[index];
    return parse(fl_elf_object_name(&self->unit->object, symbol),
                 fl_declaration_at(&self->edited, fl_elf_place(symbol->section, symbol->value)));
}

static const fl_declaration *declaration_of(const matcher *self, const fl_app_symbol *symbol) {
    return symbol->image == self->job->home
               ? fl_declaration_at(&self->running, symbol->address - symbol->image->slide)
               : NULL;
}

static size_t count_edited(const matcher *self, static_name wanted) {
    size_t count = 0;
    for (size_t i = 1; i < self->unit->name_count; i++) {
        const fl_elf_name *name = &self->unit->names[i];
        count += name->is_defined && name->is_local && is_function_static(name->name, name->kind) &&
                 may_be_same(wanted, edited_name(self, i));
    }
    return count;
}

static void match_function_static(const matcher *self, size_t index) {
    fl_elf_name *name = &self->unit->names[index];
    static_name wanted = edited_name(self, index);
    for (size_t i = 0; i < self->files.count; i++) {
        const fl_app_file *file = self->files.items[i];
        for (size_t j = 0; j < file->symbol_count; j++) {
            const fl_app_symbol *symbol = &file->image->symbols.items[file->first_symbol + j];
            if (!symbol->file || !is_function_static(symbol->name, symbol->kind)) {
                continue;
            }
            static_name known = parse(symbol->name, declaration_of(self, symbol));
            if (may_be_same(wanted, known)) {
                name->is_ambiguous |= name->live || count_edited(self, known) > 1 ||
                                      (i < self->home_file_count && self->home_file_count > 1);
                name->live = symbol;
            }
        }
    }
}

/* An optimiser may split a variable into `name.0` and so on, or stop doing so. */
static bool was_split(const matcher *self, const fl_elf_name *name) {
    for (size_t i = 0; i < self->files.count; i++) {
        const fl_app_file *file = self->files.items[i];
        for (size_t j = 0; j < file->symbol_count; j++) {
            const fl_app_symbol *symbol = &file->image->symbols.items[file->first_symbol + j];
            const fl_declaration *declaration = declaration_of(self, symbol);
            if (declaration && !declaration->function.len && is_dotted(symbol->name) &&
                fl_str_eq(parse(symbol->name, NULL).stem, name->name)) {
                return true;
            }
        }
    }
    return false;
}

static void match_by_name(const matcher *self, fl_elf_name *name) {
    for (size_t i = 0; !name->live && i < self->files.count; i++) {
        name->live = fl_app_find_in_file(self->files.items[i], name->name);
        name->is_ambiguous = name->live && i < self->home_file_count && self->home_file_count > 1;
    }
    name->is_ambiguous |= !name->live && is_state(name->kind) && was_split(self, name);
}

/* Swift spells out in each name all that sets it apart. */
static void match_swift(const fl_elf_job *job, const fl_elf_unit *unit, fl_elf_name *name) {
    name->live =
        fl_app_find_local(job->app, job->home, unit->file_name, name->name, &name->is_ambiguous);
    const fl_app_symbol *symbol = fl_app_image_next(job->home, name->name, NULL);
    if (symbol && !fl_app_image_next(job->home, name->name, symbol)) {
        name->live = symbol;
        name->is_ambiguous = false;
    }
}

static bool holds_declared(const matcher *self, const fl_app_file *file) {
    for (size_t i = 0; i < file->symbol_count; i++) {
        const fl_app_symbol *symbol = &file->image->symbols.items[file->first_symbol + i];
        if (symbol->file && declaration_of(self, symbol)) {
            return true;
        }
    }
    return false;
}

static bool add_files_of(matcher *self, const fl_app_image *image) {
    for (size_t i = 0; i < image->files.count; i++) {
        const fl_app_file *file = &image->files.items[i];
        if (fl_app_file_fits(file, self->unit->file_name) && !fl_vec_push(&self->files, file)) {
            return false;
        }
    }
    return true;
}

static void keep_own_file(matcher *self) {
    if (!self->running.has_namesake) {
        return;
    }
    size_t kept = 0;
    for (size_t i = 0; i < self->files.count; i++) {
        if (holds_declared(self, self->files.items[i])) {
            self->files.items[kept++] = self->files.items[i];
        }
    }
    /* DWARF gives no address for a thread-local, so a file with only those stays in doubt. */
    self->files.count = kept || !self->running.is_found ? kept : self->files.count;
}

/* Without these checks each static would be taken for a new one, and lose its value. */
static bool check_locals_are_listed(const fl_elf_job *job, const fl_elf_unit *unit,
                                    fl_error *error) {
    bool is_merged = false;
    for (const char *const *word = unit->source ? unit->source->arguments : NULL; word && *word;
         word++) {
        is_merged = fl_str_starts(fl_str_of(*word), "-flto") ||
                    (is_merged && strcmp(*word, "-fno-lto") != 0);
    }
    if (is_merged) {
        return fl_fail(error, "link-time optimisation merged its code and variables with other "
                              "files': build the app without -flto");
    }
    return job->home->files.count ||
           fl_fail(error, "%s has lost its local symbols: link it without -x, and do not strip it",
                   job->home->path);
}

static bool find_files(matcher *self, fl_error *error) {
    const fl_elf_job *job = self->job;
    const fl_elf_unit *unit = self->unit;
    bool has_numbered = false;
    bool is_in_home = false;
    for (size_t i = 1; i < unit->name_count; i++) {
        const fl_elf_name *name = &unit->names[i];
        has_numbered |= name->is_local && is_function_static(name->name, name->kind);
        is_in_home |= name->is_defined && unit->object.symbols.items[i].binding == STB_GLOBAL &&
                      fl_app_image_next(job->home, name->name, NULL);
    }
    if (!add_files_of(self, job->home)) {
        return fl_fail_memory(error);
    }
    bool is_plain = self->files.count == 1 && is_in_home && !has_numbered &&
                    !(unit->source && fl_unit_is_optimised(unit->source));
    if (unit->source && self->files.count && !is_plain &&
        !fl_declarations_of_image(&self->running, job->home, unit->source->source, error)) {
        return false;
    }
    keep_own_file(self);
    /* A library's member that the app never linked has nothing in it. */
    self->home_file_count = self->files.count = unit->source || is_in_home ? self->files.count : 0;
    for (size_t i = 0; i < job->app->images.count; i++) {
        const fl_app_image *image = job->app->images.items[i];
        if (image->home == job->home && fl_app_is_patch(image) && !add_files_of(self, image)) {
            return fl_fail_memory(error);
        }
    }
    return !has_numbered || fl_declarations_of_object(&self->edited, &unit->object, error);
}

/* Later patches find a new static by this name. */
static bool give_lasting_names(const matcher *self) {
    fl_elf_unit *unit = self->unit;
    for (size_t i = 1; i < unit->name_count; i++) {
        fl_elf_name *name = &unit->names[i];
        if (!name->is_local || !is_function_static(name->name, name->kind)) {
            continue;
        }
        static_name parts = edited_name(self, i);
        if (parts.function.len) {
            name->name = fl_arena_printf(&self->job->patch->arena, "%.*s.%.*s",
                                         FL_STR_ARG(parts.function), FL_STR_ARG(parts.stem));
            if (!name->name.ptr) {
                return false;
            }
            unit->object.symbols.items[i].name = fl_elf_object_add_name(&unit->object, name->name);
        }
    }
    return true;
}

bool fl_elf_match_locals(fl_elf_job *job, fl_elf_unit *unit, fl_error *error) {
    matcher self = {.job = job, .unit = unit};
    bool is_swift = unit->source && unit->source->kind == FL_UNIT_SWIFT;
    bool is_matched =
        is_swift || (check_locals_are_listed(job, unit, error) && find_files(&self, error));
    for (size_t i = 1; is_matched && i < unit->name_count; i++) {
        fl_elf_name *name = &unit->names[i];
        if (!name->is_defined || !name->is_local) {
            continue;
        }
        if (is_swift) {
            match_swift(job, unit, name);
        } else if (is_function_static(name->name, name->kind)) {
            match_function_static(&self, i);
        } else if (!is_state(name->kind) || !is_dotted(name->name)) {
            match_by_name(&self, name);
        }
        name->live = name->is_ambiguous ? NULL : name->live;
    }
    is_matched = is_matched && (is_swift || give_lasting_names(&self) || fl_fail_memory(error));
    is_matched =
        is_matched && (is_swift || !unit->source ||
                       fl_elf_match_relinked(job, unit, self.files.items, self.files.count, error));
    fl_declarations_free(&self.running);
    fl_declarations_free(&self.edited);
    fl_vec_free(&self.files);
    return is_matched;
}
