/* Loading patch libraries. */
#pragma once

#include "crash/images/images.h"
#include "reload/task_handler.h"

/* A private folder, which is made at first use and removed at exit. NULL on failure. */
const char *fl_agent_folder(fl_error *error);

/* Sets `library` and `slide`. */
bool fl_load_patch(fl_reloading *reloading, fl_error *error);

bool fl_is_patch(const fl_loaded_image *image);
