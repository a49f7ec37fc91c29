/* Running a patch's static initialisers for what is new in it, and for nothing else.
 *
 * Without optimisation clang makes a function for each variable. gcc makes one for them all. */
#include "reload/elf/construction.h"

static bool is_gcc_body(fl_str name) {
    return fl_str_find(name, "__static_initialization_and_destruction") != FL_NOT_FOUND;
}

static bool is_clang_body(fl_str name) {
    return fl_str_starts(name, "__cxx_global_var_init");
}

static bool is_generated(const fl_elf_name *name) {
    return name->is_defined && name->kind == FL_APP_FUNCTION &&
           (fl_str_starts(name->name, "_GLOBAL__sub_I") || is_gcc_body(name->name) ||
            is_clang_body(name->name));
}

static unsigned owner_of_function(fl_construction *self, size_t function) {
    unsigned ages = fl_ages_used_by(self, function);
    size_t count = 0;
    const fl_line_row *rows = fl_rows_of(self, function, &count);
    for (size_t i = 0; ages == FL_AGE_BOTH && i < count; i++) {
        if (rows[i].line && fl_age_of_owner(self, &rows[i])) {
            return fl_age_of_owner(self, &rows[i]);
        }
    }
    return ages;
}

static bool run(fl_construction *self, size_t function, fl_error *error) {
    return fl_vec_push(&self->unit->initialisers, &self->unit->names[function]) ||
           fl_fail_memory(error);
}

/* Sets `*runs_generated` when what is left of the compiler's entry points is to run. */
static bool separate_new_from_old(fl_construction *self, bool *runs_generated, fl_error *error) {
    fl_elf_unit *unit = self->unit;
    if (!fl_declarations_of_object(&self->declarations, &unit->object, error)) {
        return false;
    }
    bool is_separated = !fl_unit_is_optimised(unit->source);
    for (size_t i = 0; is_separated && i < unit->definitions.count; i++) {
        size_t function = unit->definitions.items[i].symbol;
        if (is_gcc_body(unit->names[function].name)) {
            is_separated = fl_blank_old_stretches(self, function);
            *runs_generated = true;
        } else if (is_clang_body(unit->names[function].name)) {
            unsigned owner = owner_of_function(self, function);
            is_separated = owner != FL_AGE_BOTH;
            if (owner == FL_AGE_NEW && !run(self, function, error)) {
                return false;
            }
        }
    }
    return is_separated ||
           fl_fail(error,
                   "the new global %s cannot be constructed without constructing older ones again: "
                   "%s, or make it a function's static",
                   fl_elf_readable(self->job, self->newcomer->name),
                   fl_unit_is_optimised(unit->source) ? "build without optimisation" : "move it");
}

static bool choose_from(fl_construction *self, size_t section, bool runs_generated,
                        fl_error *error) {
    const fl_elf_unit *unit = self->unit;
    const fl_symbol_rules *rules = unit->rules;
    const fl_elf_relocations *list = &unit->object.relocations[section];
    for (size_t i = 0; i < list->count; i++) {
        int64_t addend = 0;
        size_t function = fl_elf_target(unit, section, &list->items[i], &addend);
        const fl_elf_name *name = &unit->names[function];
        bool is_wanted = is_generated(name) ? runs_generated : !name->live && !name->is_claimed;
        is_wanted |= rules->always_runs && rules->always_runs(rules->context, name->name);
        if (name->is_defined && is_wanted && !run(self, function, error)) {
            return false;
        }
    }
    return true;
}

/* The loader runs nothing: the plan does, once it has checked that the patch is in its place. */
static bool choose(fl_construction *self, fl_error *error) {
    fl_elf_unit *unit = self->unit;
    unsigned ages = FL_AGE_UNKNOWN;
    for (size_t i = 1; i < unit->name_count; i++) {
        ages |= is_generated(&unit->names[i]) ? fl_ages_used_by(self, i) : 0;
    }
    bool runs_generated = ages == FL_AGE_NEW;
    if (ages == FL_AGE_BOTH && unit->source &&
        !separate_new_from_old(self, &runs_generated, error)) {
        return false;
    }
    for (size_t section = 1; section < unit->object.tables.sections.count; section++) {
        uint32_t type = unit->object.tables.sections.items[section].type;
        bool is_start = type == SHT_INIT_ARRAY ||
                        fl_str_starts(fl_elf_section_name(&unit->object.tables, section), ".ctors");
        if (is_start && !choose_from(self, section, runs_generated, error)) {
            return false;
        }
        if (is_start || type == SHT_FINI_ARRAY) {
            fl_elf_object_empty(&unit->object, section);
        }
    }
    return true;
}

/* One flag for each thread says that all of a file's thread-locals are constructed, so a thread
 * that has set it would use a new one raw. */
static bool check_thread_locals(fl_elf_job *job, const fl_elf_unit *unit, fl_error *error) {
    size_t guard = 0;
    for (size_t i = 1; i < unit->name_count; i++) {
        guard = unit->names[i].live && fl_str_is(unit->names[i].name, "__tls_guard") ? i : guard;
    }
    for (size_t i = 0; guard && i < unit->definitions.count; i++) {
        size_t function = unit->definitions.items[i].symbol;
        size_t section = unit->object.symbols.items[function].section;
        const fl_elf_relocations *list = &unit->object.relocations[section];
        bool constructs = is_clang_body(unit->names[function].name);
        const fl_elf_name *newcomer = NULL;
        for (size_t j = 0; j < list->count; j++) {
            int64_t addend = 0;
            size_t target = fl_elf_target(unit, section, &list->items[j], &addend);
            const fl_elf_name *name = &unit->names[target];
            constructs |= target == guard;
            if (name->is_defined && name->kind == FL_APP_THREAD_LOCAL && !name->live) {
                newcomer = name;
            }
        }
        if (constructs && newcomer) {
            return fl_fail(error,
                           "the new thread-local %s cannot be constructed without constructing "
                           "older ones again: make it a function's static",
                           fl_elf_readable(job, newcomer->name));
        }
    }
    return true;
}

bool fl_elf_choose_initialisers(fl_elf_job *job, fl_elf_unit *unit, fl_error *error) {
    fl_construction self = {.job = job, .unit = unit};
    bool is_chosen = check_thread_locals(job, unit, error) && choose(&self, error);
    fl_declarations_free(&self.declarations);
    return is_chosen;
}
