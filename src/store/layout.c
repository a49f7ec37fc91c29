#include "store/layout.h"

#include "base/file.h"
#include "base/output_file.h"
#include "base/path.h"
#include "io/compression.h"
#include "store/data_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define VERSION_FILE "faultline-store"
#define VERSION_PREFIX "version "

enum { ABANDONED_AFTER_SECONDS = 24 * 60 * 60 };

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

void fl_put_store_path(fl_buffer *out, const char *chosen) {
    const char *store = chosen ? chosen : variable("FAULTLINE_STORE");
    const char *data = variable("XDG_DATA_HOME");
    const char *home = variable("HOME");
    if (store) {
        fl_put(out, store);
    } else if (data) {
        fl_printf(out, "%s/faultline/store", data);
    } else if (home) {
        fl_printf(out, "%s/%s/faultline/store", home, fl_data_folder);
    }
}

static const char *path_in(fl_buffer *path, const char *store, const char *name) {
    path->len = 0;
    fl_printf(path, "%s/%s", store, name);
    return fl_buffer_cstring(path);
}

static bool check_version_file(const char *store, const char *path, fl_error *error) {
    fl_bytes contents;
    if (!fl_file_map(path, &contents, error)) {
        return false;
    }
    fl_str text = fl_bytes_as_str(contents);
    uint64_t version = 0;
    bool is_readable = fl_str_eat(&text, VERSION_PREFIX) && fl_str_eat_decimal(&text, &version);
    fl_file_unmap(&contents);
    if (!is_readable) {
        return fl_fail(error, "%s: damaged: it should give the store's format version", path);
    }
    return version <= FL_STORE_VERSION ||
           fl_fail(error,
                   "%s: the store has format version %" PRIu64 ", but this Faultline knows only "
                   "version %d: upgrade it, or choose another store",
                   store, version, FL_STORE_VERSION);
}

bool fl_store_check_version(const char *store, fl_error *error) {
    fl_buffer buffer = {0};
    const char *path = path_in(&buffer, store, VERSION_FILE);
    bool ok = !*store || !fl_is_file(path) || check_version_file(store, path, error);
    fl_buffer_free(&buffer);
    return ok;
}

static bool write_version(const char *path, fl_error *error) {
    fl_buffer text = {0};
    fl_printf(&text, VERSION_PREFIX "%d\n", FL_STORE_VERSION);
    bool ok =
        text.failed ? fl_fail_memory(error) : fl_output_file_put(path, fl_buffer_str(&text), error);
    fl_buffer_free(&text);
    return ok;
}

/* What a killed process left behind. */
static bool remove_if_abandoned(void *context, const char *path) {
    (void)context;
    struct stat status;
    if (lstat(path, &status) == 0 && time(NULL) - status.st_mtime > ABANDONED_AFTER_SECONDS) {
        unlink(path);
    }
    return true;
}

bool fl_store_prepare(const char *store, fl_error *error) {
    if (!*store) {
        return fl_fail(error, "there is no store: set $FAULTLINE_STORE or $HOME");
    }
    fl_buffer path = {0};
    bool ok = fl_store_check_version(store, error) &&
              fl_make_folders(path_in(&path, store, FL_STORE_SCRATCH_FOLDER), error);
    if (ok) {
        fl_folder_glob(fl_buffer_cstring(&path), "faultline-*", remove_if_abandoned, NULL);
        const char *version_path = path_in(&path, store, VERSION_FILE);
        ok = fl_is_file(version_path) || write_version(version_path, error);
    }
    fl_buffer_free(&path);
    return ok;
}

void fl_store_id_folder(fl_buffer *path, const char *store, fl_bytes id) {
    path->len = 0;
    fl_put(path, store);
    for (size_t i = 0; i < id.len; i++) {
        fl_put(path, i < 2 ? "/" : "");
        fl_put_char(path, "0123456789abcdef"[id.ptr[i] >> 4]);
        fl_put_char(path, "0123456789abcdef"[id.ptr[i] & 15]);
    }
}

fl_uuid fl_store_id_of_folder(const char *folder) {
    fl_str path = fl_str_of(folder);
    fl_uuid id = {{0}};
    fl_decode_hex(fl_path_basename(fl_path_dirname(path)), id.bytes, 1);
    fl_decode_hex(fl_path_basename(path), id.bytes + 1, sizeof id.bytes - 1);
    return id;
}

void fl_store_index_path(fl_buffer *path, const char *store, fl_uuid id) {
    fl_store_id_folder(path, store, (fl_bytes){id.bytes, sizeof id.bytes});
    fl_put(path, "/" FL_STORE_INDEX_NAME);
}

void fl_store_unwind_path(fl_buffer *path, const char *store, fl_uuid id) {
    fl_store_id_folder(path, store, (fl_bytes){id.bytes, sizeof id.bytes});
    fl_put(path, "/unwind");
}

const char *fl_original_name(fl_original_kind kind) {
    static const char *const names[] = {
        [FL_ORIGINAL_EXECUTABLE] = "executable",     [FL_ORIGINAL_DEBUG_INFO] = "debuginfo",
        [FL_ORIGINAL_BREAKPAD] = "breakpad",         [FL_ORIGINAL_SOURCE_BUNDLE] = "sourcebundle",
        [FL_ORIGINAL_UUID_MAP] = "uuidmap",          [FL_ORIGINAL_SYMBOL_MAP] = "bcsymbolmap",
        [FL_ORIGINAL_SOURCE_MAP] = "sourcemap",      [FL_ORIGINAL_PROGUARD] = "proguard",
        [FL_ORIGINAL_PROGUARD_LINK] = "proguardlink"};
    return names[kind];
}

void fl_store_original_path(fl_buffer *path, const char *store, fl_uuid id, fl_original_kind kind) {
    fl_store_id_folder(path, store, (fl_bytes){id.bytes, sizeof id.bytes});
    fl_put_char(path, '/');
    fl_put(path, fl_original_name(kind));
}

/* Containers that share a store can have the same process id. */
void fl_store_new_scratch_path(fl_buffer *path, const char *store) {
    static atomic_uint serial;
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    path_in(path, store, FL_STORE_SCRATCH_FOLDER);
    fl_printf(path, "/faultline-%ld-%u-%ld", (long)getpid(), atomic_fetch_add(&serial, 1),
              now.tv_nsec);
}

void fl_sync_folder(const char *path) {
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0) {
        fsync(descriptor);
        close(descriptor);
    }
}

bool fl_make_folders(const char *path, fl_error *error) {
    if (fl_is_folder(path)) {
        return true;
    }
    fl_buffer buffer = {0};
    fl_put_str(&buffer, fl_path_dirname(fl_str_of(path)));
    const char *parent = fl_buffer_cstring(&buffer);
    bool ok = (buffer.len >= strlen(path) || fl_make_folders(parent, error)) &&
              (mkdir(path, 0777) == 0 || (errno == EEXIST && fl_is_folder(path)) ||
               fl_fail_errno(error, path));
    if (ok) {
        fl_sync_folder(parent);
    }
    fl_buffer_free(&buffer);
    return ok;
}

typedef struct {
    fl_path_visitor *visit;
    void *context;
    fl_error *error;
    bool failed;
} store_walk;

static bool visit_prefix_folder(void *context, const char *path) {
    store_walk *walk = context;
    fl_str name = fl_path_basename(fl_str_of(path));
    if (name.len == 2 && fl_hex_digit(name.ptr[0]) >= 0 && fl_hex_digit(name.ptr[1]) >= 0) {
        walk->failed = !fl_folder_visit(path, walk->visit, walk->context, walk->error);
    }
    return !walk->failed;
}

bool fl_store_visit(const char *store, fl_path_visitor *visit, void *context, fl_error *error) {
    if (access(store, F_OK) != 0 && errno == ENOENT) {
        return true;
    }
    store_walk walk = {visit, context, error, false};
    return fl_store_check_version(store, error) &&
           fl_folder_visit(store, visit_prefix_folder, &walk, error) && !walk.failed;
}

/* A name comes from a file, and could be any bytes. */
const char *fl_store_name_folder(fl_buffer *path, const char *store, fl_str name) {
    path->len = 0;
    fl_printf(path, "%s/names/%08" PRIx32, store, fl_crc32(fl_str_as_bytes(name)));
    return fl_buffer_cstring(path);
}

bool fl_store_note_name(const char *store, fl_str name, fl_uuid id, fl_error *error) {
    fl_buffer path = {0};
    bool ok = fl_make_folders(fl_store_name_folder(&path, store, name), error);
    if (ok) {
        fl_printf(&path, "/%s", fl_uuid_format(id, FL_UUID_PLAIN).text);
        int descriptor =
            open(fl_buffer_cstring(&path), O_RDONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
        ok = (descriptor >= 0 && close(descriptor) == 0) ||
             fl_fail_errno(error, fl_buffer_cstring(&path));
    }
    fl_buffer_free(&path);
    return ok;
}

typedef struct {
    fl_id_visitor *visit;
    void *context;
} name_walk;

static bool visit_noted_id(void *context, const char *path) {
    const name_walk *walk = context;
    fl_str name = fl_path_basename(fl_str_of(path));
    fl_uuid id;
    if (fl_uuid_eat(&name, &id)) {
        walk->visit(walk->context, id);
    }
    return true;
}

void fl_store_visit_named(const char *store, fl_str name, fl_id_visitor *visit, void *context) {
    fl_buffer path = {0};
    fl_folder_visit(fl_store_name_folder(&path, store, name), visit_noted_id,
                    &(name_walk){visit, context}, NULL);
    fl_buffer_free(&path);
}
