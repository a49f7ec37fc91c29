/* Running a compiler, a linker or another of the build's tools. Thread-safe. */
#pragma once

#include "base/buffer.h"

/* `arguments` end with NULL, and the first is sought on the PATH. `folder` may be NULL. What the
 * tool prints, on either stream, is appended to `output`. True when it exits with status 0. */
bool fl_tool_run(const char *const *arguments, const char *folder, fl_buffer *output,
                 fl_error *error);

/* Likewise, but ends the tool and its children once the descriptor `cancel` is readable. */
bool fl_tool_run_until(int cancel, const char *const *arguments, const char *folder,
                       fl_buffer *output, fl_error *error);
