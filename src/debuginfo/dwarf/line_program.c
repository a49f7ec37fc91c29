#include "debuginfo/dwarf/line_program.h"

typedef struct {
    uint16_t address_step;
    int16_t line_step;
} special_opcode;

typedef struct {
    fl_line_machine *machine;
    fl_line_header *header;
    const fl_focus *focus;
    fl_line_row *rows;
    size_t count, sequence_start;
    uint64_t address;
    uint32_t file, line;
} state;

/* A sequence's value packs where its rows lie, inverted so that the first sequence is highest. */
static uint64_t sequence_value(size_t first_row, size_t row_count) {
    return ~((uint64_t)first_row << 32 | row_count);
}

FL_INLINE void end_sequence(state *s, uint64_t end) {
    while (s->count > s->sequence_start && s->rows[s->count - 1].address >= end) {
        s->count--;
    }
    if (s->count > s->sequence_start &&
        fl_dwarf_is_code(s->header->unit->dwarf, s->rows[s->sequence_start].address) &&
        fl_focus_touches(s->focus, (fl_range){s->rows[s->sequence_start].address, end, 0})) {
        fl_range sequence = {s->rows[s->sequence_start].address, end,
                             sequence_value(s->sequence_start, s->count - s->sequence_start)};
        s->header->out_of_memory |= !fl_vec_push(&s->machine->sequences, sequence);
        s->rows[s->count++] = (fl_line_row){.address = end};
        s->sequence_start = s->count;
    }
    s->count = s->sequence_start;
}

FL_INLINE void add_row(state *s) {
    fl_line_row row = {s->address, s->file, s->file ? s->line : 0};
    if (s->count > s->sequence_start) {
        const fl_line_row *last = &s->rows[s->count - 1];
        if (FL_UNLIKELY(row.address < last->address)) {
            end_sequence(s, last->address);
        } else if (row.address == last->address) {
            s->count--;
        } else {
            s->rows[s->count] = row;
            s->count += row.line != last->line || row.file != last->file;
            return;
        }
    }
    s->rows[s->count++] = row;
}

FL_INLINE void start_sequence(state *s) {
    s->address = 0;
    s->line = 1;
    s->file = fl_line_header_path(s->header, 1);
}

FL_INLINE void run_extended(state *s, fl_cursor *program) {
    fl_cursor operands = fl_read_cursor(program, fl_read_uleb(program));
    uint8_t opcode = fl_read_u8(&operands);
    if (opcode == DW_LNE_end_sequence) {
        end_sequence(s, s->address);
        start_sequence(s);
    } else if (opcode == DW_LNE_set_address) {
        s->address = fl_read_sized(&operands, fl_cursor_left(&operands));
    } else if (opcode == DW_LNE_define_file) {
        fl_line_header_add_file(s->header, &operands);
    }
}

FL_INLINE void run_standard(state *s, uint8_t opcode, fl_cursor *program,
                            const special_opcode *specials) {
    switch (opcode) {
    case DW_LNS_extended:
        run_extended(s, program);
        break;
    case DW_LNS_copy:
        add_row(s);
        break;
    case DW_LNS_advance_pc:
        s->address += fl_read_uleb(program) * s->header->instruction_size;
        break;
    case DW_LNS_advance_line:
        s->line += (uint32_t)fl_read_sleb(program);
        break;
    case DW_LNS_set_file:
        s->file = fl_line_header_path(s->header, fl_read_uleb(program));
        break;
    case DW_LNS_set_column:
        fl_read_uleb(program);
        break;
    case DW_LNS_const_add_pc:
        s->address += specials[UINT8_MAX].address_step;
        break;
    case DW_LNS_fixed_advance_pc:
        s->address += fl_read_u16(program);
        break;
    case DW_LNS_negate_stmt:
    case DW_LNS_set_basic_block:
    case DW_LNS_set_prologue_end:
        break;
    default: {
        fl_cursor counts = fl_cursor_at(s->header->operand_counts, opcode - 1U, false);
        for (unsigned left = fl_read_u8(&counts); left > 0; left--) {
            fl_read_uleb(program);
        }
    }
    }
}

static void tabulate_specials(const fl_line_header *header, special_opcode *specials) {
    unsigned address_step = 0;
    unsigned line_step = 0;
    for (unsigned opcode = header->opcode_base; opcode <= UINT8_MAX; opcode++) {
        specials[opcode] =
            (special_opcode){(uint16_t)address_step, (int16_t)(header->line_base + (int)line_step)};
        if (++line_step == header->line_range) {
            line_step = 0;
            address_step += header->instruction_size;
        }
    }
}

static bool sequences_ascend(const fl_ranges *sequences) {
    for (size_t i = 1; i < sequences->count; i++) {
        if (sequences->items[i].start < sequences->items[i - 1].end) {
            return false;
        }
    }
    return true;
}

static bool reorder(fl_line_machine *machine, fl_line_rows *rows) {
    fl_line_rows *out = &machine->reordered;
    out->count = 0;
    if (!fl_ranges_flatten(&machine->sequences, &machine->visible) ||
        !fl_vec_reserve(out, rows->count + 2 * machine->visible.count)) {
        return false;
    }
    for (size_t i = 0; i < machine->visible.count; i++) {
        const fl_range *part = &machine->visible.items[i];
        const fl_line_row *first = rows->items + (~part->value >> 32);
        size_t count = (uint32_t)~part->value;
        size_t from = fl_count_up_to(first, count, sizeof *first, part->start) - 1;
        size_t to = fl_count_up_to(first, count, sizeof *first, part->end - 1);
        memcpy(out->items + out->count, first + from, (to - from) * sizeof *first);
        out->items[out->count].address = part->start;
        out->count += to - from;
        out->items[out->count++] = (fl_line_row){.address = part->end};
    }
    fl_line_rows unordered = *rows;
    *rows = *out;
    *out = unordered;
    return true;
}

bool fl_line_program_run(fl_line_machine *machine, fl_line_header *header, const fl_focus *focus) {
    fl_line_rows *rows = &header->info->rows;
    fl_cursor program = header->program;
    machine->sequences.count = machine->reordered.count = rows->count = 0;
    if (!fl_cursor_left(&program)) {
        return true;
    }
    /* No opcode adds more than a row to the total, so the loop needs no check for room. */
    if (fl_cursor_left(&program) >= UINT32_MAX ||
        !fl_vec_reserve(rows, fl_cursor_left(&program) + 1)) {
        header->out_of_memory = true;
        return false;
    }
    special_opcode specials[UINT8_MAX + 1];
    tabulate_specials(header, specials);
    uint8_t opcode_base = header->opcode_base;
    state s = {.machine = machine, .header = header, .focus = focus, .rows = rows->items};
    start_sequence(&s);
    while (fl_cursor_left(&program)) {
        uint8_t opcode = fl_read_u8(&program);
        if (opcode >= opcode_base) {
            s.address += specials[opcode].address_step;
            s.line += (uint32_t)specials[opcode].line_step;
            add_row(&s);
        } else {
            run_standard(&s, opcode, &program, specials);
        }
    }
    rows->count = s.sequence_start;
    if (!sequences_ascend(&machine->sequences) && !reorder(machine, rows)) {
        header->out_of_memory = true;
    }
    return !program.failed && !header->out_of_memory;
}

const fl_line_row *fl_line_sequence_rows(const fl_line_machine *machine, const fl_unit_info *info,
                                         const fl_range *sequence, size_t *count) {
    const fl_line_rows *rows = machine->reordered.count ? &machine->reordered : &info->rows;
    *count = (uint32_t)~sequence->value;
    return rows->items + (~sequence->value >> 32);
}

void fl_line_machine_free(fl_line_machine *machine) {
    fl_vec_free(&machine->sequences);
    fl_vec_free(&machine->visible);
    fl_vec_free(&machine->reordered);
}
