#include "debuginfo/pdb/msf.h"

#include "base/cursor.h"

#include <inttypes.h>

#define SIGNATURE "Microsoft C/C++ MSF 7.00\r\n\032DS\0\0\0"
#define DELETED_STREAM UINT32_MAX

enum { MAGIC_SIZE = 8, MIN_BLOCK_SIZE = 512, MAX_BLOCK_SIZE = 65536 };

bool fl_msf_has_magic(fl_bytes file) {
    return file.len >= MAGIC_SIZE && memcmp(file.ptr, SIGNATURE, MAGIC_SIZE) == 0;
}

static uint64_t block_at(fl_msf_stream stream, uint64_t position) {
    fl_cursor cursor = fl_cursor_at(stream.blocks, position * sizeof(uint32_t), false);
    return fl_read_u32(&cursor);
}

/* Takes the block numbers of a stream of `size` bytes. Fails the cursor at one outside the file. */
static fl_msf_stream take_stream(const fl_msf *msf, fl_cursor *numbers, uint32_t size) {
    uint64_t count = ((uint64_t)size + msf->block_size - 1) / msf->block_size;
    fl_msf_stream stream = {size, fl_read_bytes(numbers, count * sizeof(uint32_t))};
    for (uint64_t i = 0; i < count && !numbers->failed; i++) {
        if ((block_at(stream, i) + 1) * msf->block_size > msf->file.len) {
            fl_cursor_fail(numbers);
        }
    }
    return stream;
}

static bool is_in_a_row(fl_msf_stream stream, uint64_t first, uint64_t last) {
    while (first < last && block_at(stream, first) + 1 == block_at(stream, first + 1)) {
        first++;
    }
    return first == last;
}

static bool gather(const fl_msf *msf, fl_msf_stream stream, uint64_t offset, uint64_t size,
                   fl_arena *arena, fl_bytes *part) {
    uint64_t step = msf->block_size;
    *part = (fl_bytes){0};
    if (offset >= stream.size || !size) {
        return true;
    }
    size = fl_min(size, stream.size - offset);
    if (is_in_a_row(stream, offset / step, (offset + size - 1) / step)) {
        return fl_bytes_slice(msf->file, block_at(stream, offset / step) * step + offset % step,
                              size, part);
    }
    uint8_t *copy = fl_arena_alloc(arena, size, 1);
    if (!copy) {
        return false;
    }
    for (uint64_t done = 0; done < size;) {
        uint64_t at = offset + done;
        uint64_t count = fl_min(step - at % step, size - done);
        memcpy(copy + done, msf->file.ptr + block_at(stream, at / step) * step + at % step, count);
        done += count;
    }
    *part = (fl_bytes){copy, size};
    return true;
}

bool fl_msf_read_part(const fl_msf *msf, uint32_t stream, uint64_t offset, uint64_t size,
                      fl_arena *arena, fl_bytes *part) {
    return gather(msf, stream < msf->stream_count ? msf->streams[stream] : (fl_msf_stream){0},
                  offset, size, arena, part);
}

static bool fail_directory(fl_error *error) {
    return fl_fail(error, "the PDB's directory of streams is damaged");
}

/* Replaces `cursor`, which stands at the block numbers of `size` bytes, with one at those bytes. */
static bool follow(const fl_msf *msf, fl_cursor *cursor, uint32_t size, fl_arena *arena,
                   fl_error *error) {
    fl_msf_stream stream = take_stream(msf, cursor, size);
    fl_bytes contents;
    if (cursor->failed || size > msf->file.len) {
        return fail_directory(error);
    }
    if (!gather(msf, stream, 0, size, arena, &contents)) {
        return fl_fail_memory(error);
    }
    *cursor = fl_cursor_of(contents);
    return true;
}

static bool read_directory(fl_msf *msf, fl_cursor directory, fl_arena *arena, fl_error *error) {
    uint32_t count = fl_read_u32(&directory);
    fl_cursor sizes = fl_read_cursor(&directory, (uint64_t)count * sizeof(uint32_t));
    if (directory.failed) {
        return fail_directory(error);
    }
    fl_msf_stream *streams = fl_arena_alloc(arena, count, sizeof *streams);
    if (!streams) {
        return fl_fail_memory(error);
    }
    uint64_t total = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t size = fl_read_u32(&sizes);
        streams[i] = take_stream(msf, &directory, size == DELETED_STREAM ? 0 : size);
        total += streams[i].size;
    }
    /* Streams that shared blocks could make a small file cost any amount of memory. */
    if (directory.failed || total > msf->file.len) {
        return fail_directory(error);
    }
    msf->streams = streams;
    msf->stream_count = count;
    return true;
}

bool fl_msf_open(fl_msf *msf, fl_bytes file, fl_arena *arena, fl_error *error) {
    fl_cursor cursor = fl_cursor_of(file);
    fl_str signature = fl_bytes_as_str(fl_read_bytes(&cursor, FL_STR(SIGNATURE).len));
    *msf = (fl_msf){.file = file, .block_size = fl_read_u32(&cursor)};
    fl_skip(&cursor, sizeof(uint32_t)); /* the map of free blocks */
    uint64_t stated_size = (uint64_t)fl_read_u32(&cursor) * msf->block_size;
    uint32_t directory_size = fl_read_u32(&cursor);
    fl_skip(&cursor, sizeof(uint32_t));
    if (cursor.failed) {
        return fl_fail(error, "truncated: the PDB's header is cut short");
    }
    if (!fl_str_eq(signature, FL_STR(SIGNATURE))) {
        return fl_fail(error, "not a PDB in the MSF 7.00 format");
    }
    uint32_t step = msf->block_size;
    if (step < MIN_BLOCK_SIZE || step > MAX_BLOCK_SIZE || (step & (step - 1))) {
        return fl_fail(error, "the PDB's block size of %" PRIu32 " is not valid", step);
    }
    if (stated_size > file.len) {
        return fl_fail(error, "truncated: its headers call for %" PRIu64 " bytes", stated_size);
    }
    uint32_t map_size = (uint32_t)(((uint64_t)directory_size + step - 1) / step * sizeof(uint32_t));
    return follow(msf, &cursor, map_size, arena, error) &&
           follow(msf, &cursor, directory_size, arena, error) &&
           read_directory(msf, cursor, arena, error);
}
