#include "support.h"

#include "cfi/expression.h"
#include "cfi/step.h"

#include <stdlib.h>

enum { CODE = 0x10000, STACK = 0x70000, TABLES = 0x20000 };

#define BYTES(literal) fl_str_as_bytes(FL_STR(literal))

static uint64_t stack[16];

static bool read_stack(void *context, uint64_t address, void *out, size_t size) {
    (void)context;
    fl_bytes part;
    if (!fl_bytes_slice((fl_bytes){(uint8_t *)stack, sizeof stack}, address - STACK, size, &part)) {
        return false;
    }
    memcpy(out, part.ptr, size);
    return true;
}

static bool find_tables(void *context, uint64_t address, fl_cfi_tables *tables) {
    *tables = *(fl_cfi_tables *)context;
    return address - CODE < 0x1000;
}

static const fl_memory memory = {.read = read_stack};

static fl_registers stopped_at(fl_arch arch, uint64_t pc) {
    fl_registers registers = {.arch = arch};
    fl_registers_set(&registers, fl_pc_number(arch), pc);
    fl_registers_set(&registers, fl_sp_number(arch), STACK);
    fl_registers_set(&registers, fl_fp_number(arch), STACK + 32);
    return registers;
}

static fl_step step(fl_cfi_tables *tables, fl_registers *registers) {
    fl_unwinder unwinder = {.memory = memory, .find_tables = find_tables, .context = tables};
    return fl_unwind_step(&unwinder, registers);
}

static bool evaluate(fl_bytes code, uint64_t *result) {
    fl_registers registers = stopped_at(FL_ARCH_X86_64, CODE + 11);
    return fl_cfi_evaluate(code, &registers, &memory, NULL, result);
}

TEST(expressions_have_the_values_that_dwarf_defines) {
    stack[1] = 0x1234;
    const struct {
        fl_bytes code;
        int64_t value;
    } cases[] = {
        {BYTES("\x09\xfe"), -2},                   /* const1s */
        {BYTES("\x0a\xfe\xff"), 0xfffe},           /* const2u */
        {BYTES("\x37\x32\x1c"), 5},                /* minus */
        {BYTES("\x11\x79\x32\x1b"), -3},           /* div is signed */
        {BYTES("\x11\x78\x31\x26"), -4},           /* shra */
        {BYTES("\x11\x7f\x30\x2d"), 1},            /* lt is signed */
        {BYTES("\x31\x32\x33\x17"), 2},            /* rot */
        {BYTES("\x31\x32\x33\x17\x13\x13"), 3},    /* rot, to the bottom */
        {BYTES("\x31\x32\x16\x14\x1c"), -1},       /* swap, over */
        {BYTES("\x35\x31\x28\x01\x00\x36"), 5},    /* bra */
        {BYTES("\x77\x08\x06"), 0x1234},           /* breg7, deref */
        {BYTES("\x77\x00\x23\x08\x94\x01"), 0x34}, /* plus_uconst, deref_size */
        /* What linkers write for a procedure linkage table. */
        {BYTES("\x77\x08\x80\x00\x3f\x1a\x3b\x2a\x33\x24\x22"), STACK + 16},
    };
    for (size_t i = 0; i < FL_COUNT(cases); i++) {
        uint64_t result = 0;
        assert_true(evaluate(cases[i].code, &result));
        assert_int_equal(result, cases[i].value);
    }
}

TEST(bad_expressions_fail) {
    const fl_bytes cases[] = {
        BYTES(""),
        BYTES("\x31\x22"),         /* too few operands */
        BYTES("\x31\x30\x1b"),     /* division by zero */
        BYTES("\x2f\xfd\xff"),     /* an endless loop */
        BYTES("\x31\x2f\xfc\xff"), /* one that fills the stack */
        BYTES("\x31\x2f\x00\x80"), /* a jump out of the code */
        BYTES("\x30\x06"),         /* unreadable memory */
        BYTES("\x70\x00"),         /* an unknown register */
        BYTES("\x77\x00\x94\x09"), /* too wide a read */
    };
    for (size_t i = 0; i < FL_COUNT(cases); i++) {
        uint64_t result = 0;
        assert_false(evaluate(cases[i], &result));
    }
}

/* One x86_64 function at CODE, whose frame is 24 bytes from its fifth byte to its ninth. */
#define EH_FRAME                                                                                   \
    "\x12\0\0\0"                                                                                   \
    "\0\0\0\0"                                                                                     \
    "\x01zR\0\x01\x78\x10\x01\x03"                                                                 \
    "\x0c\x07\x08\x90\x01"                                                                         \
    "\x16\0\0\0"                                                                                   \
    "\x1a\0\0\0"                                                                                   \
    "\0\0\x01\0"                                                                                   \
    "\x20\0\0\0"                                                                                   \
    "\0"                                                                                           \
    "\x0a\x44\x0e\x18\x83\x02\x44\x0b\0"
#define EH_FRAME_HDR                                                                               \
    "\x01\x1b\x03\x3b"                                                                             \
    "\xfc\xff\xff\xff"                                                                             \
    "\x01\0\0\0"                                                                                   \
    "\0\0\xff\xff"                                                                                 \
    "\x16\0\0\0"
/* One compressed page, with a function that uses the frame pointer. */
#define UNWIND_INFO                                                                                \
    "\x01\0\0\0"                                                                                   \
    "\x1c\0\0\0"                                                                                   \
    "\x01\0\0\0"                                                                                   \
    "\0\0\0\0"                                                                                     \
    "\0\0\0\0"                                                                                     \
    "\x20\0\0\0"                                                                                   \
    "\x02\0\0\0"                                                                                   \
    "\0\0\0\x01"                                                                                   \
    "\0\0\0\0"                                                                                     \
    "\x38\0\0\0"                                                                                   \
    "\0\0\0\0"                                                                                     \
    "\x20\0\0\0"                                                                                   \
    "\0\0\0\0"                                                                                     \
    "\0\0\0\0"                                                                                     \
    "\x03\0\0\0"                                                                                   \
    "\x0c\0\x01\0"                                                                                 \
    "\x10\0\0\0"                                                                                   \
    "\0\0\0\0"

TEST(eh_frame_is_searched_with_or_without_its_header) {
    stack[0] = CODE + 0x100;
    stack[2] = CODE + 0x200;
    fl_cfi_tables tables = {.eh_frame = {.bytes = BYTES(EH_FRAME), .address = TABLES}};
    for (int pass = 0; pass < 2; pass++) {
        for (uint64_t offset = 0; offset < 12; offset++) {
            fl_registers registers = stopped_at(FL_ARCH_X86_64, CODE + offset);
            assert_int_equal(step(&tables, &registers), FL_STEP_TABLES);
            assert_int_equal(fl_registers_pc(&registers), stack[offset / 4 == 1 ? 2 : 0]);
        }
        tables.eh_frame_hdr = (fl_cfi_section){.bytes = BYTES(EH_FRAME_HDR), .address = TABLES};
    }
}

TEST(a_frame_record_that_points_at_itself_ends_the_walk) {
    stack[4] = STACK + 32;
    stack[5] = CODE;
    fl_registers registers = stopped_at(FL_ARCH_ARM64, CODE);
    assert_int_equal(step(&(fl_cfi_tables){0}, &registers), FL_STEP_FRAME_POINTER);
    assert_int_equal(step(&(fl_cfi_tables){0}, &registers), FL_STEP_NONE);
}

TEST(signatures_and_swifts_async_flag_are_removed) {
    stack[4] = UINT64_C(1) << 60 | (STACK + 64);
    stack[5] = UINT64_C(0x2a) << 48 | (CODE + 4);
    stack[9] = UINT64_C(0x17) << 48 | (CODE + 8);
    fl_unwinder unwinder = {.memory = {read_stack, NULL, UINT64_C(0x7f) << 48},
                            .find_tables = find_tables,
                            .context = &(fl_cfi_tables){0}};
    fl_registers registers = stopped_at(FL_ARCH_ARM64, CODE);
    for (uint64_t caller = CODE + 4; caller <= CODE + 8; caller += 4) {
        assert_int_equal(fl_unwind_step(&unwinder, &registers), FL_STEP_FRAME_POINTER);
        assert_int_equal(fl_registers_pc(&registers), caller);
    }
}

static fl_cfi_section damaged(fl_bytes bytes) {
    size_t size = random_below(8) ? bytes.len : 1 + random_below(bytes.len);
    uint8_t *copy = exact_copy(bytes.ptr, size);
    for (uint64_t left = random_below(4); left > 0; left--) {
        copy[random_below(size)] = (uint8_t)(random_bits() >> (random_below(2) ? 56 : 59));
    }
    return (fl_cfi_section){.bytes = {copy, size}, .address = TABLES};
}

TEST(damaged_tables_never_lead_down_the_stack) {
    size_t steps_by_tables = 0;
    for (int round = 0; round < 100000; round++) {
        for (size_t i = 0; i < FL_COUNT(stack); i++) {
            stack[i] = random_below(2) ? random_bits() : CODE + random_below(32);
        }
        fl_cfi_tables tables = {CODE, damaged(BYTES(EH_FRAME)), damaged(BYTES(EH_FRAME_HDR)),
                                damaged(BYTES(UNWIND_INFO))};
        /* Stopping in the stack has its random bytes read as code. */
        uint64_t pc = round % 8 < 2 ? STACK + random_below(64) : CODE + random_below(32);
        fl_registers registers = stopped_at(round % 2 ? FL_ARCH_ARM64 : FL_ARCH_X86_64, pc);
        steps_by_tables += step(&tables, &registers) == FL_STEP_TABLES;
        assert_true(!registers.is_after_call || fl_registers_sp(&registers) >= STACK);
        free((void *)tables.eh_frame.bytes.ptr);
        free((void *)tables.eh_frame_hdr.bytes.ptr);
        free((void *)tables.unwind_info.bytes.ptr);
    }
    assert_true(steps_by_tables > 10000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expressions_have_the_values_that_dwarf_defines),
        cmocka_unit_test(bad_expressions_fail),
        cmocka_unit_test(eh_frame_is_searched_with_or_without_its_header),
        cmocka_unit_test(a_frame_record_that_points_at_itself_ends_the_walk),
        cmocka_unit_test(signatures_and_swifts_async_flag_are_removed),
        cmocka_unit_test(damaged_tables_never_lead_down_the_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
