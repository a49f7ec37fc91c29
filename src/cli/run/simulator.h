/* Running an installed app in an iOS simulator, through `xcrun simctl`. */
#pragma once

#include "base/arena.h"

typedef struct {
    const char *device; /* a UDID, a name, or "booted" */
    const char *sdk_folder;
    const char *app_version; /* NULL for the bundle's */
    bool is_guarded;
    const char *pairing_folder; /* NULL without hot reload */
    bool never_writes_code;
} fl_simulator_run;

/* Where the simulator keeps the app. NULL when it is not installed, or the device is not booted. */
const char *fl_simulator_find_app(const char *device, const char *bundle_id, fl_arena *arena,
                                  fl_error *error);

/* Sets the variables that simctl passes on to the app, and gives the command that launches it and
 * lasts as long as it does. `app` is a bundle id and then arguments. NULL on failure. */
char *const *fl_simulator_prepare(const fl_simulator_run *run, char *const *app, fl_arena *arena,
                                  fl_error *error);
