#include "reload/macho/bundle.h"

#include "base/file.h"
#include "base/path.h"
#include "reload/app_images.h"
#include "reload/macho/load_commands.h"

const char *fl_bundle_executable(fl_arena *arena, const char *path) {
    fl_str bundle = fl_str_drop_last(fl_str_of(path), fl_str_ends(fl_str_of(path), "/"));
    if (!fl_str_ends(bundle, ".app") || !fl_is_folder(path)) {
        return path;
    }
    fl_str name = fl_str_drop_last(fl_path_basename(bundle), strlen(".app"));
    const char *on_mac =
        fl_arena_printf(arena, "%s/Contents/MacOS/%.*s", path, FL_STR_ARG(name)).ptr;
    return !on_mac || fl_is_file(on_mac)
               ? on_mac
               : fl_arena_printf(arena, "%.*s/%.*s", FL_STR_ARG(bundle), FL_STR_ARG(name)).ptr;
}

static bool is_listed(const fl_app *app, const char *path) {
    for (size_t i = 0; i < app->images.count; i++) {
        if (strcmp(app->images.items[i]->path, path) == 0) {
            return true;
        }
    }
    return false;
}

static bool add_library(fl_app *app, fl_str name, fl_error *error) {
    static const char *const places[] = {"", "Frameworks/", "../Frameworks/"};
    fl_str folder = fl_path_dirname(fl_str_of(app->images.items[0]->path));
    for (size_t i = 0; i < FL_COUNT(places); i++) {
        const char *path = fl_arena_printf(&app->arena, "%.*s/%s%.*s", FL_STR_ARG(folder),
                                           places[i], FL_STR_ARG(name))
                               .ptr;
        if (!path) {
            return fl_fail_memory(error);
        }
        if (fl_is_file(path)) {
            return is_listed(app, path) || fl_app_add_image(app, path, (fl_uuid){{0}}, 0, error);
        }
    }
    return true;
}

bool fl_macho_add_bundled_images(fl_app *app, fl_error *error) {
    for (size_t i = 0; i < app->images.count; i++) {
        fl_cursor commands = fl_load_commands_of(app->images.items[i]->contents);
        for (fl_load_command command; fl_next_load_command(&commands, &command);) {
            fl_str name = fl_bytes_string_at(command.whole, fl_read_u32(&command.body));
            bool is_library =
                command.type == FL_LC_LOAD_DYLIB || command.type == FL_LC_LOAD_WEAK_DYLIB;
            if (is_library &&
                (fl_str_eat(&name, "@rpath/") || fl_str_eat(&name, "@executable_path/")) &&
                !add_library(app, name, error)) {
                return false;
            }
        }
    }
    return true;
}
