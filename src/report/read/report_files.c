#include "report/read/report_files.h"

#include "base/file.h"
#include "base/path.h"
#include "io/archive_reader.h"
#include "io/folder.h"
#include "io/text.h"
#include "report/read/minidump/container.h"
#include "report/read/minidump/minidump.h"
#include "report/report.h"
#include "wire/record_reader.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_FOLDER_DEPTH = 64,
    MAX_ZIP_DEPTH = 3,
    MAX_UNPACKED_SIZE = 1 << 30,
    START_SIZE = 512,
    CHUNK_SIZE = 1 << 16
};

typedef struct {
    fl_report_files *files;
    const char *container;
    uint64_t max_unpacked_size;
    unsigned folder_depth, zip_depth;
} walk;

static bool has_any_suffix(fl_str name, const char *const *suffixes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (fl_str_iends(name, suffixes[i])) {
            return true;
        }
    }
    return false;
}

bool fl_has_report_suffix(fl_str path) {
    static const char *const suffixes[] = {".crash",    ".ips",     ".hang",         ".spin",
                                           ".diag",     ".panic",   ".dmp",          ".mdmp",
                                           ".ue4crash", ".uecrash", FL_RECORD_SUFFIX};
    return has_any_suffix(path, suffixes, FL_COUNT(suffixes));
}

/* Hidden files, the Finder's leftovers, and bundles of code. */
static bool is_passed_over(fl_str path) {
    static const char *const suffixes[] = {".dSYM", ".dSYM.zip", ".xcarchive", ".framework",
                                           ".ipa",  ".plist",    "__MACOSX"};
    while (path.len) {
        fl_str name = fl_str_next_part(&path, '/');
        bool is_hidden =
            fl_str_starts(name, ".") && !fl_str_is(name, ".") && !fl_str_is(name, "..");
        if (is_hidden || has_any_suffix(name, suffixes, FL_COUNT(suffixes))) {
            return true;
        }
    }
    return false;
}

static bool is_zip(fl_str path, fl_str start) {
    return fl_str_iends(path, ".zip") && fl_zip_has_magic(fl_str_as_bytes(start));
}

static bool may_be_report(fl_str path, fl_str start) {
    return fl_has_report_suffix(path) || fl_text_is_wide(start) ||
           fl_is_record(fl_str_as_bytes(start)) || fl_is_minidump(fl_str_as_bytes(start)) ||
           fl_str_find_char(start, '\0') == FL_NOT_FOUND;
}

/* False when the file cannot be read. */
static bool read_start(const char *path, char bytes[START_SIZE], fl_str *start) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = descriptor < 0 ? -1 : read(descriptor, bytes, START_SIZE);
    if (descriptor >= 0) {
        close(descriptor);
    }
    *start = (fl_str){bytes, size > 0 ? (size_t)size : 0};
    return size >= 0;
}

/* A pipe is not looked into, since it can be read only once. */
bool fl_is_report_container(const char *path) {
    char bytes[START_SIZE];
    fl_str start;
    struct stat status;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0) {
        return false;
    }
    return S_ISDIR(status.st_mode) || (S_ISREG(status.st_mode) && read_start(path, bytes, &start) &&
                                       fl_zip_has_magic(fl_str_as_bytes(start)));
}

static fl_str keep(walk *w, fl_str text) {
    fl_str kept = fl_arena_str(&w->files->arena, text);
    w->files->is_out_of_memory |= !kept.ptr;
    return kept;
}

static fl_str keep_contents(walk *w, fl_str contents) {
    if (!w->files->put_packed) {
        return keep(w, contents);
    }
    fl_buffer packed = {0};
    w->files->put_packed(&packed, contents);
    w->files->is_out_of_memory |= packed.failed;
    fl_str kept = keep(w, fl_buffer_str(&packed));
    fl_buffer_free(&packed);
    return kept;
}

static void add(fl_report_files *files, fl_report_file file) {
    files->is_out_of_memory = files->is_out_of_memory || !fl_vec_push(&files->list, file);
}

static void add_found(walk *w, const char *path, fl_report_file file) {
    file.path = keep(w, fl_str_of(path)).ptr;
    file.container = w->container;
    add(w->files, file);
}

static void add_problem(walk *w, const char *path, const fl_error *error) {
    add_found(w, path, (fl_report_file){.problem = keep(w, fl_str_of(error->message)).ptr});
}

/* Appends up to `wanted` bytes of the zip's current file, and says whether there may be more. */
static bool unpack_some(walk *w, fl_archive_reader *zip, fl_buffer *contents, size_t wanted,
                        fl_error *error) {
    size_t size = wanted;
    zip->failed = !(fl_buffer_reserve(contents, wanted) || fl_fail_memory(error)) ||
                  !fl_archive_reader_read(zip, contents->data + contents->len, &size, error);
    contents->len += zip->failed ? 0 : size;
    w->files->unpacked_size += size;
    if (w->files->unpacked_size > w->max_unpacked_size) {
        zip->failed =
            !fl_fail(error, "the zips hold more reports than the limit of %" PRIu64 " bytes",
                     w->max_unpacked_size);
    }
    return !zip->failed && size == wanted && contents->len <= FL_MAX_REPORT_SIZE;
}

static void add_zip(walk *w, const char *path, fl_bytes archive);

static void add_member(walk *w, fl_archive_reader *zip, const char *path, fl_buffer *contents,
                       fl_error *error) {
    contents->len = 0;
    bool has_more = unpack_some(w, zip, contents, START_SIZE, error);
    bool is_nested = is_zip(zip->name, fl_buffer_str(contents));
    if (!is_nested && !may_be_report(zip->name, fl_buffer_str(contents))) {
        return;
    }
    while (has_more) {
        has_more = unpack_some(w, zip, contents, CHUNK_SIZE, error);
    }
    if (zip->failed) {
        return;
    }
    if (contents->len > FL_MAX_REPORT_SIZE) {
        fl_error_set(error, "%s: larger than the limit of %d MiB", path, FL_MAX_REPORT_SIZE >> 20);
        add_problem(w, path, error);
    } else if (is_nested) {
        add_zip(w, path, fl_str_as_bytes(fl_buffer_str(contents)));
    } else {
        add_found(w, path, (fl_report_file){.contents = keep_contents(w, fl_buffer_str(contents))});
    }
}

static void add_zip(walk *w, const char *path, fl_bytes archive) {
    fl_archive_reader zip = {0};
    fl_error error;
    fl_buffer member_path = {0};
    fl_buffer contents = {0};
    bool is_open = ++w->zip_depth <= MAX_ZIP_DEPTH
                       ? fl_archive_reader_open(&zip, archive, &error)
                       : fl_fail(&error, "zip archives are nested more than the limit of %d deep",
                                 MAX_ZIP_DEPTH);
    while (is_open && !zip.failed && fl_archive_reader_next(&zip, &error)) {
        member_path.len = 0;
        fl_printf(&member_path, "%s/", path);
        fl_put_printable(&member_path, zip.name);
        if (!is_passed_over(zip.name)) {
            add_member(w, &zip, fl_buffer_cstring(&member_path), &contents, &error);
        }
    }
    if (!is_open || zip.failed) {
        fl_fail_in(&error, path);
        add_problem(w, path, &error);
    }
    w->zip_depth--;
    fl_buffer_free(&contents);
    fl_buffer_free(&member_path);
    fl_archive_reader_close(&zip);
}

static bool visit(void *context, const char *path);

static void add_container(walk *w, const char *path, bool is_folder) {
    fl_error error;
    fl_bytes archive = {0};
    w->folder_depth++;
    if (is_folder ? !fl_folder_visit(path, visit, w, &error)
                  : !fl_file_map(path, &archive, &error)) {
        add_problem(w, path, &error);
    } else if (!is_folder) {
        add_zip(w, path, archive);
        fl_file_unmap(&archive);
    }
    w->folder_depth--;
}

/* A link to a folder is not followed, since it may lead to the same reports again. */
static bool visit(void *context, const char *path) {
    walk *w = context;
    fl_str name = fl_path_basename(fl_str_of(path));
    char bytes[START_SIZE];
    fl_str start;
    struct stat status;
    if (is_passed_over(name) || lstat(path, &status) != 0) {
        return true;
    }
    if (S_ISDIR(status.st_mode) && w->folder_depth < MAX_FOLDER_DEPTH) {
        add_container(w, path, true);
    } else if (fl_is_file(path)) {
        bool is_readable = read_start(path, bytes, &start);
        if (is_zip(name, start)) {
            add_container(w, path, false);
        } else if (!is_readable || may_be_report(name, start)) {
            add_found(w, path, (fl_report_file){0});
        }
    }
    return !w->files->is_out_of_memory;
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(((const fl_report_file *)a)->path, ((const fl_report_file *)b)->path);
}

/* Names a log in one of the Organizer's bundles, whichever folder of that it is in. Else 0. */
static uint64_t crash_point_log_key(fl_str path) {
    size_t bundle_end = fl_str_ifind(path, ".xccrashpoint/");
    return bundle_end == FL_NOT_FOUND ? 0
                                      : (fl_str_hash(fl_str_take(path, bundle_end)) ^
                                         fl_str_hash(fl_path_basename(path))) |
                                            1;
}

/* A bundle has a log under each filter that it matches, and again once Xcode has symbolicated it.
 * The first copy is kept, and Xcode's only when there is no other. */
static void drop_repeated_logs(fl_report_files *files, size_t first) {
    fl_map chosen = {0};
    fl_report_file *list = files->list.items;
    for (int wants_xcodes = 0; wants_xcodes <= 1; wants_xcodes++) {
        for (size_t i = first; i < files->list.count; i++) {
            fl_str path = fl_str_of(list[i].path);
            uint64_t key = crash_point_log_key(path);
            bool is_xcodes = fl_str_ends(fl_path_dirname(path), "/LocallySymbolicated");
            if (key && is_xcodes == wants_xcodes && !fl_map_get(&chosen, key)) {
                files->is_out_of_memory |= !fl_map_put(&chosen, key, i + 1);
            }
        }
    }
    size_t kept = first;
    for (size_t i = first; i < files->list.count; i++) {
        uint64_t key = crash_point_log_key(fl_str_of(list[i].path));
        if (!key || fl_map_get(&chosen, key) == i + 1) {
            list[kept++] = list[i];
        }
    }
    files->list.count = kept;
    fl_map_free(&chosen);
}

static void close_container(fl_report_files *files, size_t first, const char *container) {
    size_t count = files->list.count - first;
    if (count) {
        qsort(&files->list.items[first], count, sizeof(fl_report_file), compare_paths);
        drop_repeated_logs(files, first);
    } else {
        add(files, (fl_report_file){.container = container});
    }
    if (files->list.count > first) {
        fl_vec_last(&files->list)->is_last = true;
    }
}

void fl_report_files_add(fl_report_files *files, const char *argument) {
    if (!fl_is_report_container(argument)) {
        add(files, (fl_report_file){.path = argument});
        return;
    }
    size_t first = files->list.count;
    add_container(&(walk){files, argument, .max_unpacked_size = MAX_UNPACKED_SIZE}, argument,
                  fl_is_folder(argument));
    close_container(files, first, argument);
}

void fl_report_files_add_zip(fl_report_files *files, const char *name, fl_bytes zip,
                             uint64_t limit) {
    size_t first = files->list.count;
    add_zip(&(walk){files, name, .max_unpacked_size = limit}, name, zip);
    close_container(files, first, name);
}

void fl_report_files_free(fl_report_files *files) {
    fl_vec_free(&files->list);
    fl_arena_free(&files->arena);
}
