#include "stackwalk/stack_record_step.h"

#include "debuginfo/stack_records.h"
#include "stackwalk/postfix.h"

enum { X86_WORD = 4 };
/* Rules for registers that the walker does not track all go to the first of these. */
enum { RULE_UNTRACKED = FL_REGISTER_LIMIT, RULE_CFA, RULE_RETURN_ADDRESS, RULE_COUNT };

static void set_register(fl_walk_step *step, unsigned number, uint64_t value, bool is_known) {
    fl_registers_set(&step->caller, number, value);
    step->caller.known ^= (uint64_t)!is_known << number;
}

/* Where the return address lies, if the frame holds no more than its sizes say. */
static uint32_t frame_end(const fl_walk_step *step, const fl_win_frame *frame) {
    return (uint32_t)step->callee->values[FL_I386_ESP] + step->pushed_arguments +
           frame->local_size + frame->saved_register_size;
}

static bool step_by_program(fl_walk_step *step, const fl_win_frame *frame) {
    /* A function that aligns its stack has a frame of unknown size, and so keeps ebp. */
    bool is_aligned = fl_str_find_char(frame->program, '@') != FL_NOT_FOUND;
    uint32_t search_start = is_aligned ? (uint32_t)step->callee->values[FL_I386_EBP] + X86_WORD
                                       : frame_end(step, frame);
    fl_postfix machine = {.step = step};
    fl_postfix_set(&machine, FL_STR(".raSearch"), search_start);
    fl_postfix_set(&machine, FL_STR(".raSearchStart"), search_start);
    fl_postfix_set(&machine, FL_STR(".cbParams"), frame->parameter_size);
    fl_postfix_set(&machine, FL_STR(".cbCalleeParams"), step->pushed_arguments);
    fl_postfix_set(&machine, FL_STR(".cbSavedRegs"), frame->saved_register_size);
    fl_postfix_set(&machine, FL_STR(".cbLocals"), frame->local_size);
    if (!fl_postfix_run(&machine, frame->program)) {
        return false;
    }
    for (size_t i = 0; i < machine.variable_count; i++) {
        const fl_postfix_term *variable = &machine.variables[i];
        unsigned number = fl_cpu_register(step->cpu, variable->name);
        if (number < FL_REGISTER_LIMIT) {
            set_register(step, number, variable->value, variable->is_known);
        }
    }
    return fl_registers_has(&step->caller, FL_I386_EIP) &&
           fl_registers_has(&step->caller, FL_I386_ESP);
}

static bool restore(fl_walk_step *step, unsigned number, uint32_t address) {
    uint64_t value = 0;
    bool ok = fl_step_word(step, address, &value);
    set_register(step, number, value, ok);
    return ok;
}

static bool step_by_fpo(fl_walk_step *step, const fl_win_frame *frame) {
    uint32_t end = frame_end(step, frame);
    bool ok = restore(step, FL_I386_EIP, end);
    /* A thread that stopped just after a system call still has that call's return address. */
    if (ok && !step->callee->is_after_call &&
        step->caller.values[FL_I386_EIP] == step->callee->values[FL_I386_EIP]) {
        ok = restore(step, FL_I386_EIP, end + X86_WORD);
        fl_registers_set(&step->caller, FL_I386_ESP, end + 2 * X86_WORD);
    } else {
        fl_registers_set(&step->caller, FL_I386_ESP, end + X86_WORD);
    }
    return ok && (!frame->allocates_base_pointer ||
                  restore(step, FL_I386_EBP, end - frame->local_size - 2 * X86_WORD));
}

static unsigned rule_number(const fl_cpu *cpu, fl_str name) {
    if (fl_str_is(name, ".cfa")) {
        return RULE_CFA;
    }
    return fl_str_is(name, ".ra") ? RULE_RETURN_ADDRESS : fl_cpu_register(cpu, name);
}

/* A row is a run of `name: expression`. */
static void read_row(const fl_cpu *cpu, fl_str row, fl_str rules[RULE_COUNT]) {
    fl_str *rule = NULL;
    for (fl_str word = fl_str_next_word(&row); word.len; word = fl_str_next_word(&row)) {
        if (fl_str_ends(word, ":")) {
            rule = &rules[rule_number(cpu, fl_str_drop_last(word, 1))];
            *rule = fl_str_take(row, 0);
        } else if (rule) {
            *rule = fl_str_between(rule->ptr, word.ptr + word.len);
        }
    }
}

static bool step_by_cfi(fl_walk_step *step, fl_str rows) {
    fl_str rules[RULE_COUNT] = {0};
    read_row(step->cpu, fl_str_next_part(&rows, '\n'), rules);
    while (rows.len) {
        fl_str row = fl_str_next_part(&rows, '\n');
        uint64_t address = 0;
        if (fl_str_eat_hex_digits(&row, &address) && address <= step->offset) {
            read_row(step->cpu, row, rules);
        }
    }
    fl_postfix machine = {.step = step};
    uint64_t cfa = 0;
    uint64_t return_address = 0;
    if (!fl_postfix_evaluate(&machine, rules[RULE_CFA], &cfa) ||
        !fl_postfix_set(&machine, FL_STR(".cfa"), cfa) ||
        !fl_postfix_evaluate(&machine, rules[RULE_RETURN_ADDRESS], &return_address)) {
        return false;
    }
    fl_registers_set(&step->caller, step->cpu->sp, cfa);
    fl_registers_set(&step->caller, step->cpu->pc, return_address);
    for (unsigned number = 0; number < FL_REGISTER_LIMIT; number++) {
        if (rules[number].len) {
            uint64_t value = 0;
            bool is_known = fl_postfix_evaluate(&machine, rules[number], &value);
            set_register(step, number, value, is_known);
        }
    }
    return true;
}

bool fl_stack_records_cover(fl_bytes table, uint64_t offset) {
    return fl_stack_records_find_frame(table, offset, &(fl_win_frame){0}) ||
           fl_stack_records_find_cfi(table, offset, &(fl_str){0});
}

bool fl_stack_records_step(fl_bytes table, fl_walk_step *step) {
    fl_win_frame frame;
    if (step->cpu->arch == FL_ARCH_X86 &&
        fl_stack_records_find_frame(table, step->offset, &frame)) {
        fl_walk_step attempt = *step;
        step->parameter_size = frame.parameter_size;
        if (frame.program.len ? step_by_program(&attempt, &frame) : step_by_fpo(&attempt, &frame)) {
            step->caller = attempt.caller;
            return true;
        }
    }
    fl_str rows;
    return fl_stack_records_find_cfi(table, step->offset, &rows) && step_by_cfi(step, rows);
}
