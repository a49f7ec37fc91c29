/* Where the walk of a thread's stack stands. */
#pragma once

#include "index/unwind.h"
#include "report/dump.h"
#include "stackwalk/step.h"

/* The crashed process. */
typedef struct {
    const fl_cpu *cpu;
    fl_dump_os os;
    uint64_t signature_bits; /* as in fl_memory */
    /* NULL when `address` is in no image. */
    const fl_unwind_tables *(*tables_at)(void *context, uint64_t address, uint64_t *image_start);
    /* False when the symbols of the image at `address` have no function there. */
    bool (*may_have_function)(void *context, uint64_t address);
    void *context;
} fl_process;

typedef struct {
    const fl_process *process;
    fl_memory_region stack;
    fl_registers registers; /* of the current frame, as are the next two */
    fl_trust trust;
    uint32_t pushed_arguments;
} fl_walker;
