#include "report/read/minidump/context.h"

#include "base/cursor.h"

typedef struct {
    size_t flags_offset;
    uint32_t flags; /* any of which marks the processor */
    size_t first_register;
    const char *names; /* of the words from there on; "-" is one that is left out */
} layout;

/* On ARM, Breakpad's flag differs from that of Windows, but the registers lie alike. */
static layout layout_of(fl_arch arch) {
    switch (arch) {
    case FL_ARCH_X86:
        return (layout){0, 0x10000, 156, "edi esi ebx edx ecx eax ebp eip - eflags esp"};
    case FL_ARCH_X86_64:
        return (layout){48, 0x100000, 120,
                        "rax rcx rdx rbx rsp rbp rsi rdi r8 r9 r10 r11 r12 r13 r14 r15 rip"};
    case FL_ARCH_ARM:
        return (layout){0, 0x40200000, 4, "r0 r1 r2 r3 r4 r5 r6 r7 r8 r9 r10 fp r12 sp lr pc"};
    default:
        return (layout){0, 0x80400000, 8,
                        "x0 x1 x2 x3 x4 x5 x6 x7 x8 x9 x10 x11 x12 x13 x14 x15 x16 x17 x18 x19 "
                        "x20 x21 x22 x23 x24 x25 x26 x27 x28 fp lr sp pc"};
    }
}

bool fl_read_context(fl_report *report, fl_bytes context, uint64_t *stack_pointer) {
    layout shape = layout_of(report->arch);
    fl_cursor flags = fl_cursor_at(context, shape.flags_offset, false);
    if (!(fl_read_u32(&flags) & shape.flags)) {
        return false;
    }
    fl_stack *stack = fl_vec_last(&report->stacks);
    fl_cursor words = fl_cursor_at(context, shape.first_register, false);
    for (fl_str names = fl_str_of(shape.names); names.len;) {
        fl_str name = fl_str_next_part(&names, ' ');
        uint64_t value = fl_read_sized(&words, fl_arch_traits_of(report->arch)->pointer_size);
        *stack_pointer = fl_str_ends(name, "sp") ? value : *stack_pointer;
        if (!fl_str_is(name, "-")) {
            fl_report_add_register(report, stack, name, value);
        }
    }
    stack->register_count = words.failed ? 0 : stack->register_count;
    return !words.failed;
}
