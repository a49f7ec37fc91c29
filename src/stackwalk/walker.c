#include "stackwalk/walker.h"

#include "base/cursor.h"
#include "stackwalk/guesses.h"
#include "stackwalk/readers.h"

static bool read_stack(void *context, uint64_t address, void *out, size_t size) {
    const fl_memory_region *stack = context;
    fl_cursor cursor = fl_cursor_at(stack->bytes, address - stack->address, false);
    fl_read_into(&cursor, out, size);
    return !cursor.failed;
}

static void start_over(fl_walk_step *step, uint64_t kept_registers) {
    step->caller = *step->callee;
    step->caller.known &= kept_registers;
    step->caller.is_after_call = true;
    step->caller.is_sp_estimated = false;
    step->parameter_size = 0;
}

static bool step_by_tables(const fl_process *process, fl_walk_step *step) {
    const fl_cpu *cpu = step->cpu;
    uint64_t site =
        step->callee->values[cpu->pc] - (step->callee->is_after_call ? cpu->step_back : 0);
    const fl_unwind_tables *tables = process->tables_at(process->context, site, &step->image_start);
    step->offset = site - step->image_start;
    for (size_t kind = 0; tables && kind < FL_UNWIND_KIND_COUNT; kind++) {
        const fl_table_reader *reader = &fl_table_readers[kind];
        if (tables->of[kind].len && reader->step) {
            start_over(step, cpu->preserved);
            if (reader->step(tables->of[kind], step)) {
                return true;
            }
        }
    }
    return false;
}

static fl_trust find_caller(const fl_walker *walker, fl_walk_step *step) {
    if (step_by_tables(walker->process, step)) {
        return FL_TRUST_CFI;
    }
    start_over(step, 0);
    if (fl_guess_null_call(walker, step)) {
        return FL_TRUST_SCAN;
    }
    if (fl_guess_by_frame_pointer(walker, step)) {
        return FL_TRUST_FRAME_POINTER;
    }
    return fl_guess_by_scanning(walker, step) ? FL_TRUST_SCAN : FL_TRUST_NONE;
}

static void clean(fl_walk_step *step) {
    const fl_cpu *cpu = step->cpu;
    uint64_t *values = step->caller.values;
    values[cpu->pc] &= ~step->memory->signature_bits;
    values[cpu->fp] &= ~step->memory->signature_bits;
    for (size_t i = 0; cpu->word_size == sizeof(uint32_t) && i < FL_REGISTER_LIMIT; i++) {
        values[i] = (uint32_t)values[i];
    }
}

static bool is_progress(const fl_walk_step *step) {
    const fl_cpu *cpu = step->cpu;
    const fl_registers *caller = &step->caller;
    if (!fl_registers_has(caller, cpu->pc) || !fl_registers_has(caller, cpu->sp)) {
        return false;
    }
    if (!caller->is_after_call) {
        return true; /* a handler may have a stack of its own, and may have interrupted pc 0 */
    }
    uint64_t sp = caller->values[cpu->sp];
    uint64_t callee_sp = step->callee->values[cpu->sp];
    /* Where a call pushes nothing, a function that has called no other may share the sp. */
    bool may_share =
        !step->callee->is_after_call && (cpu->arch == FL_ARCH_ARM || cpu->arch == FL_ARCH_ARM64);
    return caller->values[cpu->pc] >= FL_NULL_PAGE_SIZE &&
           (sp > callee_sp || (may_share && sp == callee_sp));
}

bool fl_walker_advance(fl_walker *walker) {
    const fl_process *process = walker->process;
    fl_memory memory = {read_stack, &walker->stack, process->signature_bits};
    fl_walk_step step = {.cpu = process->cpu,
                         .memory = &memory,
                         .callee = &walker->registers,
                         .pushed_arguments = walker->pushed_arguments};
    fl_trust trust = find_caller(walker, &step);
    clean(&step);
    if (trust == FL_TRUST_NONE || !is_progress(&step)) {
        return false;
    }
    walker->registers = step.caller;
    walker->trust = trust;
    walker->pushed_arguments = step.parameter_size;
    return true;
}
