/* Rewriting an object so that its relocations lead to the running app. */
#include "base/path.h"
#include "reload/elf/job.h"

/* A function is always known by its first address, so pointers to it compare equal and a later
 * patch has only that one place to redirect. */
bool fl_elf_uses_live(const fl_elf_job *job, const fl_elf_name *name) {
    return name->live && (name->fate == FL_FATE_BIND ||
                          (name->fate == FL_FATE_REDIRECT && job->patch->may_write_code));
}

static fl_str own_name(fl_elf_job *job, const fl_elf_unit *unit, uint64_t anchor, const char *what,
                       size_t index) {
    return fl_arena_printf(&job->patch->arena, FL_ELF_OWN_PREFIX "%s.%u.%zu.%.*s", what,
                           (unsigned)(anchor - job->base - FL_ELF_ANCHOR_OFFSET), index,
                           FL_STR_ARG(unit->names[index].name));
}

/* Reading the C++ or Swift libraries would be most of the link. It is needless for a name that has
 * only one version, as all of Swift's have, in a library of the loader's global scope. */
static bool is_found_unaided(const fl_elf_job *job, const fl_app_symbol *live) {
    const fl_app_image *program = job->app->images.items[0];
    fl_str name = live->name;
    if (!fl_app_image_next(live->image, name, fl_app_image_next(live->image, name, NULL)) &&
        fl_elf_is_linked_against(program->contents,
                                 fl_path_basename(fl_str_of(live->image->path)))) {
        return true;
    }
    return job->home == program && (fl_str_starts(name, "$s") || fl_str_starts(name, "swift_") ||
                                    fl_str_starts(name, "_swift"));
}

static bool add_stand_in(fl_elf_job *job, fl_elf_unit *unit, size_t index, uint64_t anchor,
                         fl_error *error) {
    const fl_app_symbol *live = unit->names[index].live;
    fl_elf_symbol symbol = {.binding = STB_GLOBAL};
    fl_str name = live->name;
    if (live->kind == FL_APP_THREAD_LOCAL) {
        symbol.type = STT_TLS;
        if (!fl_elf_name_thread_local(job, live, &name, error)) {
            return false;
        }
    } else if (live->image->home == job->home) {
        name = own_name(job, unit, anchor, "live", index);
        /* The linker adds a veneer to a far call only if it knows that it leads to a function. */
        symbol.type = live->kind == FL_APP_FUNCTION ? STT_FUNC : STT_OBJECT;
        symbol.visibility = STV_HIDDEN;
        symbol.section = unit->anchor;
        symbol.value = live->address - anchor;
    } else if (live->image != job->app->images.items[0] && !is_found_unaided(job, live) &&
               !fl_elf_need_library(job, live->image->path, error)) {
        return false; /* Linking against it selects the symbol's current version. */
    }
    symbol.name = fl_elf_object_add_name(&unit->object, name);
    unit->names[index].stand_in = (uint32_t)unit->object.symbols.count;
    return (name.ptr && fl_vec_push(&unit->object.symbols, symbol)) || fl_fail_memory(error);
}

static bool bind_section(fl_elf_job *job, fl_elf_unit *unit, size_t section, uint64_t anchor,
                         fl_error *error) {
    const fl_elf_relocations *list = &unit->object.relocations[section];
    for (size_t i = 0; i < list->count; i++) {
        fl_elf_relocation *relocation = &list->items[i];
        int64_t addend = 0;
        size_t target = fl_elf_target(unit, section, relocation, &addend);
        const fl_elf_name *name = &unit->names[target];
        if (!fl_elf_uses_live(job, name)) {
            continue;
        }
        if (!name->stand_in && !add_stand_in(job, unit, target, anchor, error)) {
            return false;
        }
        relocation->symbol = name->stand_in;
        relocation->addend = addend;
    }
    return true;
}

static bool is_retired(const fl_elf_name *name) {
    return name->live && name->fate == FL_FATE_BIND && !name->is_claimed;
}

/* Where another file of the patch gives a definition up for the app's, its users must follow. */
static void follow_sibling(const fl_elf_job *job, fl_elf_name *name) {
    if (name->is_defined || name->is_local) {
        return;
    }
    const fl_elf_name *sibling = fl_map_get_pointer(&job->defined, fl_str_hash(name->name));
    if (sibling && is_retired(sibling)) {
        name->live = sibling->live;
        name->fate = FL_FATE_BIND;
    }
}

/* Takes the name away from a definition that is not used, so that nothing can find a second copy.
 * One with a section to itself also gives up its memory. */
static bool retire(fl_elf_job *job, fl_elf_unit *unit, size_t index, uint64_t anchor) {
    fl_elf_symbol *symbol = &unit->object.symbols.items[index];
    fl_str name = own_name(job, unit, anchor, "unused", index);
    symbol->name = fl_elf_object_add_name(&unit->object, name);
    if (!unit->names[index].is_defined) {
        symbol->binding = STB_WEAK;
    } else if (fl_elf_gives_up_section(unit, index)) {
        fl_elf_object_empty(&unit->object, symbol->section);
        symbol->size = 0;
    }
    return name.ptr != NULL;
}

static bool edit_symbols(fl_elf_job *job, fl_elf_unit *unit, uint64_t anchor) {
    for (size_t i = 1; i < unit->name_count; i++) {
        fl_elf_symbol *symbol = &unit->object.symbols.items[i];
        const fl_elf_name *name = &unit->names[i];
        if (symbol->type == STT_FILE) {
            symbol->name = fl_elf_object_add_name(&unit->object, unit->file_name);
        }
        /* The loader must find each name's first definition, and so a patch exports only new ones.
         * One that is only written has no plan, and is entered by its names. */
        bool is_replacement = name->is_defined && job->patch->connection;
        if (name->live && !name->is_local && (is_replacement || is_retired(name))) {
            symbol->visibility = STV_HIDDEN;
        }
        /* A unique symbol would be shared between patches by the loader, and pin them. */
        symbol->binding = symbol->binding == STB_GNU_UNIQUE ? STB_WEAK : symbol->binding;
        if (is_retired(name) && !retire(job, unit, i, anchor)) {
            return false;
        }
    }
    return true;
}

static bool note_virtual_slots(fl_elf_job *job, fl_elf_unit *unit, size_t index) {
    fl_elf_name *table = &unit->names[index];
    const fl_elf_symbol *symbol = &unit->object.symbols.items[index];
    if (!unit->source || !table->is_defined || table->fate != FL_FATE_BIND ||
        !fl_str_starts(table->name, "_ZTV") || !table->live->image->has_symbol_table) {
        return true;
    }
    size_t count = table->live->size / sizeof(uint64_t);
    table->slots = (const fl_elf_name **)fl_arena_zeroed(&job->patch->arena, count + 1,
                                                         sizeof(const fl_elf_name *));
    const fl_elf_relocations *list = &unit->object.relocations[symbol->section];
    for (size_t i = 0; table->slots && i < list->count; i++) {
        int64_t addend = 0;
        size_t target = fl_elf_target(unit, symbol->section, &list->items[i], &addend);
        uint64_t slot = (list->items[i].offset - symbol->value) / sizeof(uint64_t);
        if (target && slot < count) {
            table->slots[slot] = &unit->names[target];
        }
    }
    return table->slots != NULL;
}

bool fl_elf_bind(fl_elf_job *job, fl_elf_unit *unit, uint64_t anchor, fl_error *error) {
    fl_elf_object *object = &unit->object;
    const fl_symbol_rules *rules = unit->rules;
    size_t section_count = object->tables.sections.count;
    unit->anchor = fl_elf_object_add_marker(object, FL_ELF_ANCHOR_SECTION);
    if (!unit->anchor) {
        return fl_fail_memory(error);
    }
    for (size_t i = 1; i < unit->name_count; i++) {
        follow_sibling(job, &unit->names[i]);
        if (!note_virtual_slots(job, unit, i)) {
            return fl_fail_memory(error);
        }
    }
    for (size_t section = 1; section < section_count; section++) {
        fl_str name = fl_elf_section_name(&object->tables, section);
        if (rules->drops_section && rules->drops_section(rules->context, name)) {
            fl_elf_object_empty(object, section);
        }
        /* The unwind tables describe the patch's own code. */
        if (!fl_str_is(name, ".eh_frame") && !bind_section(job, unit, section, anchor, error)) {
            return false;
        }
    }
    return (edit_symbols(job, unit, anchor) || fl_fail_memory(error)) &&
           fl_elf_object_write(object, unit->path, error);
}
