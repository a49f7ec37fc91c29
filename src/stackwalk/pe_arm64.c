#include "stackwalk/pe_arm64.h"

enum { FUNCTION_SIZE = 8, INSTRUCTION = 4, WORD = 8, ALIGNMENT = 16, NONE = FL_REGISTER_LIMIT };
enum { FORM_RECORD, FORM_PACKED, FORM_FRAGMENT };
enum { CHAIN_NONE, CHAIN_LR, CHAIN_SIGNED };
enum { MAX_PACKED_ACTIONS = 24, MAX_PUSH = 512, MAX_SUBTRACTION = 4080, HOME_SIZE = 64 };
enum { END = 0xe4, END_CHAINED = 0xe5, SAVE_NEXT = 0xe6 };

/* What undoes one instruction of a prologue, or does one of an epilogue. */
typedef struct {
    unsigned first, second; /* the registers that are loaded, or NONE */
    uint32_t offset;        /* of the first from the sp, or of the sp below the fp */
    uint32_t release;       /* is then added to the sp */
    bool uses_fp;
} action;

typedef struct {
    uint32_t start, data, length;
} function;

static uint32_t bits(uint32_t word, unsigned from, unsigned count) {
    return word >> from & ((1U << count) - 1);
}

static bool find(const fl_pe_table *table, uint64_t offset, function *f) {
    fl_cursor entry = fl_pe_entry_up_to(table->functions, FUNCTION_SIZE, offset);
    f->start = fl_read_u32(&entry);
    f->data = fl_read_u32(&entry);
    fl_cursor record = fl_pe_record_at(table, f->data);
    f->length = bits(f->data, 0, 2) ? bits(f->data, 2, 11) : bits(fl_read_u32(&record), 0, 18);
    return !entry.failed && (offset - f->start) / INSTRUCTION < f->length;
}

bool fl_pe_arm64_covers(const fl_pe_table *table, uint64_t offset) {
    return find(table, offset, &(function){0});
}

static bool load(fl_walk_step *step, unsigned number, uint64_t address) {
    uint64_t value = 0;
    if (number > FL_ARM_LR) {
        return true;
    }
    bool ok = fl_step_word(step, address, &value);
    fl_registers_set(&step->caller, number, value);
    return ok;
}

static bool perform(fl_walk_step *step, action a) {
    uint64_t *sp = &step->caller.values[FL_ARM_SP];
    if (a.uses_fp) {
        *sp = step->caller.values[FL_ARM_FP] - a.offset;
        return fl_registers_has(&step->caller, FL_ARM_FP);
    }
    uint64_t at = *sp + a.offset;
    *sp += a.release;
    return load(step, a.first, at) && load(step, a.second, at + WORD);
}

static action releasing(uint32_t size) {
    return (action){NONE, NONE, .release = size};
}

static action loading(unsigned first, unsigned second, uint32_t words, bool was_pushed) {
    return (action){first, second, .offset = was_pushed ? 0 : words * WORD,
                    .release = was_pushed ? (words + 1) * WORD : 0};
}

/* The codes of two bytes, from 0xc000 to 0xdfff. */
static action decode_wide(uint32_t code) {
    unsigned reg = FL_ARM_X19 + bits(code, 6, 4);
    uint32_t words = bits(code, 0, 6);
    switch (code >> 9 & 15) {
    case 4:
    case 5:
    case 6:
    case 7:
        return loading(reg, reg + 1, words, code >= 0xcc00);
    case 8:
    case 9:
        return loading(reg, NONE, words, false);
    case 10:
        return loading(FL_ARM_X19 + bits(code, 5, 4), NONE, bits(code, 0, 5), true);
    case 11:
        return loading(FL_ARM_X19 + 2 * bits(code, 6, 3), FL_ARM_LR, words, false);
    case 12: /* this and the next three are for floating-point registers */
    case 14:
        return releasing(0);
    case 13:
        return loading(NONE, NONE, words, true);
    case 15:
        return loading(NONE, NONE, bits(code, 0, 5), true);
    default:
        return releasing(bits(code, 0, 11) * ALIGNMENT);
    }
}

static action decode_any_register(uint32_t code) {
    unsigned first = bits(code, 6, 2) ? NONE : bits(code, 8, 5);
    bool is_pair = bits(code, 14, 1);
    bool was_pushed = bits(code, 13, 1);
    uint32_t words = bits(code, 0, 6) * (is_pair || was_pushed ? 2 : 1) + was_pushed;
    return loading(first, is_pair ? first + 1 : NONE, words, was_pushed);
}

/* Fails the cursor at a code that it does not know, such as that of a kernel's frame. */
static action decode(fl_cursor *codes) {
    uint32_t code = fl_read_u8(codes);
    if (code < 0x20) {
        return releasing(code * ALIGNMENT);
    }
    if (code < 0x40) {
        return (action){FL_ARM_X19, FL_ARM_X19 + 1, .release = bits(code, 0, 5) * WORD};
    }
    if (code < 0xc0) {
        return loading(FL_ARM_FP, FL_ARM_LR, bits(code, 0, 6), code >= 0x80);
    }
    if (code < 0xdf) {
        return decode_wide(code << 8 | fl_read_u8(codes));
    }
    if (code == 0xe0) {
        return releasing((uint32_t)fl_read_sized(codes, 3) * ALIGNMENT);
    }
    if (code == 0xe1 || code == 0xe2) {
        return (action){.uses_fp = true, .offset = code == 0xe2 ? fl_read_u8(codes) * WORD : 0};
    }
    if (code == 0xe7) {
        return decode_any_register(fl_read_u16(codes));
    }
    if ((code < 0xe3 || code > SAVE_NEXT) && code != 0xec && code != 0xfc) {
        fl_cursor_fail(codes);
    }
    return releasing(0);
}

static uint8_t peek(fl_cursor codes) {
    return fl_cursor_left(&codes) ? fl_read_u8(&codes) : END;
}

/* Each code stands for one instruction. */
static uint32_t count_codes(fl_cursor codes) {
    uint32_t count = 0;
    for (; peek(codes) != END && peek(codes) != END_CHAINED; count++) {
        decode(&codes);
    }
    return count;
}

static bool run_codes(fl_walk_step *step, fl_cursor codes, uint32_t skipped) {
    bool ok = true;
    for (unsigned more_pairs = 0; ok && peek(codes) != END;) {
        bool is_next_pair = peek(codes) == SAVE_NEXT;
        action a = decode(&codes);
        if (skipped) {
            skipped--;
        } else if (is_next_pair) {
            more_pairs++;
        } else {
            for (; ok && more_pairs; more_pairs--) {
                unsigned first = a.first + 2 * more_pairs;
                ok = first >= FL_ARM_FP ||
                     perform(step,
                             loading(first, first + 1, a.offset / WORD + 2 * more_pairs, false));
            }
            ok = ok && perform(step, a);
        }
    }
    return ok && !codes.failed;
}

/* `at` counts instructions from the function's start. */
static bool undo_by_record(fl_walk_step *step, fl_cursor record, function f, uint32_t at) {
    uint32_t header = fl_read_u32(&record);
    bool is_extended = !(header >> 22);
    uint32_t extension = is_extended ? fl_read_u32(&record) : 0;
    uint32_t epilogues = is_extended ? bits(extension, 0, 16) : bits(header, 22, 5);
    uint32_t words = is_extended ? bits(extension, 16, 8) : header >> 27;
    /* A sole epilogue ends the function, and the count is then the place of its codes. */
    bool is_sole = bits(header, 21, 1);
    fl_cursor scopes = fl_read_cursor(&record, is_sole ? 0 : epilogues * sizeof(uint32_t));
    fl_bytes codes = fl_read_bytes(&record, words * sizeof(uint32_t));
    uint32_t prologue = count_codes(fl_cursor_at(codes, 0, true));
    uint32_t nearest = 0;
    while (fl_cursor_left(&scopes)) {
        uint32_t scope = fl_read_u32(&scopes);
        nearest = bits(scope, 0, 18) <= at ? scope : nearest;
    }
    fl_cursor epilogue = fl_cursor_at(codes, is_sole ? epilogues : nearest >> 22, true);
    uint32_t length = count_codes(epilogue);
    uint32_t start = is_sole ? f.length - length - 1 : bits(nearest, 0, 18);
    if (at >= prologue && (is_sole || nearest) && at - start <= length) {
        return run_codes(step, epilogue, at - start);
    }
    return !record.failed &&
           run_codes(step, fl_cursor_at(codes, 0, true), at < prologue ? prologue - at : 0);
}

/* The prologue that a packed entry implies, in the order in which it runs. */
typedef struct {
    action actions[MAX_PACKED_ACTIONS];
    bool is_in_epilogue[MAX_PACKED_ACTIONS];
    uint32_t count, epilogue_count;
    uint32_t unpushed; /* the size of the save area, until a store has made room for it */
} prologue;

static void add(prologue *p, action a, bool is_in_epilogue) {
    p->is_in_epilogue[p->count] = is_in_epilogue;
    p->actions[p->count++] = a;
    p->epilogue_count += is_in_epilogue;
}

static void add_store(prologue *p, action a, bool is_reloaded) {
    a.release = p->unpushed;
    add(p, a, is_reloaded || p->unpushed);
    p->unpushed = 0;
}

static void add_locals(prologue *p, uint32_t size, bool has_frame) {
    bool is_pushed = has_frame && size <= MAX_PUSH;
    if (size > MAX_SUBTRACTION) {
        add(p, releasing(MAX_SUBTRACTION), true);
        size -= MAX_SUBTRACTION;
    }
    if (size && !is_pushed) {
        add(p, releasing(size), true);
    }
    if (has_frame) {
        add(p, (action){FL_ARM_FP, FL_ARM_LR, .release = is_pushed ? size : 0}, true);
        add(p, (action){.uses_fp = true}, false);
    }
}

static void unpack(prologue *p, uint32_t data) {
    uint32_t chain = bits(data, 21, 2);
    uint32_t named = bits(data, 16, 4);
    uint32_t integers = named + (chain == CHAIN_LR);
    uint32_t floats = bits(data, 13, 3) ? bits(data, 13, 3) + 1 : 0;
    uint32_t home_size = bits(data, 20, 1) * HOME_SIZE;
    uint32_t saved = p->unpushed = (integers + floats + 1) / 2 * ALIGNMENT + home_size;
    if (chain == CHAIN_SIGNED) {
        add(p, releasing(0), true);
    }
    for (uint32_t i = 0; i < integers; i += 2) {
        unsigned second = i + 1 < named ? FL_ARM_X19 + i + 1 : i + 1 < integers ? FL_ARM_LR : NONE;
        add_store(p, loading(i < named ? FL_ARM_X19 + i : FL_ARM_LR, second, i, false), true);
    }
    for (uint32_t i = 0; i < floats; i += 2) {
        add_store(p, releasing(0), true);
    }
    for (uint32_t i = 0; i < home_size; i += ALIGNMENT) {
        add_store(p, releasing(0), false);
    }
    add_locals(p, bits(data, 23, 9) * ALIGNMENT - saved, chain >= CHAIN_SIGNED);
}

static bool undo_packed(fl_walk_step *step, function f, uint32_t at) {
    prologue p = {0};
    unpack(&p, f.data);
    bool is_whole = bits(f.data, 0, 2) == FORM_PACKED;
    uint32_t done = at - (f.length - p.epilogue_count - 1);
    bool is_leaving = is_whole && at >= p.count && done <= p.epilogue_count;
    bool ok = true;
    for (size_t i = is_whole ? fl_min(at, p.count) : p.count; ok && i--;) {
        if (is_leaving && (done || !p.is_in_epilogue[i])) {
            done -= p.is_in_epilogue[i];
        } else {
            ok = perform(step, p.actions[i]);
        }
    }
    return ok;
}

bool fl_pe_arm64_step(const fl_pe_table *table, fl_walk_step *step) {
    fl_registers *caller = &step->caller;
    bool is_stopped = !step->callee->is_after_call;
    caller->known &= ~(UINT64_C(1) << FL_ARM_LR);
    caller->known |= step->callee->known & ((uint64_t)is_stopped << FL_ARM_LR | 1ULL << FL_ARM_SP);
    function f;
    /* A function with no entry calls nothing, and leaves the sp and lr alone. */
    bool ok = true;
    if (find(table, step->offset, &f)) {
        uint32_t at = (uint32_t)(step->offset - f.start) / INSTRUCTION;
        ok = bits(f.data, 0, 2) == FORM_RECORD
                 ? undo_by_record(step, fl_pe_record_at(table, f.data), f, at)
                 : undo_packed(step, f, at);
    }
    fl_registers_set(caller, FL_ARM_PC, caller->values[FL_ARM_LR]);
    return ok && fl_registers_has(caller, FL_ARM_LR);
}
