#include "stackwalk/rules_step.h"

static bool read_narrow(void *context, uint64_t address, void *out, size_t size) {
    const fl_memory *memory = context;
    memset(out, 0, size);
    return memory->read(memory->context, (uint32_t)address, out, fl_min(size, sizeof(uint32_t)));
}

/* Rules know only the 64-bit processors. A 32-bit one's registers fit below arm64's sp and pc, so
 * it passes for an arm64 whose memory has narrow words. */
static bool apply_narrow(const fl_walk_step *step, const fl_rules *rules, fl_registers *found) {
    fl_memory memory = {.read = read_narrow, .context = (void *)step->memory};
    fl_registers callee = *step->callee;
    callee.arch = FL_ARCH_ARM64;
    if (!fl_rules_apply(rules, &memory, &callee, found)) {
        return false;
    }
    if (rules->registers[step->cpu->sp].kind == FL_RULE_UNCHANGED) {
        fl_registers_set(found, step->cpu->sp, fl_registers_sp(found));
    }
    fl_registers_set(found, step->cpu->pc, fl_registers_pc(found));
    return true;
}

bool fl_step_by_rules(fl_walk_step *step, const fl_rules *rules) {
    const fl_cpu *cpu = step->cpu;
    if (rules->return_register < FL_COUNT(rules->registers) &&
        rules->registers[rules->return_register].kind == FL_RULE_UNDEFINED) {
        return true;
    }
    fl_registers found;
    if (cpu->word_size == sizeof(uint32_t)
            ? !apply_narrow(step, rules, &found)
            : !fl_rules_apply(rules, step->memory, step->callee, &found)) {
        return false;
    }
    /* A signal's frame restores every register, and a call only the preserved ones. */
    if (!rules->is_signal_frame) {
        found.known &= cpu->preserved | UINT64_C(1) << cpu->sp | UINT64_C(1) << cpu->pc;
    }
    found.arch = cpu->arch;
    step->caller = found;
    return true;
}
