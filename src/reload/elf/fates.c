/* Deciding, for each name of an object, whether the app's definition or the patch's is used. */
#include "reload/elf/job.h"

/* Virtual tables and type information, which C++ compares by address. */
static bool is_identity(fl_str name) {
    return fl_str_starts(name, "_ZT") && name.len > 3 && strchr("VTCIS", name.ptr[3]);
}

/* Made and numbered by the compiler, so the same name need not mean the same function. */
static bool is_generated(fl_str name) {
    return fl_str_find_char(name, '.') != FL_NOT_FOUND || fl_str_starts(name, "_GLOBAL__sub_") ||
           fl_str_starts(name, "__cxx_global_") || fl_str_starts(name, "__tcf_") ||
           fl_str_find(name, "__static_initialization_and_destruction") != FL_NOT_FOUND;
}

static const fl_app_symbol *find_global(const fl_elf_job *job, fl_str name, bool is_hidden) {
    const fl_app_symbol *live = fl_app_find(job->app, job->home, name);
    if (!live || is_hidden) {
        return live && live->image->home == job->home ? live : NULL;
    }
    /* The program may hold the copy of a library's variable that everyone uses. */
    bool may_be_copied = live->scope == FL_APP_EXPORTED && live->kind != FL_APP_FUNCTION;
    return may_be_copied ? fl_app_find_exported(job->app, name) : live;
}

static fl_symbol_fate usual_fate(fl_elf_job *job, fl_elf_unit *unit, size_t index) {
    const fl_elf_name *name = &unit->names[index];
    /* The unwind tables refer to these, and must stay within the patch. */
    if (fl_str_starts(name->name, "DW.ref.")) {
        return FL_FATE_KEEP;
    }
    if (name->kind == FL_APP_CONSTANT) {
        return is_identity(name->name) ? FL_FATE_BIND : FL_FATE_KEEP;
    }
    if (name->kind != FL_APP_FUNCTION) {
        return FL_FATE_BIND;
    }
    if (is_generated(name->name) || name->live->image->home != job->home) {
        return FL_FATE_KEEP;
    }
    return unit->source ? FL_FATE_REDIRECT : FL_FATE_BIND;
}

static bool decide_definition(fl_elf_job *job, fl_elf_unit *unit, size_t index, fl_error *error) {
    fl_elf_name *name = &unit->names[index];
    const fl_elf_symbol *symbol = &unit->object.symbols.items[index];
    if (!name->is_local && !name->live) {
        name->live = find_global(job, name->name, symbol->visibility != STV_DEFAULT);
        /* The file's own definition hides one of the same name in a system library. */
        bool is_foreign = name->live && name->live->image->home != job->home;
        if (is_foreign && symbol->binding == STB_GLOBAL && !name->live->image->has_symbol_table) {
            name->live = NULL;
        }
    }
    if (unit->rules->fate) {
        fl_patch_symbol question = {
            name->name,      fl_elf_section_name(&unit->object.tables, symbol->section),
            unit->file_name, name->kind,
            symbol->size,    name->is_local,
            name->live};
        name->fate = unit->rules->fate(unit->rules->context, &question);
        name->is_claimed = name->fate != FL_FATE_USUAL;
    }
    if (name->is_ambiguous && name->kind != FL_APP_CONSTANT && name->fate != FL_FATE_KEEP) {
        return fl_fail(error,
                       "the static %s is ambiguous: several of that name could be the same one in "
                       "the running app. Give each a name of its own, and build with -g",
                       fl_elf_readable(job, name->name));
    }
    if (!name->live) {
        name->fate = FL_FATE_KEEP;
        return true;
    }
    if (!name->is_claimed && fl_elf_is_overridden(job, unit, index)) {
        name->fate = FL_FATE_BIND;
        name->is_overridden = true;
        return true;
    }
    name->fate = name->is_claimed ? name->fate : usual_fate(job, unit, index);
    const fl_app_symbol *live = name->live;
    if (name->is_claimed || name->fate == FL_FATE_KEEP) {
        return true;
    }
    if ((live->kind == FL_APP_FUNCTION) != (name->kind == FL_APP_FUNCTION) ||
        (live->kind == FL_APP_THREAD_LOCAL) != (name->kind == FL_APP_THREAD_LOCAL) ||
        (live->kind == FL_APP_CONSTANT && name->kind == FL_APP_VARIABLE)) {
        return fl_fail(error,
                       "%s is another kind of thing in the running app: rename it or restart",
                       fl_elf_readable(job, name->name));
    }
    return name->kind == FL_APP_FUNCTION || live->size == symbol->size ||
           fl_fail(error, "%s has %llu bytes in the running app and %llu now",
                   fl_elf_readable(job, name->name), (unsigned long long)live->size,
                   (unsigned long long)symbol->size);
}

static void decide_import(const fl_elf_job *job, fl_elf_unit *unit, size_t index) {
    fl_elf_name *name = &unit->names[index];
    fl_elf_symbol *symbol = &unit->object.symbols.items[index];
    const fl_symbol_rules *rules = unit->rules;
    fl_str other =
        rules->rename_import ? rules->rename_import(rules->context, name->name) : FL_NO_STR;
    if (other.len) {
        name->name = other;
        symbol->name = fl_elf_object_add_name(&unit->object, other);
    }
    if (fl_str_is(name->name, "_GLOBAL_OFFSET_TABLE_")) {
        name->fate = FL_FATE_KEEP;
        return;
    }
    name->live = find_global(job, name->name, fl_elf_is_hidden(symbol));
    name->fate = FL_FATE_BIND;
    if (!name->live || name->live->kind == FL_APP_VARIABLE) {
        return;
    }
    name->kind = name->live->kind;
    bool is_code = name->kind == FL_APP_FUNCTION;
    bool is_replaced =
        is_code ? !job->patch->may_write_code : name->kind == FL_APP_CONSTANT && !rules->fate;
    if (is_replaced && name->live->image->home == job->home) {
        name->live = fl_app_find_newest(job->app, job->home, name->name);
    }
    const fl_elf_name *sibling = fl_map_get_pointer(&job->defined, fl_str_hash(name->name));
    name->fate = is_replaced && sibling ? FL_FATE_KEEP : FL_FATE_BIND;
}

/* An optimiser may change how a local function is called, unless its address is taken. All the
 * callers of such a one are in this file, and so are replaced with it. */
static bool keep_private_conventions(fl_elf_job *job, fl_elf_unit *unit, fl_error *error) {
    const fl_elf_tables *tables = &unit->object.tables;
    bool *is_taken = fl_arena_zeroed(&job->patch->arena, unit->name_count, sizeof *is_taken);
    if (!is_taken) {
        return fl_fail_memory(error);
    }
    for (size_t section = 1; section < tables->sections.count; section++) {
        const fl_elf_relocations *list = &unit->object.relocations[section];
        bool is_unwind = fl_str_is(fl_elf_section_name(tables, section), ".eh_frame");
        for (size_t i = 0; !is_unwind && i < list->count; i++) {
            int64_t addend = 0;
            is_taken[fl_elf_target(unit, section, &list->items[i], &addend)] |=
                !fl_elf_is_call(unit, section, &list->items[i]);
        }
    }
    for (size_t i = 1; i < unit->name_count; i++) {
        fl_elf_name *name = &unit->names[i];
        if (name->fate == FL_FATE_REDIRECT && name->is_local && !name->is_claimed && !is_taken[i]) {
            name->fate = FL_FATE_KEEP;
        }
    }
    return true;
}

bool fl_elf_decide_fates(fl_elf_job *job, fl_elf_unit *unit, fl_error *error) {
    if (!fl_elf_match_locals(job, unit, error)) {
        return false;
    }
    for (size_t i = 1; i < unit->name_count; i++) {
        if (unit->names[i].is_defined) {
            if (!decide_definition(job, unit, i, error)) {
                return false;
            }
        } else if (!unit->names[i].is_local && unit->object.symbols.items[i].section == SHN_UNDEF) {
            decide_import(job, unit, i);
        }
    }
    return (!unit->source || !fl_unit_is_optimised(unit->source) ||
            keep_private_conventions(job, unit, error)) &&
           fl_elf_bind_unchanged_constants(job, unit, error);
}
