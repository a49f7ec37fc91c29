/* A variable keeps its value, so an edit to its initial one has no effect. The user is told. */
#include "base/cursor.h"
#include "reload/elf/job.h"

/* Only pointers to literals are compared, and only where the linker left the address in place. */
static bool points_to_other_text(const fl_elf_unit *unit, size_t section,
                                 const fl_elf_relocation *relocation, const fl_app_image *image,
                                 uint64_t linked) {
    int64_t addend = 0;
    const fl_elf_tables *tables = &unit->object.tables;
    const fl_elf_symbol *symbol = &unit->object.symbols.items[relocation->symbol];
    if (!linked || fl_elf_target(unit, section, relocation, &addend) ||
        !fl_str_starts(fl_elf_section_name(tables, symbol->section), ".rodata")) {
        return false;
    }
    fl_str text = fl_bytes_string_at(fl_elf_section_bytes(tables, symbol->section),
                                     symbol->value + (uint64_t)relocation->addend);
    fl_bytes old = fl_app_image_bytes(image, linked + image->slide, text.len + 1);
    return text.len && old.len && !fl_str_eq(fl_bytes_string_at(old, 0), text);
}

/* A variable that starts as zeros has no bytes in its file. */
static uint8_t byte_at(fl_bytes bytes, size_t offset) {
    return offset < bytes.len ? bytes.ptr[offset] : 0;
}

static bool has_changed(fl_elf_job *job, const fl_elf_unit *unit, size_t index) {
    const fl_elf_symbol *symbol = &unit->object.symbols.items[index];
    const fl_app_symbol *live = unit->names[index].live;
    fl_bytes old = fl_app_image_bytes(live->image, live->address, live->size);
    fl_bytes fresh = {0};
    fl_bytes_slice(fl_elf_section_bytes(&unit->object.tables, symbol->section), symbol->value,
                   symbol->size, &fresh);
    size_t size = fl_max(old.len, fresh.len);
    bool *is_pointer = fl_arena_zeroed(&job->patch->arena, size + sizeof(uint64_t), sizeof(bool));
    const fl_elf_relocations *list = &unit->object.relocations[symbol->section];
    for (size_t i = 0; is_pointer && i < list->count; i++) {
        uint64_t offset = list->items[i].offset - symbol->value;
        if (offset >= size) {
            continue;
        }
        memset(is_pointer + offset, true, sizeof(uint64_t));
        fl_cursor cursor = fl_cursor_at(old, offset, false);
        if (points_to_other_text(unit, symbol->section, &list->items[i], live->image,
                                 fl_read_u64(&cursor))) {
            return true;
        }
    }
    for (size_t i = 0; is_pointer && i < size; i++) {
        if (!is_pointer[i] && byte_at(old, i) != byte_at(fresh, i)) {
            return true;
        }
    }
    return false;
}

void fl_elf_list_unused_initial_values(fl_elf_job *job, const fl_elf_unit *unit) {
    if (unit->source->kind != FL_UNIT_C && unit->source->kind != FL_UNIT_CXX) {
        return;
    }
    for (size_t i = 1; i < unit->name_count; i++) {
        const fl_elf_name *name = &unit->names[i];
        bool is_kept = name->is_defined && name->kind == FL_APP_VARIABLE && !name->is_overridden &&
                       name->fate == FL_FATE_BIND && name->live->image->home == job->home;
        if (is_kept && has_changed(job, unit, i)) {
            fl_patch_remark(job->patch,
                            "%s keeps its value: the new initial one needs a relaunch, or const",
                            fl_elf_readable(job, name->name));
        }
    }
}
