#include "server/data_folder.h"

#include "base/file.h"
#include "base/output_file.h"
#include "store/data_folder.h"
#include "store/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#define VERSION_LINE "version 1"

bool fl_data_folder_write(const char *data, const char *name, fl_str contents, fl_error *error) {
    fl_buffer path = {0};
    fl_printf(&path, "%s/%s", data, name);
    fl_output_file file;
    bool ok = fl_output_file_open(&file, fl_buffer_cstring(&path), error);
    if (ok) {
        fl_output_file_write(&file, contents);
        ok = fl_output_file_commit(&file, error);
    }
    fl_buffer_free(&path);
    int folder = open(data, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    return ok;
}

static bool set_path(fl_settings *settings, const char **setting, fl_buffer *path,
                     fl_error *error) {
    *setting = path->failed ? NULL : fl_arena_str(&settings->arena, fl_buffer_str(path)).ptr;
    fl_buffer_free(path);
    return *setting || fl_fail_memory(error);
}

/* With no folder named, the server shares the store that the user's commands use. */
static bool choose_users_folders(fl_settings *settings, fl_error *error) {
    const char *data = getenv("XDG_DATA_HOME");
    const char *home = getenv("HOME");
    fl_buffer path = {0};
    if (data && *data) {
        fl_printf(&path, "%s/faultline", data);
    } else if (home && *home) {
        fl_printf(&path, "%s/%s/faultline", home, fl_data_folder);
    } else {
        return fl_fail(error, "there is no data folder: give --data, or set $HOME");
    }
    if (!set_path(settings, &settings->data, &path, error)) {
        return false;
    }
    fl_put_store_path(&path, settings->store);
    return set_path(settings, &settings->store, &path, error);
}

static bool make_absolute(fl_settings *settings, const char **setting, fl_error *error) {
    char *absolute = realpath(*setting, NULL);
    if (!absolute) {
        return fl_fail_errno(error, *setting);
    }
    *setting = fl_arena_str(&settings->arena, fl_str_of(absolute)).ptr;
    free(absolute);
    return *setting || fl_fail_memory(error);
}

static bool make_folder(fl_settings *settings, const char **setting, fl_error *error) {
    return fl_make_folders(*setting, error) && make_absolute(settings, setting, error);
}

static bool make_subfolder(fl_settings *settings, const char **setting, const char *name,
                           fl_error *error) {
    if (!*setting) {
        *setting = fl_arena_printf(&settings->arena, "%s/%s", settings->data, name).ptr;
    }
    return *setting ? make_folder(settings, setting, error) : fl_fail_memory(error);
}

/* The descriptor stays open, and the system lets go of it however the process ends. */
bool fl_data_folder_lock(const char *data, fl_error *error) {
    int descriptor = open(data, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) == 0) {
        return true;
    }
    return errno == EWOULDBLOCK ? fl_fail(error, "%s: another server uses this data folder", data)
                                : fl_fail_errno(error, data);
}

static const char *version_path(fl_settings *settings, fl_error *error) {
    const char *path =
        fl_arena_printf(&settings->arena, "%s/" FL_DATA_VERSION_FILE, settings->data).ptr;
    if (!path) {
        fl_fail_memory(error);
    }
    return path;
}

static bool check_version(const char *path, fl_error *error) {
    fl_buffer contents = {0};
    bool ok = fl_file_read(path, 4096, &contents, error) &&
              (fl_str_is(fl_str_trim(fl_buffer_str(&contents)), VERSION_LINE) ||
               fl_fail(error,
                       "%s: this Faultline knows only " VERSION_LINE " of the data folder: "
                       "upgrade it, or choose another folder",
                       path));
    fl_buffer_free(&contents);
    return ok;
}

static bool check_or_write_version(fl_settings *settings, fl_error *error) {
    const char *path = version_path(settings, error);
    if (path && !fl_is_file(path)) {
        return fl_data_folder_write(settings->data, FL_DATA_VERSION_FILE, FL_STR(VERSION_LINE "\n"),
                                    error);
    }
    return path && check_version(path, error);
}

bool fl_data_folder_find(fl_settings *settings, fl_error *error) {
    if (!settings->data && !choose_users_folders(settings, error)) {
        return false;
    }
    const char *path = version_path(settings, error);
    if (path && !fl_is_file(path)) {
        return fl_fail(error, "%s: this is not a server's data folder, or cannot be read",
                       settings->data);
    }
    if (!settings->store) {
        settings->store = fl_arena_printf(&settings->arena, "%s/store", settings->data).ptr;
    }
    return path && check_version(path, error) && (settings->store || fl_fail_memory(error)) &&
           make_absolute(settings, &settings->store, error);
}

bool fl_data_folder_open(fl_settings *settings, fl_error *error) {
    return (settings->data || choose_users_folders(settings, error)) &&
           make_folder(settings, &settings->data, error) &&
           fl_data_folder_lock(settings->data, error) && check_or_write_version(settings, error) &&
           make_subfolder(settings, &settings->store, "store", error) &&
           make_subfolder(settings, &settings->cache_dir, "cache", error) &&
           fl_store_prepare(settings->store, error);
}
