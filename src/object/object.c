#include "object/object.h"

#include "object/elf.h"

bool fl_object_has_magic(fl_bytes file) {
    return fl_macho_is_thin(file) || fl_macho_is_fat(file) || fl_elf_is(file);
}

bool fl_object_slices(fl_bytes file, fl_slices *slices, fl_error *error) {
    if (fl_macho_is_fat(file)) {
        return fl_macho_fat_slices(file, slices, error);
    }
    slices->items[0] = file;
    slices->count = 1;
    return true;
}

bool fl_object_open(fl_bytes image, fl_object *object, fl_error *error) {
    *object = (fl_object){0};
    if (fl_macho_is_thin(image)) {
        return fl_macho_parse(image, object, error);
    }
    if (fl_elf_is(image)) {
        return fl_elf_parse(image, object, error);
    }
    if (image.len < 4) {
        return fl_fail(error, "truncated: too short to be a debug file");
    }
    return fl_fail(error, "not a Mach-O file, an ELF file or a Faultline index");
}

void fl_object_close(fl_object *object) {
    fl_vec_free(&object->segments);
    fl_vec_free(&object->sections);
    free(object->storage);
    object->storage = NULL;
}

const fl_section *fl_object_dwarf_section(const fl_object *object, const char *name) {
    /* Mach-O cuts section names to 16 bytes, which leaves 8 after "__debug_". */
    fl_str wanted = fl_str_take(fl_str_of(name), object->format == FL_OBJECT_MACHO ? 8 : SIZE_MAX);
    for (size_t i = 0; i < object->sections.count; i++) {
        const fl_section *section = &object->sections.items[i];
        fl_str rest = section->name;
        if ((fl_str_eat(&rest, "__debug_") || fl_str_eat(&rest, ".debug_") ||
             fl_str_eat(&rest, ".zdebug_")) &&
            fl_str_eq(rest, wanted)) {
            return section;
        }
    }
    return NULL;
}

bool fl_object_has_dwarf(const fl_object *object) {
    const fl_section *info = fl_object_dwarf_section(object, "info");
    return info && info->size && (info->data.len || object->truncated_from);
}

bool fl_object_has_unwind_info(const fl_object *object) {
    const fl_section *tables[] = {
        fl_object_section(object, "__unwind_info"), fl_object_section(object, "__eh_frame"),
        fl_object_section(object, ".eh_frame"), fl_object_section(object, ".ARM.exidx"),
        fl_object_dwarf_section(object, "frame")};
    for (size_t i = 0; i < FL_COUNT(tables); i++) {
        if (tables[i] && tables[i]->data.len) {
            return true;
        }
    }
    return false;
}

/* Keeps only what lies where an offset from the image's start can reach. */
static bool add_layer(const fl_object *object, fl_ranges *layers, uint64_t start, uint64_t size) {
    return start < object->link_address || start + size <= start ||
           fl_vec_push(layers, (fl_range){start, start + size, layers->count});
}

bool fl_object_code_sections(const fl_object *object, fl_ranges *ranges) {
    fl_ranges layers = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < object->sections.count; i++) {
        const fl_section *section = &object->sections.items[i];
        ok = !section->is_code || add_layer(object, &layers, section->address, section->size);
    }
    ok = ok && fl_ranges_flatten(&layers, ranges);
    fl_vec_free(&layers);
    return ok;
}

bool fl_object_executable_segments(const fl_object *object, fl_ranges *ranges) {
    fl_ranges layers = {0};
    bool ok = fl_object_code_sections(object, &layers);
    for (size_t i = 0; ok && i < object->segments.count; i++) {
        const fl_segment *segment = &object->segments.items[i];
        ok = !segment->is_executable || add_layer(object, &layers, segment->address, segment->size);
    }
    for (size_t i = 0; i < layers.count; i++) {
        layers.items[i].value = 0;
    }
    ok = ok && fl_ranges_flatten(&layers, ranges);
    fl_vec_free(&layers);
    return ok;
}
