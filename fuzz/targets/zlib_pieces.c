/* Unpacking one zlib stream on several threads. The unpacked size comes first. */
#include "base/cursor.h"
#include "io/compression.h"
#include "io/parallel_zlib.h"
#include "support/target.h"

#include <stdlib.h>

enum { MAX_SIZE = 1 << 18, THREADS = 2, PIECE_SIZE = 256 };

void fuzz(fl_bytes input) {
    fl_cursor cursor = fl_cursor_of(input);
    size_t size = fl_max(fl_read_u32(&cursor) % MAX_SIZE, 1);
    fl_bytes stream = fl_read_bytes(&cursor, fl_cursor_left(&cursor));
    uint8_t *in_pieces = malloc(size);
    if (fl_unpack_zlib_in_pieces(stream, in_pieces, size, THREADS, PIECE_SIZE)) {
        uint8_t *whole = malloc(size);
        bool agree = fl_unpack_zlib(stream, whole, size) && memcmp(whole, in_pieces, size) == 0;
        assert(agree);
        free(whole);
    }
    free(in_pieces);
}
