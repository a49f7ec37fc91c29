/* Saving the file of a weak default must not put that in place of the definition that beat it. */
#include "reload/elf/job.h"

/* Inline functions and templates are weak too, but all their copies are meant to be the same. */
static bool is_default(const fl_elf_unit *unit, size_t index) {
    const fl_elf_symbol *symbol = &unit->object.symbols.items[index];
    const fl_elf_tables *tables = &unit->object.tables;
    return unit->source && unit->source->kind != FL_UNIT_SWIFT && symbol->binding == STB_WEAK &&
           symbol->section < tables->sections.count &&
           !(tables->sections.items[symbol->section].flags & SHF_GROUP) &&
           !fl_str_starts(unit->names[index].name, "_ZT");
}

/* A linker makes hidden names local, weak or not, and takes the first of two weak ones. So DWARF is
 * asked whose function the app's is. */
static bool is_of_another_file(const fl_elf_unit *unit, const fl_app_symbol *function) {
    const fl_app_image *image = function->image;
    fl_declarations own = {0};
    bool is_known = fl_declarations_of_image(&own, image, unit->source->source, NULL) &&
                    (own.is_found || fl_app_is_patch(image));
    bool is_other =
        is_known ? !fl_declaration_at(&own, function->address - image->slide) : !function->is_weak;
    fl_declarations_free(&own);
    return is_other;
}

bool fl_elf_is_overridden(const fl_elf_job *job, const fl_elf_unit *unit, size_t index) {
    const fl_elf_name *name = &unit->names[index];
    if (!is_default(unit, index) || name->live->image->home != job->home) {
        return false;
    }
    const fl_app_symbol *newest = fl_app_find_newest(job->app, job->home, name->name);
    /* DWARF gives a loser's variable the winner's address, and a split function none at all. */
    bool can_ask =
        name->kind == FL_APP_FUNCTION && !(newest->is_weak && fl_unit_is_optimised(unit->source));
    return can_ask ? is_of_another_file(unit, newest) : !newest->is_weak;
}
