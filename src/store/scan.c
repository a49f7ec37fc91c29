#include "store/scan.h"

#include "base/file.h"
#include "base/path.h"
#include "io/folder.h"
#include "store/layout.h"
#include "store/mapping_identity.h"
#include "store/scan_dyld_cache.h"
#include "store/scan_scripts.h"
#include "store/scan_zip.h"
#include "store/source_bundle.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { MAX_FOLDER_DEPTH = 64 };

static void add_unreadable(fl_scan_state *s, const char *path) {
    fl_error cause;
    fl_error_set(&cause, "%s", strerror(errno));
    fl_scan_add_problem(s, path, &cause);
}

/* `dyld_shared_cache_arm64e*` brings these along with the cache's parts. */
static bool is_cache_description(fl_str path) {
    return fl_str_starts(fl_path_basename(path), "dyld_") &&
           (fl_str_ends(path, ".map") || fl_str_ends(path, ".atlas"));
}

static void scan_file(fl_scan_state *s, const char *path) {
    if (fl_is_uuid_plist(path) || fl_is_symbol_map(path)) {
        s->found_companion = true;
        s->out_of_memory |= !fl_symbol_maps_add_file(&s->catalog->symbol_maps, path);
        return;
    }
    if (is_cache_description(fl_str_of(path))) {
        s->found_companion = true;
        return;
    }
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        add_unreadable(s, path);
        return;
    }
    uint8_t start[FL_SCAN_MAGIC_SIZE];
    ssize_t count = read(descriptor, start, sizeof start);
    fl_bytes magic = {start, count > 0 ? (size_t)count : 0};
    bool is_zip = s->is_file_named ? fl_zip_has_magic(magic) : fl_is_archive(path, magic);
    bool is_cache = fl_dyld_cache_has_magic(magic);
    fl_bytes contents = {0};
    if (fl_source_bundle_has_magic(magic)) {
        s->found_companion = true;
        s->out_of_memory |= !fl_catalog_add_source_bundle(s->catalog, path, (fl_whereabouts){0});
    } else if (!fl_scan_script(s, path, magic, (fl_whereabouts){0}) &&
               (fl_debug_file_has_magic(magic) || !fl_scan_mapping(s, path, (fl_whereabouts){0})) &&
               (is_zip || is_cache || fl_debug_file_has_magic(magic) || s->is_file_named ||
                fl_is_meant_as_debug_file(path)) &&
               fl_file_map_descriptor(descriptor, path, &contents, &s->first_problem)) {
        is_zip |= s->is_file_named && !fl_debug_file_has_magic(magic) && fl_tar_has_magic(contents);
        if (is_cache) {
            fl_scan_dyld_cache(s, path, contents);
            fl_file_unmap(&contents);
        } else if (!is_zip) {
            fl_scan_add_images(s, path, contents, (fl_whereabouts){0});
            fl_file_unmap(&contents);
        } else if (fl_scan_keep_mapping(s, contents)) {
            fl_scan_zip(s, path, contents);
        }
    }
    close(descriptor);
}

static bool scan_found_path(void *context, const char *path) {
    fl_scan_state *s = context;
    struct stat status;
    if (stat(path, &status) != 0) {
        return true;
    }
    if (S_ISDIR(status.st_mode)) {
        if (s->folder_depth < MAX_FOLDER_DEPTH &&
            fl_scan_is_first_visit(s, &s->seen_folders, &status)) {
            s->folder_depth++;
            if (!fl_folder_visit(path, scan_found_path, s, NULL)) {
                add_unreadable(s, path);
            }
            s->folder_depth--;
        }
    } else if (S_ISREG(status.st_mode)) {
        if (fl_scan_is_first_visit(s, &s->catalog->seen_files, &status)) {
            scan_file(s, path);
        } else {
            s->found_usable = true; /* what was wrong with it has been said */
        }
    }
    return !s->out_of_memory;
}

static bool scan_path(fl_catalog *catalog, const char *path, bool expects_files, fl_error *error) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return fl_fail_errno(error, path);
    }
    fl_scan_state s = {.catalog = catalog};
    bool is_folder = S_ISDIR(status.st_mode);
    bool ok = true;
    if (is_folder) {
        fl_scan_is_first_visit(&s, &s.seen_folders, &status);
        ok = fl_folder_visit(path, scan_found_path, &s, error);
    } else {
        fl_scan_is_first_visit(&s, &catalog->seen_files, &status);
        s.is_file_named = true;
        scan_file(&s, path);
    }
    fl_map_free(&s.seen_folders);
    if (!ok || s.out_of_memory) {
        return ok && fl_fail_memory(error);
    }
    fl_str name = fl_str_of(path);
    bool is_dsym = fl_str_iends(name, ".dSYM") || fl_str_iends(name, ".dSYM/");
    if (s.found_usable || (!is_dsym && (s.found_companion || (is_folder && !expects_files)))) {
        return true;
    }
    return s.first_problem.message[0] ? fl_fail(error, "%s", s.first_problem.message)
                                      : fl_fail(error, "%s: holds no debug file", path);
}

bool fl_scan(fl_catalog *catalog, const char *path, fl_error *error) {
    return scan_path(catalog, path, false, error);
}

bool fl_scan_expecting_files(fl_catalog *catalog, const char *path, fl_error *error) {
    return scan_path(catalog, path, true, error);
}

void fl_scan_store_folder(fl_catalog *catalog, const char *folder) {
    fl_buffer index = {0};
    fl_printf(&index, "%s/" FL_STORE_INDEX_NAME, folder);
    /* Like a file that was named, it is a problem and not a stranger when it has lost its magic. */
    fl_scan_state s = {.catalog = catalog, .folder_depth = MAX_FOLDER_DEPTH, .is_file_named = true};
    scan_found_path(&s, fl_buffer_cstring(&index));
    fl_buffer_free(&index);
    fl_scan(catalog, folder, NULL);
}

void fl_scan_file_once(fl_catalog *catalog, const char *path) {
    fl_scan_state s = {.catalog = catalog, .folder_depth = MAX_FOLDER_DEPTH};
    scan_found_path(&s, path);
}
