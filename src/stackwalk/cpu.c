#include "stackwalk/step.h"

#define BITS(first, last) ((UINT64_C(2) << (last)) - (UINT64_C(1) << (first)))

static const fl_cpu cpus[] = {
    {FL_ARCH_X86, 4, FL_I386_EIP, FL_I386_ESP, FL_I386_EBP, 1,
     BITS(FL_I386_EBX, FL_I386_EBX) | BITS(FL_I386_EBP, FL_I386_EDI)},
    {FL_ARCH_X86_64, 8, FL_X86_RIP, FL_X86_RSP, FL_X86_RBP, 1,
     BITS(FL_X86_RBX, FL_X86_RBX) | BITS(FL_X86_RBP, FL_X86_RBP) | BITS(FL_X86_R12, 15)},
    {FL_ARCH_ARM, 4, FL_ARM32_PC, FL_ARM32_SP, FL_ARM32_R11, 2, BITS(4, FL_ARM32_R11)},
    {FL_ARCH_ARM64, 8, FL_ARM_PC, FL_ARM_SP, FL_ARM_FP, 4, BITS(FL_ARM_X19, FL_ARM_FP)}};

const fl_cpu *fl_cpu_of(fl_arch arch) {
    for (size_t i = 0; i < FL_COUNT(cpus); i++) {
        if (cpus[i].arch == fl_arch_traits_of(arch)->family) {
            return &cpus[i];
        }
    }
    return NULL;
}

static unsigned position_among(const char *const *names, unsigned count, fl_str name) {
    for (unsigned i = 0; i < count; i++) {
        if (fl_str_is(name, names[i])) {
            return i;
        }
    }
    return FL_REGISTER_LIMIT;
}

static unsigned numbered(fl_str name, const char *letter, unsigned first, unsigned last) {
    if (!fl_str_eat(&name, letter) || name.len < 1 || name.len > 2) {
        return FL_REGISTER_LIMIT;
    }
    unsigned number = 0;
    for (size_t i = 0; i < name.len; i++) {
        unsigned digit = (unsigned)(name.ptr[i] - '0');
        number = digit < 10 ? number * 10 + digit : FL_REGISTER_LIMIT;
    }
    return number >= first && number <= last ? number : FL_REGISTER_LIMIT;
}

static unsigned arm_register(const fl_cpu *cpu, fl_str name) {
    static const char *const roles[] = {"fp", "lr", "sp", "pc"};
    bool is_wide = cpu->arch == FL_ARCH_ARM64;
    const unsigned numbers[] = {cpu->fp, is_wide ? FL_ARM_LR : FL_ARM32_LR, cpu->sp, cpu->pc};
    unsigned role = position_among(roles, FL_COUNT(roles), name);
    if (role < FL_COUNT(roles)) {
        return numbers[role];
    }
    return is_wide ? numbered(name, "x", 0, FL_ARM_SP) : numbered(name, "r", 0, FL_ARM32_PC);
}

unsigned fl_cpu_register(const fl_cpu *cpu, fl_str name) {
    static const char *const narrow[] = {"eax", "ecx", "edx", "ebx", "esp",
                                         "ebp", "esi", "edi", "eip"};
    static const char *const wide[] = {"rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp"};
    fl_str_eat(&name, "$");
    if (cpu->arch == FL_ARCH_X86) {
        return position_among(narrow, FL_COUNT(narrow), name);
    }
    if (cpu->arch != FL_ARCH_X86_64) {
        return arm_register(cpu, name);
    }
    unsigned number =
        fl_min(position_among(wide, FL_COUNT(wide), name), numbered(name, "r", 8, 15));
    return fl_str_is(name, "rip") ? FL_X86_RIP : number;
}
