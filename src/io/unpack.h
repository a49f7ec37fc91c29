/* Unpacking a whole file that is gzip, zlib, zstd, or a zip or cabinet with one file in it. */
#pragma once

#include "base/output_file.h"

/* Debug files shrink about five times. */
static inline uint64_t fl_unpacked_size_limit(uint64_t packed_size) {
    return fl_max(packed_size * 200, 256 << 20);
}

/* These need only the first 4 bytes. A compressed file is a packed one that is no archive. */
bool fl_is_packed(fl_bytes file);
bool fl_is_compressed(fl_bytes file);

/* Errors give the cause only. */
bool fl_unpack(fl_bytes file, uint64_t max_size, fl_output_file *output, fl_error *error);
bool fl_unpack_into(fl_bytes file, uint64_t max_size, fl_buffer *memory, fl_error *error);
