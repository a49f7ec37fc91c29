/* Unreal's crash archive, with its context and log. The input is what the archive unpacks to. */
#include "support/reports.h"
#include "support/target.h"

#include <libdeflate.h>

void fuzz(fl_bytes input) {
    static struct libdeflate_compressor *storing;
    storing = storing ? storing : libdeflate_alloc_compressor(0);
    size_t room = libdeflate_zlib_compress_bound(storing, input.len);
    char *packed = malloc(room);
    size_t size = libdeflate_zlib_compress(storing, input.ptr, input.len, packed, room);
    fuzz_symbolicate((fl_str){packed, size});
    free(packed);
}
