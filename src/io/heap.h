/* Tuning the C library's allocator, for the whole process. */
#pragma once

/* Keeps freed blocks of up to this many bytes for the next job, which would otherwise fault them in
 * again. The most that can be asked for is 32 MiB. */
void fl_heap_keep_freed(int block_size);
