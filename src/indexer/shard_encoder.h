/* Turning one shard of a plan into function records. */
#pragma once

#include "indexer/aliases.h"
#include "indexer/calls.h"
#include "indexer/record_writer.h"
#include "indexer/unit_source.h"

typedef struct {
    uint64_t start;  /* from the image's start */
    uint64_t record; /* offset in the shard's records */
} fl_function_entry;

typedef struct {
    const fl_function_entry *functions; /* sorted */
    size_t function_count;
    const fl_function_entry *twins; /* sorted: those folded onto code that another function has */
    size_t twin_count;
    const uint64_t *folded_keys; /* the function keys of all that share their code */
    size_t folded_key_count;
    fl_bytes records;
    const fl_str *strings;
    size_t string_count;
    fl_shard_calls calls; /* all of the unit's, if the encoder was asked for them */
    fl_language language;
    bool is_damaged;
} fl_encoded_shard;

/* One thread's memory, for one plan. A zeroed encoder is ready. */
typedef struct {
    fl_dwarf_subject subject; /* lines, with or without calls */
    fl_arena results;
    fl_unit_source source;
    fl_aliases aliases;
    fl_unit_info info;
    fl_record_writer writer;
    FL_VEC(fl_stretch) stretches;
    FL_VEC(fl_function_entry) functions, twins;
    FL_VEC(uint64_t) folded_keys;
} fl_shard_encoder;

/* The result lives as long as the encoder. NULL when out of memory.
 *
 * Given sorted and disjoint `parts` from fl_plan_part_at, it holds only their functions, and its
 * twins are of no use. It is then NULL also when a function goes on past the edge of a part. */
const fl_encoded_shard *fl_shard_encode(fl_shard_encoder *encoder, const fl_plan *plan,
                                        size_t shard, const fl_ranges *parts);
void fl_shard_encoder_free(fl_shard_encoder *encoder);
