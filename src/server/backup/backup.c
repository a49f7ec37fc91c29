#include "server/backup/backup.h"

#include "base/file.h"
#include "base/output_file.h"
#include "base/path.h"
#include "server/data_folder.h"
#include "server/roles.h"
#include "store/layout.h"
#include "triage/sql/sqlite.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* A message leaves the queue only once its event is stored, and that only once its issue is in the
 * registry. So copies that are taken in this order lose nothing that moves on between them. */
static const char *const databases[] = {FL_QUEUE_FILE, FL_EVENTS_FILE, FL_REGISTRY_FILE};
static const char *const plain_files[] = {FL_DATA_VERSION_FILE, FL_ADMIN_TOKEN_FILE,
                                          FL_UPLOAD_TOKENS_FILE};

/* Two folders, of which the second is being filled from the first. */
typedef struct {
    fl_str from, to;
    fl_error *error;
    bool has_failed;
} mirror;

typedef bool copier(const char *from, const char *to, fl_error *error);

static bool copy_entry(mirror *folders, fl_str name, copier *copy) {
    fl_buffer from = {0};
    fl_buffer to = {0};
    fl_printf(&from, "%.*s/%.*s", FL_STR_ARG(folders->from), FL_STR_ARG(name));
    fl_printf(&to, "%.*s/%.*s", FL_STR_ARG(folders->to), FL_STR_ARG(name));
    folders->has_failed = from.failed || to.failed ? !fl_fail_memory(folders->error)
                                                   : !copy(fl_buffer_cstring(&from),
                                                           fl_buffer_cstring(&to), folders->error);
    fl_buffer_free(&from);
    fl_buffer_free(&to);
    return !folders->has_failed;
}

/* The server replaces files and never changes one, so each is read as it was at some moment. */
static bool copy_file(const char *from, const char *to, fl_error *error) {
    struct stat status;
    if (stat(from, &status) != 0) {
        return errno == ENOENT || fl_fail_errno(error, from);
    }
    fl_bytes contents = {0};
    bool ok = fl_file_map(from, &contents, error) &&
              fl_output_file_put(to, fl_bytes_as_str(contents), error) &&
              (chmod(to, status.st_mode & ACCESSPERMS) == 0 || fl_fail_errno(error, to));
    fl_file_unmap(&contents);
    return ok;
}

static copier copy_store;

static bool copy_store_entry(void *folders, const char *path) {
    fl_str name = fl_path_basename(fl_str_of(path));
    return fl_str_is(name, FL_STORE_SCRATCH_FOLDER) ||
           copy_entry(folders, name, fl_is_folder(path) ? copy_store : copy_file);
}

static bool copy_store(const char *from, const char *to, fl_error *error) {
    mirror folders = {fl_str_of(from), fl_str_of(to), .error = error};
    bool ok = fl_make_folders(to, error) &&
              fl_folder_visit(from, copy_store_entry, &folders, error) && !folders.has_failed;
    fl_sync_folder(to);
    return ok;
}

/* A data folder from before the inbox has none. */
static bool copy_inbox(const char *from, const char *to, fl_error *error) {
    mirror folders = {fl_str_of(from), fl_str_of(to), .error = error};
    if (!fl_is_folder(from)) {
        return true;
    }
    bool ok = fl_make_folders(to, error);
    for (size_t i = 0; ok && i < FL_COUNT(databases); i++) {
        ok = copy_entry(&folders, fl_str_of(databases[i]), fl_sqlite_copy);
    }
    fl_sync_folder(to);
    return ok;
}

static bool copy_all(fl_settings *settings, const char *to, fl_error *error) {
    mirror folders = {fl_str_of(settings->data), fl_str_of(to), .error = error};
    bool ok = copy_entry(&folders, FL_STR(FL_INBOX_FOLDER), copy_inbox);
    for (size_t i = 0; ok && i < FL_COUNT(plain_files); i++) {
        ok = copy_entry(&folders, fl_str_of(plain_files[i]), copy_file);
    }
    const char *store = fl_arena_printf(&settings->arena, "%s/store", to).ptr;
    ok = ok && (store ? copy_store(settings->store, store, error) : fl_fail_memory(error));
    fl_sync_folder(to);
    return ok;
}

static bool note_entry(void *has_entries, const char *path) {
    (void)path;
    *(bool *)has_entries = true;
    return false;
}

static bool check_unused(const char *destination, fl_error *error) {
    bool is_used = fl_is_file(destination);
    fl_folder_visit(destination, note_entry, &is_used, NULL);
    return !is_used || fl_fail(error, "%s: it is there already: name a new folder", destination);
}

static bool check_outside_store(const char *parent, const char *store, fl_error *error) {
    char *absolute = realpath(parent, NULL);
    if (!absolute) {
        return fl_fail_errno(error, parent);
    }
    fl_str rest = fl_str_of(absolute);
    bool is_inside = fl_str_eat(&rest, store) && (!rest.len || rest.ptr[0] == '/');
    free(absolute);
    return !is_inside || fl_fail(error, "%s: a backup cannot go inside the store", parent);
}

static const char *parent_of(const char *path, fl_arena *arena) {
    fl_str name = fl_str_of(path);
    while (name.len > 1 && fl_str_ends(name, "/")) {
        name.len--;
    }
    return fl_arena_str(arena, fl_path_dirname(name)).ptr;
}

bool fl_back_up(fl_settings *settings, const char *destination, fl_error *error) {
    if (fl_uses_back_ends(settings)) {
        return fl_fail(error, "these settings keep data outside the data folder: back up "
                              "PostgreSQL, ClickHouse and the bucket with their own tools");
    }
    const char *parent = parent_of(destination, &settings->arena);
    if (!parent) {
        return fl_fail_memory(error);
    }
    fl_buffer partial = {0};
    if (!fl_data_folder_find(settings, error) || !check_unused(destination, error) ||
        !check_outside_store(parent, settings->store, error) ||
        !fl_make_temporary_folder(&partial, parent, error)) {
        return false;
    }
    const char *path = fl_buffer_cstring(&partial);
    bool ok = copy_all(settings, path, error) &&
              (rename(path, destination) == 0 || fl_fail_errno(error, destination));
    if (ok) {
        fl_sync_folder(parent);
    } else {
        fl_remove_tree(path);
    }
    fl_buffer_free(&partial);
    return ok;
}
