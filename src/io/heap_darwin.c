#include "io/heap.h"

/* Darwin's allocator does so unasked. */
void fl_heap_keep_freed(int block_size) {
    (void)block_size;
}
