#include "report/read/minidump/reason.h"

#include <inttypes.h>

enum {
    BAD_ACCESS = 1,
    BAD_INSTRUCTION = 2,
    ARITHMETIC = 3,
    SOFTWARE = 5,
    BREAKPOINT = 6,
    RESOURCE = 11,
    GUARD = 12,
    SIMULATED = 0x43507378
};

#define CAUSE(exception, code) ((uint64_t)(code) << 8 | (exception))

static const fl_code_name exceptions[] = {
    {1, "EXC_BAD_ACCESS"}, {2, "EXC_BAD_INSTRUCTION"}, {3, "EXC_ARITHMETIC"},
    {4, "EXC_EMULATION"},  {5, "EXC_SOFTWARE"},        {6, "EXC_BREAKPOINT"},
    {7, "EXC_SYSCALL"},    {8, "EXC_MACH_SYSCALL"},    {9, "EXC_RPC_ALERT"},
    {10, "EXC_CRASH"},     {11, "EXC_RESOURCE"},       {12, "EXC_GUARD"}};

static const fl_code_name common_causes[] = {{CAUSE(BAD_ACCESS, 1), "KERN_INVALID_ADDRESS"},
                                             {CAUSE(BAD_ACCESS, 2), "KERN_PROTECTION_FAILURE"},
                                             {CAUSE(BAD_ACCESS, 5), "KERN_FAILURE"},
                                             {CAUSE(BAD_ACCESS, 8), "KERN_NO_ACCESS"},
                                             {CAUSE(BAD_ACCESS, 9), "KERN_MEMORY_FAILURE"},
                                             {CAUSE(BAD_ACCESS, 10), "KERN_MEMORY_ERROR"},
                                             {CAUSE(BAD_ACCESS, 50), "KERN_CODESIGN_ERROR"}};

static const fl_code_name software_causes[] = {{0x10002, "SIGABRT"},
                                               {0xdeadc0de, "UNCAUGHT_NS_EXCEPTION"}};

static const fl_code_name arm_causes[] = {{CAUSE(BAD_ACCESS, 0x101), "EXC_ARM_DA_ALIGN"},
                                          {CAUSE(BAD_ACCESS, 0x102), "EXC_ARM_DA_DEBUG"},
                                          {CAUSE(BAD_INSTRUCTION, 1), "EXC_ARM_UNDEFINED"},
                                          {CAUSE(ARITHMETIC, 1), "EXC_ARM_FP_IO"},
                                          {CAUSE(ARITHMETIC, 2), "EXC_ARM_FP_DZ"},
                                          {CAUSE(ARITHMETIC, 3), "EXC_ARM_FP_OF"},
                                          {CAUSE(ARITHMETIC, 4), "EXC_ARM_FP_UF"},
                                          {CAUSE(ARITHMETIC, 5), "EXC_ARM_FP_IX"},
                                          {CAUSE(ARITHMETIC, 6), "EXC_ARM_FP_ID"},
                                          {CAUSE(BREAKPOINT, 1), "EXC_ARM_BREAKPOINT"},
                                          {CAUSE(BREAKPOINT, 0x101), "EXC_ARM_DA_ALIGN"},
                                          {CAUSE(BREAKPOINT, 0x102), "EXC_ARM_DA_DEBUG"}};

static const fl_code_name x86_causes[] = {{CAUSE(BAD_ACCESS, 13), "EXC_I386_GPFLT"},
                                          {CAUSE(BAD_INSTRUCTION, 1), "EXC_I386_INVOP"},
                                          {CAUSE(BAD_INSTRUCTION, 10), "EXC_I386_INVTSSFLT"},
                                          {CAUSE(BAD_INSTRUCTION, 11), "EXC_I386_SEGNPFLT"},
                                          {CAUSE(BAD_INSTRUCTION, 12), "EXC_I386_STKFLT"},
                                          {CAUSE(BAD_INSTRUCTION, 13), "EXC_I386_GPFLT"},
                                          {CAUSE(BAD_INSTRUCTION, 17), "EXC_I386_ALIGNFLT"},
                                          {CAUSE(ARITHMETIC, 1), "EXC_I386_DIV"},
                                          {CAUSE(ARITHMETIC, 2), "EXC_I386_INTO"},
                                          {CAUSE(ARITHMETIC, 3), "EXC_I386_NOEXT"},
                                          {CAUSE(ARITHMETIC, 4), "EXC_I386_EXTOVR"},
                                          {CAUSE(ARITHMETIC, 5), "EXC_I386_EXTERR"},
                                          {CAUSE(ARITHMETIC, 6), "EXC_I386_EMERR"},
                                          {CAUSE(ARITHMETIC, 7), "EXC_I386_BOUND"},
                                          {CAUSE(ARITHMETIC, 8), "EXC_I386_SSEEXTERR"},
                                          {CAUSE(BREAKPOINT, 1), "EXC_I386_SGL"},
                                          {CAUSE(BREAKPOINT, 2), "EXC_I386_BPT"}};

static const fl_code_name limits[] = {
    {CAUSE(RESOURCE, 1), "RESOURCE_TYPE_CPU"},     {CAUSE(RESOURCE, 2), "RESOURCE_TYPE_WAKEUPS"},
    {CAUSE(RESOURCE, 3), "RESOURCE_TYPE_MEMORY"},  {CAUSE(RESOURCE, 4), "RESOURCE_TYPE_IO"},
    {CAUSE(RESOURCE, 5), "RESOURCE_TYPE_THREADS"}, {CAUSE(GUARD, 0), "GUARD_TYPE_NONE"},
    {CAUSE(GUARD, 1), "GUARD_TYPE_MACH_PORT"},     {CAUSE(GUARD, 2), "GUARD_TYPE_FD"},
    {CAUSE(GUARD, 3), "GUARD_TYPE_USER"},          {CAUSE(GUARD, 4), "GUARD_TYPE_VN"},
    {CAUSE(GUARD, 5), "GUARD_TYPE_VIRT_MEMORY"}};

/* The flags of these two are the upper half of a code, whose top three bits are its type. */
static fl_str broken_limit(fl_report *report, const fl_exception_record *record) {
    fl_str type = FL_CODE_NAME(limits, CAUSE(record->code, record->flags >> 29));
    return type.len
               ? fl_report_printf(report, "%.*s / 0x%016" PRIx64 " / 0x%016" PRIx64,
                                  FL_STR_ARG(type), record->parameters[1], record->parameters[2])
               : type;
}

static fl_str cause_of(fl_report *report, const fl_exception_record *record) {
    uint64_t cause = CAUSE(record->code, record->flags);
    if (record->code == SOFTWARE) {
        return FL_CODE_NAME(software_causes, record->flags);
    }
    if (record->code == RESOURCE || record->code == GUARD) {
        return broken_limit(report, record);
    }
    bool is_x86 = report->arch == FL_ARCH_X86 || report->arch == FL_ARCH_X86_64;
    return fl_str_or(FL_CODE_NAME(common_causes, cause),
                     is_x86 ? FL_CODE_NAME(x86_causes, cause) : FL_CODE_NAME(arm_causes, cause));
}

fl_reason fl_mach_reason(fl_report *report, const fl_exception_record *record) {
    if (record->code == SIMULATED) {
        return (fl_reason){.type = FL_STR("Simulated Exception")};
    }
    return (fl_reason){FL_CODE_NAME(exceptions, record->code),
                       fl_name_or_code(report, cause_of(report, record), record->flags)};
}
