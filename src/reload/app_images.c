#include "reload/app_images.h"

#include "base/file.h"
#include "object/object.h"
#include "reload/binaries/elf_symbols.h"
#include "reload/binaries/macho_symbols.h"

static bool open_slice(fl_app_image *image, fl_uuid id, fl_error *error) {
    fl_slices slices = {0};
    bool is_read = fl_object_slices(image->mapping, &slices, error);
    for (size_t i = 0; is_read && i < slices.count; i++) {
        is_read = fl_object_open(slices.items[i], &image->object, error);
        if (is_read && (!fl_uuid_is_set(id) || fl_uuid_eq(id, image->object.id))) {
            image->contents = slices.items[i];
            return true;
        }
        fl_object_close(&image->object);
        image->object = (fl_object){0};
    }
    return is_read && fl_fail(error, "it has been built again since the app started");
}

static void measure(fl_app_image *image) {
    image->start = image->end = image->object.link_address + image->slide;
    for (size_t i = 0; i < image->object.segments.count; i++) {
        const fl_segment *segment = &image->object.segments.items[i];
        image->end = fl_max(image->end, segment->address + segment->size + image->slide);
    }
}

static bool read_symbols(fl_app *app, fl_app_image *image, fl_error *error) {
    return image->object.format == FL_OBJECT_ELF
               ? fl_elf_image_symbols(image, error)
               : fl_macho_image_symbols(image, &app->arena, error);
}

/* Goes backwards, so that each chain is in the order of the file. */
static bool index_names(fl_app_image *image, fl_error *error) {
    for (size_t number = image->symbols.count; number; number--) {
        fl_app_symbol *symbol = &image->symbols.items[number - 1];
        uint64_t hash = fl_str_hash(symbol->name);
        symbol->next = (uint32_t)fl_map_get(&image->by_name, hash);
        if (!fl_map_put(&image->by_name, hash, number)) {
            return fl_fail_memory(error);
        }
    }
    return true;
}

static bool add(fl_app *app, const char *path, fl_uuid id, uint64_t slide, const fl_app_image *home,
                fl_error *error) {
    fl_app_image *image = fl_arena_zeroed(&app->arena, 1, sizeof *image);
    const char *own_path = fl_arena_str(&app->arena, fl_str_of(path)).ptr;
    if (!image || !own_path || !fl_vec_push(&app->images, image)) {
        return fl_fail_memory(error);
    }
    image->path = own_path;
    image->slide = slide;
    image->home = home ? home : image;
    if (!fl_file_map(path, &image->mapping, error)) {
        return false;
    }
    if (!open_slice(image, id, error)) {
        fl_file_unmap(&image->mapping);
        return fl_fail_in(error, path);
    }
    measure(image);
    return (read_symbols(app, image, error) && index_names(image, error)) ||
           fl_fail_in(error, path);
}

bool fl_app_add_image(fl_app *app, const char *path, fl_uuid id, uint64_t slide, fl_error *error) {
    return add(app, path, id, slide, NULL, error);
}

bool fl_app_add_patch(fl_app *app, const char *path, uint64_t slide, const fl_app_image *home,
                      fl_error *error) {
    return add(app, path, (fl_uuid){{0}}, slide, home, error);
}
