#include "stackwalk/guesses.h"

#include "stackwalk/readers.h"

enum { SHORT_SCAN_WORDS = 40, LONG_SCAN_WORDS = 160, MAX_FRAME_SIZE = 128 << 10 };
/* Windows lets a frame register point this far below the saved one, in steps of 16. */
enum { MAX_WINDOWS_FRAME_OFFSET = 240 };

static bool is_on_stack(const fl_walk_step *step, uint64_t address) {
    return fl_step_word(step, address, &(uint64_t){0});
}

static bool is_intel(const fl_cpu *cpu) {
    return cpu->arch == FL_ARCH_X86 || cpu->arch == FL_ARCH_X86_64;
}

static bool is_canonical(const fl_cpu *cpu, uint64_t address) {
    if (cpu->arch == FL_ARCH_ARM64) {
        return address >= FL_NULL_PAGE_SIZE && address >> 52 == 0;
    }
    return address >> 47 == 0 || ~address >> 47 == 0;
}

static bool found(fl_walk_step *step, uint64_t pc, uint64_t sp) {
    fl_registers_set(&step->caller, step->cpu->pc, pc);
    fl_registers_set(&step->caller, step->cpu->sp, sp);
    return true;
}

/* A word in an image passes unless both its tables and its symbols know no code there. */
static bool may_be_return_address(const fl_process *process, uint64_t word) {
    uint64_t image_start = 0;
    const fl_unwind_tables *tables =
        word > 1 && is_canonical(process->cpu, word)
            ? process->tables_at(process->context, word - 1, &image_start)
            : NULL;
    bool has_any = false;
    for (size_t kind = 0; tables && kind < FL_UNWIND_KIND_COUNT; kind++) {
        const fl_table_reader *reader = &fl_table_readers[kind];
        if (tables->of[kind].len && reader->covers) {
            has_any = true;
            if (reader->covers(tables->of[kind], word - 1 - image_start)) {
                return true;
            }
        }
    }
    return tables && (!has_any || process->may_have_function(process->context, word - 1));
}

/* Nothing has run since a call through a null pointer, so its return address lies untouched. */
bool fl_guess_null_call(const fl_walker *walker, fl_walk_step *step) {
    const fl_cpu *cpu = step->cpu;
    const fl_registers *callee = step->callee;
    if (callee->is_after_call || callee->values[cpu->pc] >= FL_NULL_PAGE_SIZE) {
        return false;
    }
    uint64_t sp = callee->values[cpu->sp];
    uint64_t pc = callee->values[cpu->arch == FL_ARCH_ARM ? FL_ARM32_LR : FL_ARM_LR] &
                  ~step->memory->signature_bits;
    if ((is_intel(cpu) && !fl_step_word(step, sp, &pc)) ||
        !may_be_return_address(walker->process, pc)) {
        return false;
    }
    memcpy(step->caller.values, callee->values, sizeof callee->values);
    step->caller.known = callee->known & cpu->preserved;
    return found(step, pc, is_intel(cpu) ? sp + cpu->word_size : sp);
}

/* A frame record is the caller's frame pointer, with the return address above it. */
static bool follow_record(fl_walk_step *step, unsigned fp_number, uint64_t record) {
    const fl_cpu *cpu = step->cpu;
    uint64_t fp = 0;
    uint64_t pc = 0;
    uint64_t sp = record + UINT64_C(2) * cpu->word_size;
    if (!fl_step_word(step, record, &fp) || !fl_step_word(step, record + cpu->word_size, &pc)) {
        return false;
    }
    pc &= ~step->memory->signature_bits;
    /* Compilers for x86_64 often use the register for other things. */
    bool is_in_order = cpu->arch != FL_ARCH_X86_64 ||
                       (fp >= sp && is_on_stack(step, fp) && sp > step->callee->values[cpu->sp] &&
                        is_on_stack(step, sp));
    if (!is_in_order || !is_canonical(cpu, pc)) {
        return false;
    }
    fl_registers_set(&step->caller, fp_number, fp & ~step->memory->signature_bits);
    step->caller.is_sp_estimated = cpu->arch == FL_ARCH_ARM64;
    return found(step, pc, sp);
}

bool fl_guess_by_frame_pointer(const fl_walker *walker, fl_walk_step *step) {
    const fl_cpu *cpu = step->cpu;
    fl_dump_os os = walker->process->os;
    /* Of the systems for 32-bit Arm, only iOS says where a frame record is. */
    unsigned number = cpu->arch == FL_ARCH_ARM ? FL_ARM32_R7 : cpu->fp;
    if ((cpu->arch == FL_ARCH_ARM && os != FL_DUMP_IOS) ||
        !fl_registers_has(step->callee, number)) {
        return false;
    }
    uint64_t fp = step->callee->values[number];
    if (!fp && cpu->arch == FL_ARCH_ARM) {
        return true;
    }
    bool may_lie_higher = cpu->arch == FL_ARCH_X86_64 && os == FL_DUMP_WINDOWS;
    for (uint64_t offset = 0; offset <= (may_lie_higher ? MAX_WINDOWS_FRAME_OFFSET : 0);
         offset += 16) {
        if (follow_record(step, number, fp + offset)) {
            return true;
        }
    }
    return false;
}

/* The caller's frame pointer was either pushed below the return address or left alone. */
static void recover_frame_pointer(fl_walk_step *step, uint64_t return_slot) {
    const fl_cpu *cpu = step->cpu;
    bool is_wide = cpu->arch == FL_ARCH_X86_64;
    bool has_fp = fl_registers_has(step->callee, cpu->fp);
    uint64_t fp = step->callee->values[cpu->fp];
    uint64_t slot = return_slot - cpu->word_size;
    uint64_t pushed = 0;
    fl_step_word(step, slot, &pushed);
    if (pushed > return_slot && pushed - slot <= MAX_FRAME_SIZE &&
        (!is_wide || (has_fp && fp == slot))) {
        if (is_on_stack(step, pushed)) {
            fl_registers_set(&step->caller, cpu->fp, pushed);
        }
    } else if (has_fp && fp >= return_slot + cpu->word_size && (is_wide || is_on_stack(step, fp))) {
        fl_registers_set(&step->caller, cpu->fp, fp);
    }
}

bool fl_guess_by_scanning(const fl_walker *walker, fl_walk_step *step) {
    const fl_cpu *cpu = step->cpu;
    bool is_sure = walker->trust == FL_TRUST_CONTEXT || walker->trust == FL_TRUST_CFI;
    uint64_t slot = step->callee->values[cpu->sp];
    uint64_t word = 0;
    for (unsigned i = 0;
         i < (is_sure ? LONG_SCAN_WORDS : SHORT_SCAN_WORDS) && fl_step_word(step, slot, &word);
         i++, slot += cpu->word_size) {
        if (may_be_return_address(walker->process, word)) {
            if (i > 0 && is_intel(cpu)) {
                recover_frame_pointer(step, slot);
            }
            return found(step, word, slot + cpu->word_size);
        }
    }
    return false;
}
