#include "reload/app.h"

#include "base/file.h"
#include "base/path.h"
#include "object/object.h"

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
