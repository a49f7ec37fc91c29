/* All that the product does with a debug file. */
#pragma once

#include "index/reader.h"
#include "indexer/plan.h"

/* Reads all that a match leads to. Gives a digest of it. */
uint64_t fuzz_read_match(fl_match *match);

/* The same for all that an index says of an offset. 0 when no function is there. */
uint64_t fuzz_read_index_at(const fl_index *index, uint64_t offset);

/* Writes an index, and checks that it opens and agrees with the answers given without one. */
void fuzz_index_plan(const fl_plan *plan);

/* Plans and indexes an image. The second follows no path that it names. */
void fuzz_index_files(const fl_plan_inputs *inputs);
void fuzz_index_object(const fl_object *object);

/* Opens each image in a file, indexes it and makes its unwind tables. */
void fuzz_debug_file(fl_bytes contents);
