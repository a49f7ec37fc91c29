/* A job that a thread of its own does at once, at intervals, and when it is prompted. */
#pragma once

#include "io/threads.h"

typedef struct {
    void (*run)(void *context);
    void *context;
    uint64_t interval_ms;

    fl_threads thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool is_due, is_stopping;
} fl_chore;

fl_chore fl_chore_of(void (*run)(void *context), void *context, uint64_t interval_ms);
bool fl_chore_start(fl_chore *chore, fl_error *error);

/* Makes it run soon, or again if it is running. Any thread may. */
void fl_chore_prompt(fl_chore *chore);

/* Waits for a run that is under way. The chore need not have been started. */
void fl_chore_stop(fl_chore *chore);
