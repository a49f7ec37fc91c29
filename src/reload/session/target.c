#include "reload/session/target.h"

#include "base/file.h"
#include "reload/app_images.h"
#include "reload/macho/bundle.h"

static const char *local_path(fl_arena *arena, const fl_process_image *image, const char *app) {
    size_t bundle_end = fl_str_find(image->path, ".app/");
    if (app && fl_is_folder(app) && bundle_end != FL_NOT_FOUND) {
        fl_str inside = fl_str_drop(image->path, bundle_end + strlen(".app/"));
        return fl_arena_printf(arena, "%s/%.*s", app, FL_STR_ARG(inside)).ptr;
    }
    bool is_elsewhere = image->is_main && !fl_is_file(image->path.ptr);
    return app && is_elsewhere ? app : fl_arena_str(arena, image->path).ptr;
}

static bool add_layouts(fl_target *target, const char *path, fl_error *error) {
    target->layouts = target->layouts ? target->layouts : fl_layouts_create();
    return target->layouts ? fl_layouts_add_image(target->layouts, path, target->arch, error)
                           : fl_fail_memory(error);
}

static bool add_image(fl_target *target, const fl_process_image *image, const char *local_app,
                      fl_error *error) {
    const char *path = local_path(&target->app.arena, image, local_app);
    if (!path) {
        return fl_fail_memory(error);
    }
    /* Of many libraries there is no file here, and only patches to them would need one. */
    if (!fl_app_add_image(&target->app, path, image->id, image->slide, error)) {
        return !image->is_main;
    }
    return (image->is_system && !image->is_main) || add_layouts(target, path, error);
}

bool fl_target_follow(fl_target *target, const fl_process *process, const char *local_app,
                      fl_error *error) {
    target->launch = process->launch;
    target->arch = process->arch;
    target->format = process->is_darwin ? FL_OBJECT_MACHO : FL_OBJECT_ELF;
    for (size_t i = 0; i < process->images.count; i++) {
        const fl_process_image *image = &process->images.items[i];
        uint64_t key = fl_uuid_hash(image->id) ^ image->start;
        if (image->is_patch || fl_map_get(&target->known_images, key)) {
            continue;
        }
        if (!fl_map_put(&target->known_images, key, 1)) {
            return fl_fail_memory(error);
        }
        if (!add_image(target, image, local_app, error)) {
            return false;
        }
    }
    return true;
}

bool fl_target_read(fl_target *target, const char *app, uint64_t load_address, fl_error *error) {
    const char *executable = fl_bundle_executable(&target->app.arena, app);
    if (!executable) {
        return fl_fail_memory(error);
    }
    if (!fl_app_add_image(&target->app, executable, (fl_uuid){{0}}, load_address, error)) {
        return false;
    }
    const fl_object *object = &target->app.images.items[0]->object;
    if (load_address && (object->format != FL_OBJECT_ELF || object->link_address)) {
        return fl_fail(error, "%s: only a position-independent ELF file takes a load address",
                       executable);
    }
    target->arch = object->arch;
    target->format = object->format;
    bool ok = object->format != FL_OBJECT_MACHO || fl_macho_add_bundled_images(&target->app, error);
    for (size_t i = 0; ok && i < target->app.images.count; i++) {
        ok = add_layouts(target, target->app.images.items[i]->path, error);
    }
    return ok;
}

void fl_target_free(fl_target *target) {
    if (target->layouts) {
        fl_layouts_destroy(target->layouts);
    }
    fl_call_routes_free(&target->routes);
    fl_app_free(&target->app);
    fl_map_free(&target->known_images);
    fl_map_free(&target->newest_objects);
    *target = (fl_target){0};
}

const char *fl_target_newest_object(const fl_target *target, const char *source) {
    return fl_map_get_pointer(&target->newest_objects, fl_str_hash(fl_str_of(source)));
}

bool fl_target_note_object(fl_target *target, const char *source, const char *object) {
    const char *copy = fl_arena_str(&target->app.arena, fl_str_of(object)).ptr;
    return copy &&
           fl_map_put(&target->newest_objects, fl_str_hash(fl_str_of(source)), (uintptr_t)copy);
}
