#include "reload/library.h"

#include "base/file.h"
#include "base/map.h"
#include "base/output_file.h"
#include "reload/patching/space.h"
#include "reload/platform.h"

#include <dlfcn.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

static char folder[PATH_MAX];
static pid_t folder_owner;
static fl_map patches; /* by start */

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

static void remove_folder(void) {
    enum { MAX_OPEN_FOLDERS = 8 };
    if (folder_owner == getpid()) {
        nftw(folder, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    }
}

const char *fl_agent_folder(fl_error *error) {
    if (!folder_owner) {
        const char *parent = getenv("TMPDIR");
        snprintf(folder, sizeof folder, "%s/faultline-reload-XXXXXX",
                 parent && *parent ? parent : "/tmp");
        if (!mkdtemp(folder)) {
            fl_error_set_errno(error, folder);
            return NULL;
        }
        folder_owner = getpid();
        atexit(remove_folder);
    }
    return folder;
}

/* The loader knows a library by its path, and would not load a second from there. */
static bool can_load_in_place(const fl_plan *plan) {
    const char *path = plan->library_path.ptr;
    fl_bytes there = {0};
    bool is_same = path[0] == '/' && fl_file_map(path, &there, NULL) &&
                   fl_str_eq(fl_bytes_as_str(there), fl_bytes_as_str(plan->library));
    fl_file_unmap(&there);
    void *loaded = is_same ? dlopen(path, RTLD_NOLOAD | RTLD_LAZY | RTLD_LOCAL) : NULL;
    if (loaded) {
        dlclose(loaded);
    }
    return is_same && !loaded;
}

static const char *write_copy(fl_bytes library, fl_buffer *name, fl_error *error) {
    static unsigned copy_count;
    if (!fl_agent_folder(error)) {
        return NULL;
    }
    fl_printf(name, "%s/patch-%u.%s", folder, ++copy_count, fl_is_darwin ? "dylib" : "so");
    const char *path = fl_buffer_cstring(name);
    return fl_output_file_put(path, fl_bytes_as_str(library), error) ? path : NULL;
}

static bool open_library(fl_reloading *reloading, const char *path, fl_error *error) {
    /* glibc asks for this much more, to align the library within it. */
    enum { SLACK = 2 * FL_SPACE_ALIGNMENT };
    const fl_plan *plan = reloading->plan;
    if (plan->fixed_size) {
        fl_space_release(plan->fixed_start,
                         plan->fixed_start + fl_space_with_margin(plan->fixed_size + SLACK));
    }
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        return fl_fail(error, "the app could not load the patch: %s", dlerror());
    }
    fl_loaded_image image;
    if (!fl_images_find(fl_address_in_library(library), &image) ||
        (plan->fixed_size && image.slide)) {
        dlclose(library);
        return fl_fail(error, "the patch did not load where it was linked for: save again");
    }
    reloading->library = library;
    reloading->slide = image.slide;
    return fl_map_put(&patches, image.start, true) || fl_fail_memory(error);
}

bool fl_load_patch(fl_reloading *reloading, fl_error *error) {
    const fl_plan *plan = reloading->plan;
    if (!plan->library.len) {
        return true;
    }
    fl_buffer name = {0};
    const char *path =
        can_load_in_place(plan) ? plan->library_path.ptr : write_copy(plan->library, &name, error);
    bool ok = path && open_library(reloading, path, error);
    fl_buffer_free(&name);
    return ok;
}

bool fl_is_patch(const fl_loaded_image *image) {
    return fl_map_get(&patches, image->start);
}
