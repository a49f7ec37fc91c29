/* Arranging, through this process's environment, for a library to be loaded into its children. */
#pragma once

#include "base/buffer.h"

/* `path` must be empty, and holds the result. NULL on failure. */
const char *fl_find_library(fl_buffer *path, const char *name, fl_error *error);
const char *fl_find_injected_library(fl_buffer *path, fl_error *error);

/* `scratch` is a folder that lasts as long as the run. */
bool fl_preload(const char *library, const char *scratch, fl_error *error);

/* Preloads the reload agent. `pairing_folder` is absolute, and must be there when the app starts.
 */
bool fl_inject_agent(const char *scratch, const char *pairing_folder, bool never_writes_code,
                     fl_error *error);

bool fl_set_variable(const char *name, const char *value, fl_error *error);

/* `name` is sought on the PATH. */
void fl_warn_if_not_injectable(const char *name, const char *library, bool reloads);
