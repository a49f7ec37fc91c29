#include "triage/work/pipeline.h"

#include "base/clock.h"
#include "triage/sql/lock.h"
#include "triage/work/arrivals.h"
#include "triage/work/chore.h"
#include "triage/work/late_symbols.h"

#include <unistd.h>

enum {
    TAKE_WAIT_MS = 50,
    STREAM_BATCH = 4,
    WORTHWHILE_BACKLOG = 128,
    GATHERING_MS = 40,
    PAUSE_AFTER_FAILURE_MS = 500,
    TURN_WAIT_MS = 100,
    SWEEP_INTERVAL_MS = 3000,
    TRIMS_PER_CAP = 32 /* so a burst overshoots the cap on bytes by about this part of it */
};

struct fl_pipeline {
    fl_pipeline_options options;
    fl_threads workers;
    fl_sweeper store_sweeper, source_sweeper;
    fl_chore store_sweep, source_sweep, trim;
    fl_lock lead; /* its holder does the regular chores for the whole cluster */
    pthread_mutex_t lead_mutex;
    atomic_bool is_stopping;
    atomic_uint_fast64_t events, failures, store_errors, bytes_since_trim;
};

/* Nobody leads while the registry is away. */
static bool leads(fl_pipeline *pipeline) {
    bool is_held = false;
    fl_error ignored;
    pthread_mutex_lock(&pipeline->lead_mutex);
    fl_lock_try(&pipeline->lead, &is_held, &ignored);
    pthread_mutex_unlock(&pipeline->lead_mutex);
    return is_held;
}

static bool has_had_burst(const fl_pipeline *pipeline) {
    uint64_t cap = pipeline->options.retention.max_bytes;
    return cap && pipeline->bytes_since_trim > cap / TRIMS_PER_CAP;
}

/* Two at once would both evict the same excess. */
static bool trim_in_turn(fl_pipeline *pipeline, fl_error *error) {
    const fl_plant *plant = &pipeline->options.plant;
    fl_lock turn = fl_lock_named(plant->registry, FL_STR("trim"));
    bool is_held = false;
    bool ok = true;
    while (!pipeline->is_stopping && (ok = fl_lock_try(&turn, &is_held, error)) && !is_held) {
        usleep(TURN_WAIT_MS * 1000);
    }
    if (is_held) {
        pipeline->bytes_since_trim = 0;
        ok = plant->events->trim(plant->events, pipeline->options.retention, fl_wall_ms(), error);
        fl_lock_release(&turn);
    }
    return ok;
}

static void trim(void *context) {
    fl_pipeline *pipeline = context;
    fl_error error;
    if ((has_had_burst(pipeline) || leads(pipeline)) && !trim_in_turn(pipeline, &error)) {
        pipeline->options.plant.complain("old events could not be evicted", &error);
    }
}

static void sweep_store(void *context) {
    fl_pipeline *pipeline = context;
    if (leads(pipeline)) {
        fl_sweep(&pipeline->store_sweeper);
    }
}

static void sweep_sources(void *context) {
    fl_pipeline *pipeline = context;
    if (leads(pipeline)) {
        fl_sweep(&pipeline->source_sweeper);
    }
}

static void follow_up(fl_pipeline *pipeline, const fl_arrivals *arrivals) {
    pipeline->events += arrivals->events;
    pipeline->failures += arrivals->failures;
    pipeline->bytes_since_trim += arrivals->bytes;
    if (has_had_burst(pipeline)) {
        fl_chore_prompt(&pipeline->trim);
    }
    if (arrivals->wants_fetch) {
        fl_chore_prompt(&pipeline->source_sweep);
    }
}

/* A commit costs as much as several events, so a stream of them is left to gather. */
static void let_gather(fl_queue *queue, size_t last_count) {
    if (last_count >= STREAM_BATCH && queue->backlog(queue) < WORTHWHILE_BACKLOG) {
        usleep(GATHERING_MS * 1000);
    }
}

static bool work_on_batch(fl_pipeline *pipeline, fl_error *error) {
    const fl_plant *plant = &pipeline->options.plant;
    fl_arena arena = {0};
    fl_message_batch batch = {0};
    bool ok = plant->queue->take(plant->queue, TAKE_WAIT_MS, &arena, &batch, error);
    size_t count = batch.count;
    if (ok && count) {
        fl_arrivals arrivals;
        ok = fl_store_arrivals(plant, &batch, &arrivals, error);
        if (ok) {
            follow_up(pipeline, &arrivals);
        }
        plant->queue->finish(plant->queue, &batch, ok);
    }
    fl_arena_free(&arena);
    let_gather(plant->queue, count);
    return ok;
}

static void *work(void *context) {
    fl_pipeline *pipeline = context;
    bool was_failing = false;
    while (!pipeline->is_stopping) {
        fl_error error;
        bool is_failing = !work_on_batch(pipeline, &error);
        if (is_failing && !was_failing) {
            pipeline->options.plant.complain("events wait in the queue", &error);
        }
        if (is_failing) {
            pipeline->store_errors++;
            usleep(PAUSE_AFTER_FAILURE_MS * 1000);
        }
        was_failing = is_failing;
    }
    return NULL;
}

fl_pipeline *fl_pipeline_start(const fl_pipeline_options *options, fl_error *error) {
    fl_pipeline *pipeline = calloc(1, sizeof *pipeline);
    if (!pipeline) {
        fl_fail_memory(error);
        return NULL;
    }
    pipeline->options = *options;
    const fl_plant *plant = &pipeline->options.plant;
    pipeline->lead = fl_lock_named(plant->registry, FL_STR("chores"));
    pthread_mutex_init(&pipeline->lead_mutex, NULL);
    pipeline->store_sweeper = (fl_sweeper){.plant = plant, .is_stopping = &pipeline->is_stopping};
    pipeline->source_sweeper =
        (fl_sweeper){.plant = plant, .is_stopping = &pipeline->is_stopping, .asks_sources = true};
    pipeline->store_sweep = fl_chore_of(sweep_store, pipeline, SWEEP_INTERVAL_MS);
    pipeline->source_sweep = fl_chore_of(sweep_sources, pipeline, SWEEP_INTERVAL_MS);
    pipeline->trim = fl_chore_of(trim, pipeline, options->trim_interval_ms);
    if (fl_chore_start(&pipeline->trim, error) && fl_chore_start(&pipeline->store_sweep, error) &&
        (!plant->symbols.sources->list.count || fl_chore_start(&pipeline->source_sweep, error)) &&
        fl_threads_start(&pipeline->workers, options->worker_count, work, pipeline, error)) {
        return pipeline;
    }
    fl_pipeline_destroy(pipeline);
    return NULL;
}

void fl_pipeline_stop(fl_pipeline *pipeline) {
    pipeline->is_stopping = true;
    fl_threads_join(&pipeline->workers);
}

void fl_pipeline_destroy(fl_pipeline *pipeline) {
    fl_pipeline_stop(pipeline);
    fl_chore_stop(&pipeline->store_sweep);
    fl_chore_stop(&pipeline->source_sweep);
    fl_chore_stop(&pipeline->trim);
    fl_lock_release(&pipeline->lead);
    pthread_mutex_destroy(&pipeline->lead_mutex);
    fl_sweeper_free(&pipeline->store_sweeper);
    fl_sweeper_free(&pipeline->source_sweeper);
    free(pipeline);
}

void fl_pipeline_note_symbols(fl_pipeline *pipeline) {
    fl_chore_prompt(&pipeline->store_sweep);
}

fl_pipeline_counts fl_pipeline_count(fl_pipeline *pipeline) {
    return (fl_pipeline_counts){.events = pipeline->events,
                                .failures = pipeline->failures,
                                .revisions = pipeline->store_sweeper.revised +
                                             pipeline->source_sweeper.revised,
                                .store_errors = pipeline->store_errors};
}
