#include "reload/macho/ivar_offsets.h"

static const char prefix[] = "_OBJC_IVAR_$_";

/* Of "_OBJC_IVAR_$_Class.ivar"; empty for any other symbol. */
static fl_str class_of(const fl_macho_symbol *symbol) {
    fl_str rest = fl_str_drop(symbol->name, strlen(prefix));
    return fl_str_starts(symbol->name, prefix) ? fl_str_next_part(&rest, '.') : FL_NO_STR;
}

static bool code_reads_offsets_of(const fl_macho_object *object, fl_str owner) {
    for (size_t i = 0; i < object->sections.count; i++) {
        const fl_macho_section *section = &object->sections.items[i];
        for (size_t j = 0; fl_macho_is_code(section) && j < section->relocations.count; j++) {
            const fl_macho_relocation *use = &section->relocations.items[j];
            if (use->is_external &&
                fl_str_eq(class_of(&object->symbols.items[use->target]), owner)) {
                return true;
            }
        }
    }
    return false;
}

static bool has_moved(const fl_macho_unit *unit, size_t index) {
    const fl_macho_symbol *symbol = &unit->object.symbols.items[index];
    const fl_macho_section *section = fl_macho_section_of(&unit->object, symbol);
    const fl_app_symbol *live = unit->live[index];
    if (!section || !live || !class_of(symbol).len) {
        return false;
    }
    fl_str edited =
        fl_str_drop(fl_buffer_str(&section->contents), symbol->value - section->address);
    fl_bytes running = fl_app_image_bytes(live->image, live->address, sizeof(int32_t));
    return !fl_str_eq(fl_str_take(edited, sizeof(int32_t)), fl_bytes_as_str(running));
}

bool fl_macho_check_ivar_offsets(const fl_macho_unit *unit, fl_error *error) {
    fl_str safe_class = FL_NO_STR;
    for (size_t i = 0; i < unit->object.symbols.count; i++) {
        const fl_macho_symbol *symbol = &unit->object.symbols.items[i];
        fl_str owner = class_of(symbol);
        if (!has_moved(unit, i) || fl_str_eq(owner, safe_class)) {
            continue;
        }
        if (!code_reads_offsets_of(&unit->object, owner)) {
            return fl_fail(error,
                           "class %.*s: ivar %.*s has moved; clang orders properties by size, so "
                           "declare a new one last and no smaller than the others, or relaunch",
                           FL_STR_ARG(owner),
                           FL_STR_ARG(fl_str_drop(symbol->name, strlen(prefix) + owner.len + 1)));
        }
        safe_class = owner;
    }
    return true;
}
