/* How bodies are compressed on their way through the queue and into the store. */
#pragma once

#include "base/buffer.h"

/* Appends one zstd frame. */
void fl_put_packed(fl_buffer *out, fl_str contents);

/* Appends what was packed, and leaves room after it for the JSON parser. */
bool fl_put_unpacked(fl_buffer *out, fl_bytes packed, fl_error *error);
