#include "indexer/string_pool.h"

#include "base/cursor.h"
#include "base/pages.h"
#include "index/format.h"
#include "index/lz4.h"

#include <stdlib.h>

/* How many strings ahead to fetch slots and text, since both are scattered over megabytes. */
enum { PREFETCH_DISTANCE = 8 };

enum { BLOCKS_PER_BATCH = 64, GROWTH = 4 };

void fl_string_pool_free(fl_string_pool *pool) {
    fl_pages_free(pool->slots, pool->slot_count * sizeof *pool->slots);
    fl_buffer_free(&pool->text);
    free(pool->block_sizes);
}

static size_t home_of(const fl_string_pool *pool, uint32_t hash) {
    return (size_t)((uint64_t)hash * pool->slot_count >> 32);
}

static size_t next_slot(const fl_string_pool *pool, size_t at) {
    return at + 1 == pool->slot_count ? 0 : at + 1;
}

/* Keeps a third of the slots free. */
static bool make_room(fl_string_pool *pool, size_t more) {
    size_t needed = (pool->string_count + more) * 3 / 2 + 1;
    if (needed <= pool->slot_count) {
        return true;
    }
    fl_string_pool grown = {.slot_count = fl_min(needed * GROWTH, UINT32_MAX)};
    grown.slots =
        needed <= UINT32_MAX ? fl_pages_alloc(grown.slot_count * sizeof *grown.slots) : NULL;
    if (!grown.slots) {
        pool->text.failed = true;
        return false;
    }
    for (size_t i = 0; i < pool->slot_count; i++) {
        if (pool->slots[i].offset_plus_one) {
            size_t at = home_of(&grown, pool->slots[i].hash);
            while (grown.slots[at].offset_plus_one) {
                at = next_slot(&grown, at);
            }
            grown.slots[at] = pool->slots[i];
        }
    }
    fl_pages_free(pool->slots, pool->slot_count * sizeof *pool->slots);
    pool->slots = grown.slots;
    pool->slot_count = grown.slot_count;
    return true;
}

static bool holds(const fl_string_pool *pool, const fl_pool_slot *slot, fl_str string) {
    const uint8_t *text = (const uint8_t *)pool->text.data;
    fl_cursor cursor = {.at = text, .end = text + pool->text.len};
    fl_skip(&cursor, slot->offset_plus_one - 1);
    return fl_str_eq(fl_bytes_as_str(fl_read_bytes(&cursor, fl_read_uleb(&cursor))), string);
}

bool fl_string_pool_add(fl_string_pool *pool, const fl_str *strings, size_t count,
                        uint32_t *hashes_then_offsets) {
    if (!make_room(pool, count)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (i + PREFETCH_DISTANCE < count) {
            __builtin_prefetch(
                &pool->slots[home_of(pool, hashes_then_offsets[i + PREFETCH_DISTANCE])]);
            __builtin_prefetch(strings[i + PREFETCH_DISTANCE].ptr);
        }
        uint32_t hash = hashes_then_offsets[i];
        size_t at = home_of(pool, hash);
        while (pool->slots[at].offset_plus_one &&
               (pool->slots[at].hash != hash || !holds(pool, &pool->slots[at], strings[i]))) {
            at = next_slot(pool, at);
        }
        if (!pool->slots[at].offset_plus_one) {
            if (pool->text.len + strings[i].len >= UINT32_MAX - FL_MAX_ULEB_SIZE) {
                return false;
            }
            pool->slots[at] = (fl_pool_slot){hash, (uint32_t)pool->text.len + 1};
            pool->string_count++;
            fl_put_uleb(&pool->text, strings[i].len);
            fl_put_str(&pool->text, strings[i]);
            if (pool->text.failed) {
                return false;
            }
        }
        hashes_then_offsets[i] = pool->slots[at].offset_plus_one - 1;
    }
    return true;
}

bool fl_string_pool_start_packing(fl_string_pool *pool, size_t *batch_count) {
    size_t count = fl_text_block_count(pool->text.len);
    *batch_count = (count + BLOCKS_PER_BATCH - 1) / BLOCKS_PER_BATCH;
    pool->block_sizes = calloc(count + 1, sizeof *pool->block_sizes);
    return pool->block_sizes != NULL;
}

void fl_string_pool_pack(fl_string_pool *pool, size_t batch) {
    size_t end = fl_min((batch + 1) * BLOCKS_PER_BATCH, fl_text_block_count(pool->text.len));
    for (size_t block = batch * BLOCKS_PER_BATCH; block < end; block++) {
        uint8_t packed[FL_TEXT_BLOCK_SIZE + FL_LZ4_SLACK];
        uint8_t *start = (uint8_t *)pool->text.data + block * FL_TEXT_BLOCK_SIZE;
        size_t size = fl_min(pool->text.len - block * FL_TEXT_BLOCK_SIZE, FL_TEXT_BLOCK_SIZE);
        size_t packed_size = fl_lz4_pack((fl_bytes){start, size}, packed);
        memcpy(start, packed, packed_size);
        pool->block_sizes[block] = (uint32_t)(packed_size ? packed_size : size);
    }
}

uint64_t fl_string_pool_put_table(const fl_string_pool *pool, fl_buffer *table) {
    fl_put_raw(table, &pool->text.len, sizeof(uint32_t));
    uint64_t size = 0;
    for (size_t block = 0; block <= fl_text_block_count(pool->text.len); block++) {
        fl_put_raw(table, &size, sizeof(uint32_t));
        size += pool->block_sizes[block];
    }
    return size;
}

fl_str fl_string_pool_block(const fl_string_pool *pool, size_t block) {
    return (fl_str){pool->text.data + block * FL_TEXT_BLOCK_SIZE, pool->block_sizes[block]};
}
