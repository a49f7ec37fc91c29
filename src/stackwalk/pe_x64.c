#include "stackwalk/pe_x64.h"

#include "index/pe_unwind.h"

enum { FUNCTION_SIZE = 12, MAX_CHAIN = 32, IS_CHAINED = 0x20, REX_B = 0x41, WORD = 8 };
enum {
    PUSH,
    ALLOCATE_LARGE,
    ALLOCATE_SMALL,
    SET_FRAME,
    SAVE,
    SAVE_FAR,
    EPILOGUE,
    SPARE,
    SAVE_XMM,
    SAVE_XMM_FAR,
    MACHINE_FRAME
};

/* DWARF's number for each of the instruction set's. */
static const uint8_t numbers[16] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};

typedef struct {
    uint32_t start, end, record;
} function;

typedef struct {
    uint8_t done_at; /* from the function's start */
    uint8_t operation, detail;
    uint32_t size; /* of an allocation, or the offset of a save */
} code;

typedef struct {
    fl_walk_step *step;
    uint64_t sp;
    bool has_returned; /* through a machine frame */
} unwinding;

static function read_function(fl_cursor *cursor) {
    function f = {.start = fl_read_u32(cursor)};
    f.end = fl_read_u32(cursor);
    f.record = fl_read_u32(cursor);
    return f;
}

static bool find(const fl_pe_table *table, uint64_t offset, function *found) {
    fl_cursor entry = fl_pe_entry_up_to(table->functions, FUNCTION_SIZE, offset);
    *found = read_function(&entry);
    return offset < found->end;
}

bool fl_pe_x64_covers(const fl_pe_table *table, uint64_t offset) {
    return find(table, offset, &(function){0});
}

static code read_code(fl_cursor *codes) {
    code c = {.done_at = fl_read_u8(codes)};
    uint8_t both = fl_read_u8(codes);
    c.operation = both & 15;
    c.detail = both >> 4;
    if (c.operation == ALLOCATE_SMALL) {
        c.size = (c.detail + 1U) * WORD;
    } else if (c.operation == SAVE_FAR || c.operation == SAVE_XMM_FAR || c.operation == SPARE ||
               (c.operation == ALLOCATE_LARGE && c.detail)) {
        c.size = fl_read_u32(codes);
    } else if (c.operation == SAVE || c.operation == SAVE_XMM || c.operation == ALLOCATE_LARGE) {
        c.size = (uint32_t)fl_read_u16(codes) * WORD;
    }
    return c;
}

static bool restore(unwinding *u, unsigned number, uint64_t address) {
    uint64_t value = 0;
    bool ok = fl_step_word(u->step, address, &value);
    fl_registers_set(&u->step->caller, number, value);
    return ok;
}

static bool pop(unwinding *u, unsigned number) {
    u->sp += WORD;
    return restore(u, number, u->sp - WORD);
}

/* `base` is where the sp stood at the end of the prologue. */
static bool undo(unwinding *u, code c, uint64_t base) {
    switch (c.operation) {
    case PUSH:
        return pop(u, numbers[c.detail]);
    case ALLOCATE_LARGE:
    case ALLOCATE_SMALL:
        u->sp += c.size;
        return true;
    case SET_FRAME:
        u->sp = base;
        return true;
    case SAVE:
    case SAVE_FAR:
        return restore(u, numbers[c.detail], base + c.size);
    case MACHINE_FRAME:
        u->sp += c.detail ? WORD : 0; /* an error code */
        u->has_returned = true;
        u->step->caller.is_after_call = false;
        return pop(u, FL_X86_RIP) && fl_step_word(u->step, u->sp + 2ULL * WORD, &u->sp);
    default:
        return c.operation < MACHINE_FRAME;
    }
}

static bool is_frame_set(fl_cursor codes, uint64_t progress) {
    while (fl_cursor_left(&codes)) {
        code c = read_code(&codes);
        if (c.operation == SET_FRAME) {
            return c.done_at <= progress;
        }
    }
    return true; /* by the record that this one is chained to */
}

/* `frame` has the frame's register and, above it, that register's distance from the sp. */
static bool undo_all(unwinding *u, fl_cursor codes, uint8_t frame, uint64_t progress) {
    uint64_t base = u->sp;
    bool ok = !codes.failed;
    if (frame & 15 && is_frame_set(codes, progress)) {
        ok = ok && fl_registers_has(&u->step->caller, numbers[frame & 15]);
        base = u->step->caller.values[numbers[frame & 15]] - (frame & 0xf0);
    }
    while (ok && fl_cursor_left(&codes)) {
        code c = read_code(&codes);
        ok = !codes.failed && (c.done_at > progress || undo(u, c, base));
    }
    return ok;
}

static bool undo_prologues(unwinding *u, const fl_pe_table *table, function f) {
    uint64_t progress = u->step->offset - f.start;
    for (int depth = 0; depth < MAX_CHAIN; depth++, progress = UINT64_MAX) {
        fl_cursor cursor = fl_pe_record_at(table, f.record);
        if (f.record & 1) { /* it shares another function's entry */
            cursor =
                fl_cursor_at(table->functions, f.record - 1ULL - table->functions_offset, false);
        } else {
            uint8_t flags = fl_read_u8(&cursor);
            fl_skip(&cursor, 1); /* the prologue's size */
            size_t slots = fl_read_u8(&cursor);
            uint8_t frame = fl_read_u8(&cursor);
            bool ok = undo_all(u, fl_read_cursor(&cursor, slots * 2), frame, progress);
            if (!ok || !(flags & IS_CHAINED)) {
                return ok;
            }
            fl_skip(&cursor, slots % 2 * 2);
        }
        f = read_function(&cursor);
    }
    return false;
}

static bool read_pop(fl_cursor *pops, unsigned *number) {
    uint8_t opcode = fl_read_u8(pops);
    unsigned high = opcode == REX_B ? 8 : 0;
    opcode = high ? fl_read_u8(pops) : opcode;
    *number = numbers[high + (opcode & 7)];
    return fl_x64_is_pop(opcode);
}

/* Whether only pops lie between this offset and an exit. */
static bool find_epilogue(const fl_pe_table *table, uint64_t offset, fl_cursor *pops) {
    for (size_t distance = 0; distance <= FL_PE_EXIT_CODE_SIZE; distance++) {
        fl_cursor entry = fl_pe_entry_up_to(table->exits, FL_PE_EXIT_SIZE, offset + distance);
        if (fl_read_u32(&entry) == offset + distance) {
            fl_skip(&entry, FL_PE_EXIT_CODE_SIZE - distance);
            *pops = fl_read_cursor(&entry, distance);
            bool are_pops = !entry.failed;
            for (fl_cursor rest = *pops; are_pops && fl_cursor_left(&rest);) {
                are_pops = read_pop(&rest, &(unsigned){0});
            }
            return are_pops;
        }
    }
    return false;
}

static bool finish_epilogue(unwinding *u, fl_cursor pops) {
    bool ok = true;
    for (unsigned number = 0; ok && read_pop(&pops, &number);) {
        ok = pop(u, number);
    }
    return ok;
}

bool fl_pe_x64_step(const fl_pe_table *table, fl_walk_step *step) {
    unwinding u = {.step = step, .sp = step->callee->values[FL_X86_RSP]};
    /* Windows preserves rsi and rdi as well. */
    step->caller.known |= step->callee->known & (1U << numbers[6] | 1U << numbers[7]);
    bool is_stopped = !step->callee->is_after_call;
    function f;
    fl_cursor pops;
    /* A function with no entry calls nothing, and leaves the sp alone. */
    bool ok = is_stopped;
    if (find(table, step->offset, &f)) {
        ok = is_stopped && find_epilogue(table, step->offset, &pops) ? finish_epilogue(&u, pops)
                                                                     : undo_prologues(&u, table, f);
    }
    ok = ok && (u.has_returned || pop(&u, FL_X86_RIP));
    fl_registers_set(&step->caller, FL_X86_RSP, u.sp);
    return ok;
}
