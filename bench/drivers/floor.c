/* The least that a job can cost: reading its bytes once, on all cores, and doing nothing with them.
 *
 * `all` reads a debug file's symbols and the DWARF sections that an index is made from. `open`
 * reads only the symbols and the units' headers. Both unpack what is compressed. `file` reads any
 * file. */
#include <stdatomic.h>
#include <stdio.h>

#include "base/file.h"
#include "debuginfo/dwarf/file.h"
#include "io/parallel.h"
#include "object/object.h"
#include "support.h"

enum { PIECE_SIZE = 1 << 20, CACHE_LINE_SIZE = 64 };

static atomic_uint sum;

static void read_piece(void *context, unsigned worker, size_t index) {
    (void)worker;
    const fl_bytes *bytes = context;
    size_t end = fl_min(bytes->len, (index + 1) * PIECE_SIZE);
    unsigned own = 0;
    for (size_t at = index * PIECE_SIZE; at < end; at += CACHE_LINE_SIZE) {
        own += bytes->ptr[at];
    }
    sum += own;
}

static void read_once(fl_bytes bytes) {
    size_t pieces = (bytes.len + PIECE_SIZE - 1) / PIECE_SIZE;
    fl_parallel_for(pieces, fl_thread_count(0, pieces), read_piece, &bytes);
}

static void read_debug_file(const char *path, fl_bytes file, bool reads_all) {
    fl_error error;
    fl_object object;
    fl_dwarf dwarf;
    if (!fl_object_open(file, &object, &error) || !fl_dwarf_open(&dwarf, &object, &error)) {
        fail(path, error.message);
    }
    read_once(object.symbol_entries);
    for (size_t i = 0; reads_all && i < FL_DEBUG_SECTION_COUNT; i++) {
        read_once(dwarf.sections[i]);
    }
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fail("usage", "floor all|open|file PATH");
    }
    fl_error error;
    fl_bytes file;
    if (!fl_file_map(argv[2], &file, &error)) {
        fail(argv[2], error.message);
    }
    if (strcmp(argv[1], "file") == 0) {
        read_once(file);
    } else {
        read_debug_file(argv[2], file, strcmp(argv[1], "all") == 0);
    }
    printf("%u\n", sum);
    return 0;
}
