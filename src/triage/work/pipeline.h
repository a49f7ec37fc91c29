/* The threads behind the queue: workers, the sweeps for late symbols, and retention. */
#pragma once

#include "triage/work/plant.h"

typedef struct fl_pipeline fl_pipeline;

typedef struct {
    fl_plant plant;
    size_t worker_count;
    fl_retention retention;
    uint64_t trim_interval_ms;
} fl_pipeline_options;

fl_pipeline *fl_pipeline_start(const fl_pipeline_options *options, fl_error *error);

/* Lets the workers finish their batches. The queue is not used afterwards. */
void fl_pipeline_stop(fl_pipeline *pipeline);
/* Stops it too, and waits for the other threads: stop the fetcher first. */
void fl_pipeline_destroy(fl_pipeline *pipeline);

/* Says that the store has new symbols, which would otherwise be noticed within seconds. */
void fl_pipeline_note_symbols(fl_pipeline *pipeline);

typedef struct {
    uint64_t events, failures, revisions, store_errors;
} fl_pipeline_counts;

fl_pipeline_counts fl_pipeline_count(fl_pipeline *pipeline);
