/* The LZ4 block format, for blocks under 64 KiB. It is written here because this folder needs only
 * the C library, and an index's bytes must not depend on another library's version. */
#pragma once

#include "base/str.h"

/* Both functions copy in strides, and so need this many spare bytes after their output. */
enum { FL_LZ4_SLACK = 64 };

/* `out` holds `text.len` bytes and the slack. Gives the packed size, or 0 if it is no smaller. */
size_t fl_lz4_pack(fl_bytes text, uint8_t *out);

/* `out` holds `size` bytes and the slack. False unless `packed` gives exactly `size` bytes. */
bool fl_lz4_unpack(fl_bytes packed, uint8_t *out, size_t size);
