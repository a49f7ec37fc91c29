/* The titles and the stacks that a search finds. */
#pragma once

#include "triage/events/sqlite/terms.h"

#include <pthread.h>

typedef struct {
    fl_term_marks titles, stacks;
} fl_search_hits;

/* One page asks several questions with the same search, so the last one's hits are kept. They hold
 * until a term is added or swept. */
typedef struct {
    pthread_mutex_t lock;
    fl_arena arena;
    fl_str text;
    uint64_t sweep_count;
    fl_search_hits hits;
} fl_search_memory;

void fl_search_memory_init(fl_search_memory *memory);
void fl_search_memory_free(fl_search_memory *memory);

/* `text` is not empty. The hits last as long as `terms`. */
fl_search_hits fl_search_terms(fl_terms *terms, fl_search_memory *memory, fl_str text);
