#include "io/parallel_zlib.h"

#include "base/cursor.h"
#include "base/pages.h"
#include "base/vec.h"
#include "io/deflate_blocks.h"
#include "io/parallel.h"

#include <libdeflate.h>

enum { WINDOW_SIZE = 32 << 10, MAX_LANES = 16, ADLER_MODULUS = 65521 };
/* A piece that unpacks to more than this many times the stream's average is not guessed at. */
enum { ROOM_FACTOR = 4 };

typedef struct {
    size_t start, end; /* in the stream */
    size_t size;       /* once unpacked */
    uint32_t checksum;
    /* If the piece was unpacked ahead: the window that was assumed, and then its output. */
    uint8_t *guess;
    size_t guess_capacity;
    uint8_t *destination; /* set when the guess has proved right */
} piece;

/* One thread's stretch of the stream. */
typedef struct {
    size_t start, end;
    FL_VEC(piece) pieces;
    struct libdeflate_decompressor *decompressor;
    /* Not from malloc, which after freeing so large a block keeps more memory for itself. */
    uint8_t *framed;
    size_t framed_capacity;
    bool failed;
} lane;

typedef struct {
    fl_bytes stream; /* with its checksum, but not its header */
    uint8_t *output;
    size_t size, piece_size;
    size_t done; /* the output that is known to be right */
    uint32_t checksum;
    lane lanes[MAX_LANES];
    size_t lane_count;
} unpacking;

/* libdeflate takes only whole streams, so a piece is made one: a stored block that holds the
 * window, the piece, and an empty last block. Gives its size, or 0 when out of memory. */
static size_t frame_piece(lane *l, fl_bytes window, fl_bytes data, bool is_last) {
    static const uint8_t last_block[] = {1, 0, 0, 0xff, 0xff};
    const uint8_t header[] = {0, (uint8_t)window.len, (uint8_t)(window.len >> 8),
                              (uint8_t)~window.len, (uint8_t)(~window.len >> 8)};
    const fl_bytes parts[] = {
        {header, sizeof header}, window, data, {last_block, is_last ? 0 : sizeof last_block}};
    size_t needed = sizeof header + window.len + data.len + sizeof last_block;
    if (needed > l->framed_capacity) {
        fl_pages_free(l->framed, l->framed_capacity);
        l->framed = fl_pages_alloc(2 * needed);
        l->framed_capacity = l->framed ? 2 * needed : 0;
    }
    size_t size = 0;
    for (size_t i = 0; l->framed && i < FL_COUNT(parts); size += parts[i++].len) {
        memcpy(l->framed + size, parts[i].ptr, parts[i].len);
    }
    return size;
}

/* `out` gets the window, and then the piece's output. */
static bool unpack_piece(const unpacking *u, lane *l, piece *p, fl_bytes window, uint8_t *out,
                         size_t room) {
    bool is_last = p->end == u->stream.len;
    size_t size =
        frame_piece(l, window, (fl_bytes){u->stream.ptr + p->start, p->end - p->start}, is_last);
    size_t read = 0;
    size_t written = 0;
    if (!size ||
        libdeflate_deflate_decompress_ex(l->decompressor, l->framed, size, out, room, &read,
                                         &written) != LIBDEFLATE_SUCCESS ||
        size - read != (is_last ? sizeof p->checksum : 0)) {
        return false;
    }
    p->size = written - window.len;
    p->checksum = libdeflate_adler32(1, out + window.len, p->size);
    return true;
}

/* Adler-32 is two sums: of the bytes, and of that sum after each byte. Both start from 1 and 0. */
static void count_as_done(unpacking *u, const piece *p) {
    uint64_t carried = (u->checksum & 0xffff) + ADLER_MODULUS - 1;
    uint64_t low = carried + (p->checksum & 0xffff);
    uint64_t high = (u->checksum >> 16) + (p->checksum >> 16) + p->size % ADLER_MODULUS * carried;
    u->checksum = (uint32_t)(high % ADLER_MODULUS << 16 | low % ADLER_MODULUS);
    u->done += p->size;
}

static bool unpack_in_place(unpacking *u, lane *l, piece *p) {
    size_t window_size = fl_min(u->done, WINDOW_SIZE);
    uint8_t *window = u->output + u->done - window_size;
    if (!unpack_piece(u, l, p, (fl_bytes){window, window_size}, window,
                      window_size + u->size - u->done)) {
        return false;
    }
    count_as_done(u, p);
    return true;
}

static void drop_guess(piece *p) {
    fl_pages_free(p->guess, p->guess_capacity);
    p->guess = NULL;
}

static void unpack_ahead(const unpacking *u, lane *l, piece *p) {
    static const uint8_t zeros[WINDOW_SIZE];
    const piece *previous = p > l->pieces.items && p[-1].guess ? p - 1 : NULL;
    fl_bytes window = {previous ? previous->guess + previous->size : zeros, WINDOW_SIZE};
    size_t room = (p->end - p->start) * (u->size / u->stream.len + 1) * ROOM_FACTOR;
    p->guess_capacity = WINDOW_SIZE + fl_min(room, u->size);
    p->guess = fl_pages_alloc(p->guess_capacity);
    if (p->guess && !unpack_piece(u, l, p, window, p->guess, p->guess_capacity)) {
        drop_guess(p);
    }
}

static void run_lane(void *context, unsigned worker, size_t index) {
    (void)worker;
    unpacking *u = context;
    lane *l = &u->lanes[index];
    l->decompressor = libdeflate_alloc_decompressor();
    l->failed = !l->decompressor;
    /* A lane's first piece is short, as it will be unpacked twice. */
    size_t step = u->piece_size / 8 + 1;
    for (size_t at = l->start; at < l->end && !l->failed; step = u->piece_size) {
        piece next = {.start = at, .end = fl_deflate_find_block(u->stream, at + step, l->end)};
        at = next.end;
        if (index == 0) {
            l->failed = !unpack_in_place(u, l, &next);
        } else if (fl_vec_push(&l->pieces, next)) {
            unpack_ahead(u, l, fl_vec_last(&l->pieces));
        } else {
            l->failed = true;
        }
    }
}

/* Of a right guess only the end is copied now, which is all that the next piece needs. */
static bool settle(unpacking *u, lane *l, piece *p) {
    if (!p->guess || u->done < WINDOW_SIZE || p->size > u->size - u->done ||
        memcmp(p->guess, u->output + u->done - WINDOW_SIZE, WINDOW_SIZE) != 0) {
        drop_guess(p);
        return unpack_in_place(u, l, p);
    }
    p->destination = u->output + u->done;
    count_as_done(u, p);
    memcpy(u->output + u->done - WINDOW_SIZE, p->guess + p->size, WINDOW_SIZE);
    return true;
}

/* Each job takes every so-manyth piece, since the first lane has none to copy. */
static void copy_guesses(void *context, unsigned worker, size_t index) {
    (void)worker;
    unpacking *u = context;
    for (lane *l = u->lanes; l < u->lanes + u->lane_count; l++) {
        for (size_t i = index; i < l->pieces.count; i += u->lane_count) {
            piece *p = &l->pieces.items[i];
            if (p->destination) {
                memcpy(p->destination, p->guess + WINDOW_SIZE, p->size);
            }
            drop_guess(p);
        }
    }
}

static bool has_plain_header(fl_cursor *input) {
    enum { KIND_MASK = 0x8f20, DEFLATE_WITH_NO_DICTIONARY = 0x0800 };
    uint16_t header = fl_read_u16(input);
    return (header & KIND_MASK) == DEFLATE_WITH_NO_DICTIONARY && header % 31 == 0;
}

bool fl_unpack_zlib_in_pieces(fl_bytes input, uint8_t *output, size_t size, unsigned threads,
                              size_t piece_size) {
    fl_cursor cursor = fl_cursor_at(input, 0, true);
    bool ok = has_plain_header(&cursor);
    unpacking u = {.stream = fl_read_bytes(&cursor, fl_cursor_left(&cursor)),
                   .size = size,
                   .piece_size = piece_size,
                   .checksum = 1,
                   .lane_count = ok ? fl_min(threads, MAX_LANES) : 0};
    u.output = output;
    for (size_t i = u.lane_count, end = u.stream.len; i-- > 0; end = u.lanes[i].start) {
        u.lanes[i].start =
            i ? fl_deflate_find_block(u.stream, u.stream.len / u.lane_count * i, end) : 0;
        u.lanes[i].end = end;
    }
    fl_parallel_for(u.lane_count, (unsigned)u.lane_count, run_lane, &u);
    for (lane *l = u.lanes; l < u.lanes + u.lane_count; l++) {
        ok = ok && !l->failed;
        for (size_t i = 0; ok && i < l->pieces.count; i++) {
            ok = settle(&u, l, &l->pieces.items[i]);
        }
    }
    fl_parallel_for(u.lane_count, (unsigned)u.lane_count, copy_guesses, &u);
    for (lane *l = u.lanes; l < u.lanes + u.lane_count; l++) {
        fl_vec_free(&l->pieces);
        fl_pages_free(l->framed, l->framed_capacity);
        libdeflate_free_decompressor(l->decompressor);
    }
    cursor = fl_cursor_at(input, input.len - sizeof u.checksum, true);
    return ok && u.done == size && fl_read_u32(&cursor) == u.checksum;
}
