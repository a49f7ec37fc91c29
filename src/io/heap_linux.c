#include "io/heap.h"

#include <malloc.h>

void fl_heap_keep_freed(int block_size) {
    mallopt(M_MMAP_THRESHOLD, block_size);
    mallopt(M_TRIM_THRESHOLD, 2 * block_size);
    mallopt(M_TOP_PAD, 2 << 20);
}
