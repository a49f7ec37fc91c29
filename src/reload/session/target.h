/* All that is known of one launch of the app. A zeroed target knows of none. */
#pragma once

#include "reload/app.h"
#include "reload/elf/pointers_only.h"
#include "reload/layout/layouts.h"
#include "wire/reload_process.h"

typedef struct {
    uint64_t launch, reload_count;
    const char *folder, *journal; /* the launch's own, on this machine */
    fl_arch arch;
    fl_object_format format;
    fl_app app;
    fl_layouts *layouts;
    fl_call_routes routes;
    fl_map known_images;   /* by id and place */
    fl_map newest_objects; /* from a source's hash to the path of its last applied object */
} fl_target;

/* Indexes the images that it has not seen. `local_app` is the executable or bundle on this machine,
 * or NULL; it stands in for files that the process names on another. */
bool fl_target_follow(fl_target *target, const fl_process *process, const char *local_app,
                      fl_error *error);

/* For an app that is not running: its executable or bundle, where it was linked to be. A
 * position-independent ELF file is linked to be at 0, and is taken to be at `load_address`. */
bool fl_target_read(fl_target *target, const char *app, uint64_t load_address, fl_error *error);

void fl_target_free(fl_target *target);

/* NULL when no patch has had that source. */
const char *fl_target_newest_object(const fl_target *target, const char *source);
bool fl_target_note_object(fl_target *target, const char *source, const char *object);
