/* One step from a frame in a dump to its caller: what every way of taking it is given. */
#pragma once

#include "cfi/frame.h"

/* DWARF's numbers for the 32-bit processors. cfi/frame.h has the others. */
enum {
    FL_I386_EAX,
    FL_I386_ECX,
    FL_I386_EDX,
    FL_I386_EBX,
    FL_I386_ESP,
    FL_I386_EBP,
    FL_I386_ESI,
    FL_I386_EDI,
    FL_I386_EIP
};
enum { FL_ARM32_R7 = 7, FL_ARM32_R11 = 11, FL_ARM32_SP = 13, FL_ARM32_LR = 14, FL_ARM32_PC = 15 };

typedef struct {
    fl_arch arch; /* FL_ARCH_X86, FL_ARCH_X86_64, FL_ARCH_ARM or FL_ARCH_ARM64 */
    unsigned word_size, pc, sp, fp;
    unsigned step_back; /* from a return address into its call */
    uint64_t preserved; /* a bit for each register that a function gives back unchanged */
} fl_cpu;

/* NULL for a processor whose stacks cannot be walked. */
const fl_cpu *fl_cpu_of(fl_arch arch);

/* Takes "eax", "$rsp", "r11", "x29", "fp" and the like. FL_REGISTER_LIMIT for any other name. */
unsigned fl_cpu_register(const fl_cpu *cpu, fl_str name);

typedef struct {
    const fl_cpu *cpu;
    const fl_memory *memory;
    const fl_registers *callee; /* `is_after_call` is false for a thread's first frame */
    uint64_t image_start;
    uint64_t offset; /* in the image, of the instruction that the callee is executing */
    /* On x86: the bytes of arguments that the callee pushed for the frame below, where known. */
    uint32_t pushed_arguments;

    /* Starts with the callee's preserved registers. A step sets the pc, the sp and what it finds.
     * One that leaves the pc unset, or sets it to 0, says that the stack ends here. */
    fl_registers caller;
    uint32_t parameter_size; /* a step may set the callee's: the next one's `pushed_arguments` */
} fl_walk_step;

/* Reads a word of the processor's size. */
static inline bool fl_step_word(const fl_walk_step *step, uint64_t address, uint64_t *value) {
    *value = 0;
    return step->memory->read(step->memory->context, address, value, step->cpu->word_size);
}

/* How one kind of table (index/unwind.h) is used. The table is as untrusted as any file. */
typedef struct {
    /* Whether it describes the code at this offset in the image. */
    bool (*covers)(fl_bytes table, uint64_t offset);
    /* False when it has no answer, and the next way is to be tried. */
    bool (*step)(fl_bytes table, fl_walk_step *step);
} fl_table_reader;
