#include "stackwalk/arm_exidx.h"

#include "base/cursor.h"

enum { ENTRY_SIZE = 8, CANNOT_UNWIND = 1, FINISH = 0xb0, MAX_CODE_SIZE = 3 + 255 * 4 };
#define IS_COMPACT UINT32_C(0x80000000)

typedef struct {
    uint8_t bytes[MAX_CODE_SIZE];
    size_t size;
} unwind_code;

/* A signed 31-bit distance from the word's own place. */
static uint32_t target_of(uint32_t word, uint32_t place) {
    return place + ((word & ~IS_COMPACT) | (word << 1 & IS_COMPACT));
}

static void append(unwind_code *code, uint32_t word, unsigned count) {
    while (count--) {
        code->bytes[code->size++] = (uint8_t)(word >> count * 8);
    }
}

/* The personality routines of C and C++ put their code as the ABI's long form does. */
static bool read_code(fl_cursor words, unwind_code *code) {
    uint32_t word = fl_read_u32(&words);
    uint32_t further = 0;
    code->size = 0;
    if (!(word & IS_COMPACT)) {
        word = fl_read_u32(&words);
        further = word >> 24;
        append(code, word, 3);
    } else if (word >> 24 == 0x80) {
        append(code, word, 3);
    } else if (word >> 24 <= 0x82) {
        further = word >> 16 & 0xff;
        append(code, word, 2);
    } else {
        return false;
    }
    while (further--) {
        append(code, fl_read_u32(&words), 4);
    }
    return !words.failed;
}

static bool find_code(fl_bytes table, uint64_t offset, unwind_code *code) {
    fl_cursor cursor = fl_cursor_of(table);
    uint32_t index_start = fl_read_u32(&cursor);
    uint32_t extab_start = fl_read_u32(&cursor);
    fl_bytes index = fl_read_bytes(&cursor, fl_read_u32(&cursor));
    fl_bytes extab = fl_read_bytes(&cursor, fl_cursor_left(&cursor));
    uint32_t low = 0;
    for (uint32_t high = (uint32_t)(index.len / ENTRY_SIZE); low < high;) {
        uint32_t middle = (low + high) / 2;
        fl_cursor entry = fl_cursor_at(index, (uint64_t)middle * ENTRY_SIZE, false);
        uint32_t start = target_of(fl_read_u32(&entry), index_start + middle * ENTRY_SIZE) & ~1U;
        high = start > offset ? middle : high;
        low = start > offset ? low : middle + 1;
    }
    uint32_t at = low * ENTRY_SIZE - 4;
    fl_cursor words = fl_cursor_at(index, at, false);
    uint32_t word = fl_read_u32(&(fl_cursor){.at = words.at, .end = words.end});
    if (!low || word == CANNOT_UNWIND) {
        return false;
    }
    if (!(word & IS_COMPACT)) {
        words = fl_cursor_at(extab, target_of(word, index_start + at) - extab_start, false);
    }
    return read_code(words, code);
}

bool fl_arm_exidx_covers(fl_bytes table, uint64_t offset) {
    unwind_code code;
    return find_code(table, offset, &code);
}

typedef struct {
    const fl_walk_step *step;
    fl_cursor code;
    fl_registers registers;
} machine;

static bool move_sp(machine *m, uint64_t distance) {
    m->registers.values[FL_ARM32_SP] = (uint32_t)(m->registers.values[FL_ARM32_SP] + distance);
    return true;
}

static bool pop(machine *m, uint32_t mask) {
    uint64_t address = m->registers.values[FL_ARM32_SP];
    move_sp(m, (uint64_t)__builtin_popcount(mask) * 4);
    for (unsigned number = 0; number <= FL_ARM32_PC; number++) {
        uint64_t value = 0;
        if (mask >> number & 1) {
            if (!fl_step_word(m->step, address, &value)) {
                return false;
            }
            fl_registers_set(&m->registers, number, value);
            address += 4;
        }
    }
    return mask != 0;
}

/* Vector registers only take up room. */
static bool run_vector_pop(machine *m, uint8_t op) {
    enum { FSTMFDX_PADDING = 4 };
    if (op == 0xb3 || op == 0xc6 || op == 0xc8 || op == 0xc9) {
        uint64_t count = (fl_read_u8(&m->code) & 15) + 1;
        return move_sp(m, count * 8 + (op == 0xb3 ? FSTMFDX_PADDING : 0));
    }
    if (op == 0xc7) {
        return move_sp(m, (uint64_t)__builtin_popcount(fl_read_u8(&m->code)) * 4);
    }
    uint8_t group = op & 0xf8;
    return (group == 0xb8 || group == 0xc0 || group == 0xd0) &&
           move_sp(m, ((op & 7) + UINT64_C(1)) * 8 + (group == 0xb8 ? FSTMFDX_PADDING : 0));
}

static bool run(machine *m, uint8_t op) {
    unsigned low = op & 15;
    if (op < 0x80) {
        uint64_t distance = (op & 0x3f) * 4 + 4;
        return move_sp(m, op & 0x40 ? -distance : distance);
    }
    switch (op - low) {
    case 0x80:
        return pop(m, low << 12 | (unsigned)fl_read_u8(&m->code) << 4);
    case 0x90:
        m->registers.values[FL_ARM32_SP] = m->registers.values[low];
        return fl_registers_has(&m->registers, low);
    case 0xa0: /* r4 and those after it, and perhaps lr */
        return pop(m, ((2U << (op & 7)) - 1) << 4 | (op & 8 ? 1U << FL_ARM32_LR : 0));
    default:
        if (op == 0xb1) {
            return pop(m, fl_read_u8(&m->code) & 15);
        }
        return op == 0xb2 ? move_sp(m, 0x204 + fl_read_uleb(&m->code) * 4) : run_vector_pop(m, op);
    }
}

bool fl_arm_exidx_step(fl_bytes table, fl_walk_step *step) {
    unwind_code code;
    if (step->cpu->arch != FL_ARCH_ARM || !find_code(table, step->offset, &code)) {
        return false;
    }
    machine m = {step, fl_cursor_of((fl_bytes){code.bytes, code.size}), *step->callee};
    m.registers.known &= ~(UINT64_C(1) << FL_ARM32_PC);
    while (fl_cursor_left(&m.code) && *m.code.at != FINISH) {
        if (!run(&m, fl_read_u8(&m.code))) {
            return false;
        }
    }
    /* Only a signal's frame restores the pc itself, and with it every register. */
    m.registers.is_after_call = !fl_registers_has(&m.registers, FL_ARM32_PC);
    if (m.code.failed ||
        (m.registers.is_after_call && !fl_registers_has(&m.registers, FL_ARM32_LR))) {
        return false;
    }
    if (m.registers.is_after_call) {
        m.registers.known &= step->cpu->preserved | UINT64_C(1) << FL_ARM32_SP;
        fl_registers_set(&m.registers, FL_ARM32_PC, m.registers.values[FL_ARM32_LR]);
    }
    step->caller = m.registers;
    return true;
}
