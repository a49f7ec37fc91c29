/* The index's strings, each stored once, in order of first use. A zeroed pool is empty. */
#pragma once

#include "base/buffer.h"

typedef struct {
    uint32_t hash, offset_plus_one;
} fl_pool_slot;

typedef struct {
    fl_pool_slot *slots;
    size_t slot_count, string_count;
    fl_buffer text;        /* each string is its length as a ULEB128, then its bytes */
    uint32_t *block_sizes; /* once packed */
} fl_string_pool;

void fl_string_pool_free(fl_string_pool *pool);

static inline uint32_t fl_string_pool_hash(fl_str string) {
    return (uint32_t)fl_str_hash(string);
}

/* Replaces each string's hash in `hashes_then_offsets` with its offset in `text`. False when memory
 * runs out or `text` would pass 4 GiB. */
bool fl_string_pool_add(fl_string_pool *pool, const fl_str *strings, size_t count,
                        uint32_t *hashes_then_offsets);

/* Each block of `text` is packed where it lies, after which no string can be added. The work comes
 * in batches, which threads may take in any order. False when out of memory. */
bool fl_string_pool_start_packing(fl_string_pool *pool, size_t *batch_count);
void fl_string_pool_pack(fl_string_pool *pool, size_t batch);
/* Puts the table that goes before the blocks, and gives their total size. */
uint64_t fl_string_pool_put_table(const fl_string_pool *pool, fl_buffer *table);

fl_str fl_string_pool_block(const fl_string_pool *pool, size_t block);
