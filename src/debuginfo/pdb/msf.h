/* The container of a PDB file: numbered streams, each a list of blocks. */
#pragma once

#include "base/arena.h"

typedef struct {
    uint32_t size;
    fl_bytes blocks; /* their numbers */
} fl_msf_stream;

typedef struct {
    fl_bytes file;
    uint32_t block_size;
    const fl_msf_stream *streams;
    uint32_t stream_count;
} fl_msf;

/* Needs only the first 8 bytes. */
bool fl_msf_has_magic(fl_bytes file);

/* Checks that every stream lies in the file. The result borrows from `file` and `arena`. */
bool fl_msf_open(fl_msf *msf, fl_bytes file, fl_arena *arena, fl_error *error);

/* 0 for a stream that is absent. */
static inline uint32_t fl_msf_size(const fl_msf *msf, uint32_t stream) {
    return stream < msf->stream_count ? msf->streams[stream].size : 0;
}

/* As much of the part as the stream holds: in place where its blocks are in a row, else copied to
 * `arena`. False when out of memory. */
bool fl_msf_read_part(const fl_msf *msf, uint32_t stream, uint64_t offset, uint64_t size,
                      fl_arena *arena, fl_bytes *part);

static inline bool fl_msf_read(const fl_msf *msf, uint32_t stream, fl_arena *arena,
                               fl_bytes *contents) {
    return fl_msf_read_part(msf, stream, 0, UINT32_MAX, arena, contents);
}
