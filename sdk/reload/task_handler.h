/* What carries out one kind of a plan's tasks. */
#pragma once

#include "wire/reload_plan.h"

/* One reload. Text in the plan has a NUL after it. */
typedef struct {
    const fl_plan *plan;
    const char *folder; /* the agent's own, for files that must last as long as the process */
    void *library;      /* from dlopen; NULL before loading, or if the plan has none */
    uint64_t slide;
    fl_buffer remarks; /* lines for the build side to print */
} fl_reloading;

static inline uint64_t fl_live_address(const fl_reloading *reloading, fl_plan_address address) {
    return address.value + (address.is_in_patch ? reloading->slide : 0);
}

/* Each step is called for every task of the kind, in the plan's order, and may be NULL. */
typedef struct {
    /* These two may refuse the reload, so they change nothing that the app can see. */
    bool (*before_load)(fl_reloading *reloading, const fl_plan_task *task, fl_error *error);
    bool (*check)(fl_reloading *reloading, const fl_plan_task *task, fl_error *error);
    /* After every check and before the initialisers: makes known what the patch's code needs. */
    void (*introduce)(fl_reloading *reloading, const fl_plan_task *task);
    /* In place of the commit, if the switch fails after all: takes back what was introduced. */
    void (*withdraw)(fl_reloading *reloading, const fl_plan_task *task);
    /* Straight after the redirects, with the app's threads running again. */
    void (*commit)(fl_reloading *reloading, const fl_plan_task *task);
    /* After every commit, and after the app has been told. */
    void (*finish)(fl_reloading *reloading, const fl_plan_task *task);
} fl_task_handler;
