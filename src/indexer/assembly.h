/* Laying out an index whose shards are all encoded, and writing its bytes. */
#pragma once

#include "base/output_file.h"
#include "indexer/shard_encoder.h"
#include "indexer/string_pool.h"

#include <stdatomic.h>

typedef struct {
    _Atomic(const fl_encoded_shard *) encoded;
    fl_shard_calls calls;    /* to folded functions */
    uint32_t *string_hashes; /* which the pool turns into offsets */
    uint64_t first_record;
    size_t functions_placed;
} fl_finished_shard;

typedef struct {
    uint64_t start, value;
} fl_table_entry;

typedef FL_VEC(fl_table_entry) fl_index_table;

typedef struct {
    const fl_plan *plan;
    fl_finished_shard *shards;
    fl_string_pool pool;
    fl_index_table twins, calls;
    uint64_t records_size;
    size_t function_count;
} fl_index_contents;

/* Packs the pool, and gives the index's size. False when out of memory. */
bool fl_index_assemble(fl_index_contents *contents, unsigned threads, fl_output_file *file,
                       uint64_t *size);
