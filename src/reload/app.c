#include "reload/app.h"

#include "base/file.h"
#include "base/path.h"
#include "object/object.h"
#include "reload/elf/image_symbols.h"
#include "reload/macho/image_symbols.h"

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

void fl_app_drop_images(fl_app *app, size_t first) {
    for (size_t i = first; i < app->images.count; i++) {
        fl_app_image *image = app->images.items[i];
        fl_object_close(&image->object);
        fl_file_unmap(&image->mapping);
        fl_vec_free(&image->symbols);
        fl_vec_free(&image->files);
        fl_map_free(&image->by_name);
    }
    app->images.count = first;
}

void fl_app_free(fl_app *app) {
    fl_app_drop_images(app, 0);
    fl_vec_free(&app->images);
    fl_arena_free(&app->arena);
}

static const fl_app_symbol *follow(const fl_app_image *image, uint64_t number, fl_str name) {
    while (number && !fl_str_eq(image->symbols.items[number - 1].name, name)) {
        number = image->symbols.items[number - 1].next;
    }
    return number ? &image->symbols.items[number - 1] : NULL;
}

const fl_app_symbol *fl_app_image_next(const fl_app_image *image, fl_str name,
                                       const fl_app_symbol *previous) {
    return follow(image, previous ? previous->next : fl_map_get(&image->by_name, fl_str_hash(name)),
                  name);
}

static const fl_app_symbol *find_in_image(const fl_app_image *image, fl_str name, uint64_t hash,
                                          fl_app_scope least_scope) {
    const fl_app_symbol *symbol = follow(image, fl_map_get(&image->by_name, hash), name);
    while (symbol && symbol->scope < least_scope) {
        symbol = follow(image, symbol->next, name);
    }
    return symbol;
}

const fl_app_symbol *fl_app_find_exported(const fl_app *app, fl_str name) {
    uint64_t hash = fl_str_hash(name);
    const fl_app_symbol *found = NULL;
    for (size_t i = 0; !found && i < app->images.count; i++) {
        found = find_in_image(app->images.items[i], name, hash, FL_APP_EXPORTED);
    }
    return found;
}

static const fl_app_symbol *find(const fl_app *app, const fl_app_image *home, fl_str name,
                                 bool wants_newest) {
    uint64_t hash = fl_str_hash(name);
    for (size_t i = 0; i < app->images.count; i++) {
        const fl_app_image *image = app->images.items[wants_newest ? app->images.count - 1 - i : i];
        const fl_app_symbol *found =
            !home || image->home == home ? find_in_image(image, name, hash, FL_APP_HIDDEN) : NULL;
        if (found) {
            return found;
        }
    }
    return fl_app_find_exported(app, name);
}

const fl_app_symbol *fl_app_find(const fl_app *app, const fl_app_image *home, fl_str name) {
    return find(app, home, name, false);
}

const fl_app_symbol *fl_app_find_newest(const fl_app *app, const fl_app_image *home, fl_str name) {
    return find(app, home, name, true);
}

bool fl_app_file_fits(const fl_app_file *file, fl_str source) {
    return fl_str_starts(file->name, "/")
               ? fl_str_eq(file->name, source)
               : fl_str_eq(fl_path_basename(file->name), fl_path_basename(source));
}

const fl_app_symbol *fl_app_find_in_file(const fl_app_file *file, fl_str name) {
    const fl_app_image *image = file->image;
    const fl_app_symbol *symbol = fl_app_image_next(image, name, NULL);
    while (symbol && symbol->file != file - image->files.items + 1) {
        symbol = fl_app_image_next(image, name, symbol);
    }
    return symbol;
}

const fl_app_symbol *fl_app_find_local(const fl_app *app, const fl_app_image *home, fl_str source,
                                       fl_str name, bool *is_ambiguous) {
    const fl_app_symbol *found = NULL;
    *is_ambiguous = false;
    for (size_t i = 0; !found && i < app->images.count; i++) {
        const fl_app_image *image = app->images.items[i];
        const fl_app_symbol *symbol = NULL;
        while ((!home || image->home == home) &&
               (symbol = fl_app_image_next(image, name, symbol))) {
            if (symbol->file && fl_app_file_fits(&image->files.items[symbol->file - 1], source)) {
                *is_ambiguous = found != NULL;
                found = symbol;
            }
        }
    }
    return *is_ambiguous ? NULL : found;
}

fl_bytes fl_app_image_bytes(const fl_app_image *image, uint64_t address, uint64_t size) {
    fl_bytes bytes = {0};
    for (size_t i = 0; i < image->object.segments.count; i++) {
        const fl_segment *segment = &image->object.segments.items[i];
        if (fl_bytes_slice(segment->data, address - image->slide - segment->address, size,
                           &bytes)) {
            break;
        }
    }
    return bytes;
}
