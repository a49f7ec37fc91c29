/* Which image a patch belongs to, and where it goes: within the reach of 32-bit offsets. */
#include "reload/elf/job.h"

/* The base is a multiple of the largest page. Each relocation may need a slot, a stub, a symbol and
 * an entry for the loader. */
enum { PAGE = 1 << 16, SPARE_PAGES = 3, BYTES_PER_RELOCATION = 96, BYTES_PER_SYMBOL = 48 };

/* Past the room that a program's heap may start in, and within reach of its code. */
enum { DISTANCE_WITH_NO_APP = 1400 << 20 };

static bool lists_file(const fl_app_image *image, fl_str source) {
    for (size_t i = 0; i < image->files.count; i++) {
        if (fl_app_file_fits(&image->files.items[i], source)) {
            return true;
        }
    }
    return false;
}

/* A name that only this file can have defined counts for more than the file's own name. */
static size_t evidence(const fl_elf_unit *unit, const fl_app_image *image) {
    if (!image->has_symbol_table) {
        return 0;
    }
    size_t count = lists_file(image, unit->file_name);
    bool is_listed = count != 0;
    for (size_t i = 1; i < unit->name_count; i++) {
        const fl_elf_name *name = &unit->names[i];
        uint8_t binding = unit->object.symbols.items[i].binding;
        if (name->is_defined && (binding == STB_GLOBAL || (name->is_local && is_listed))) {
            const fl_app_symbol *symbol = fl_app_image_next(image, name->name, NULL);
            count += symbol && (symbol->scope == FL_APP_FILE_LOCAL) == name->is_local ? 2 : 0;
        }
    }
    return count;
}

static bool was_built_from(const fl_app_image *image, const fl_elf_unit *unit) {
    fl_declarations declarations = {0};
    bool is_found = fl_declarations_of_image(&declarations, image, unit->source->source, NULL) &&
                    declarations.is_found;
    fl_declarations_free(&declarations);
    return is_found;
}

/* Images may each have a hidden name of their own, even from files of one name. DWARF has the whole
 * path. The likeliest image stays the home if it was built from the source, or if none was. */
static const fl_app_image *settle_by_path(fl_patch *patch, const fl_elf_unit *unit,
                                          const fl_app_image *likeliest) {
    const fl_app_image *home = was_built_from(likeliest, unit) ? likeliest : NULL;
    for (size_t i = 0; i < patch->app->images.count; i++) {
        const fl_app_image *image = patch->app->images.items[i];
        if (image == likeliest || fl_app_is_patch(image) || !evidence(unit, image) ||
            !was_built_from(image, unit)) {
            continue;
        }
        if (home) {
            fl_patch_remark(patch, "did not reload the second copy of %s, in %s", unit->label,
                            image->path);
        } else {
            home = image;
        }
    }
    return home ? home : likeliest;
}

const fl_app_image *fl_elf_home_of(fl_patch *patch, const fl_elf_unit *unit) {
    const fl_app_image *home = NULL;
    size_t most = 0;
    bool has_rival = false;
    for (size_t i = 0; i < patch->app->images.count; i++) {
        const fl_app_image *image = patch->app->images.items[i];
        size_t count = evidence(unit, image);
        has_rival |= count && home && home != image->home;
        if (count > most) {
            most = count;
            home = image->home;
        }
    }
    return has_rival ? settle_by_path(patch, unit, home) : home;
}

static uint64_t most_memory_of(const fl_elf_unit *unit) {
    const fl_elf_object *object = &unit->object;
    uint64_t size = object->names.len + unit->name_count * BYTES_PER_SYMBOL;
    for (size_t i = 1; i < object->tables.sections.count; i++) {
        const fl_elf_section *section = &object->tables.sections.items[i];
        size += section->flags & SHF_ALLOC ? section->size + section->alignment : 0;
        size += object->relocations[i].count * BYTES_PER_RELOCATION;
    }
    uint64_t counted = 0; /* aliases stand together, and share their memory */
    for (size_t i = 0; i < unit->definitions.count; i++) {
        const fl_elf_definition *definition = &unit->definitions.items[i];
        if (definition->place != counted && fl_elf_gives_up_section(unit, definition->symbol)) {
            size -= object->symbols.items[definition->symbol].size;
            counted = definition->place;
        }
    }
    return size;
}

bool fl_elf_choose_base(fl_elf_job *job, fl_error *error) {
    if (job->units.count > FL_ELF_MAX_UNITS) {
        return fl_fail(error, "a patch can hold at most %d files", FL_ELF_MAX_UNITS);
    }
    if (!job->patch->connection) {
        job->base = (job->home->start + DISTANCE_WITH_NO_APP) / PAGE * PAGE;
        return true;
    }
    uint64_t size = 0;
    for (size_t i = 0; i < job->units.count; i++) {
        size += most_memory_of(job->units.items[i]);
    }
    return fl_connection_reserve(job->patch->connection, job->home->start,
                                 (size / PAGE + SPARE_PAGES) * PAGE, &job->base, error);
}
