#include "debuginfo/pdb/lines.h"

/* These tell a debugger how to step, and are no lines. */
enum { ALWAYS_STEP_INTO = 0xfeefee, NEVER_STEP_INTO = 0xf00f00 };
enum { LINE_MASK = 0xffffff, BLOCK_HEADER_SIZE = 12, LINE_SIZE = 8, HAS_EXTRA_FILES = 1 };

/* 0 when it is not known. */
static uint32_t file_at(fl_pdb_lines *lines, uint32_t checksum_offset) {
    uint64_t place = fl_map_get(&lines->files, checksum_offset);
    if (place) {
        return (uint32_t)place;
    }
    fl_cursor entry = fl_cursor_at(lines->checksums, checksum_offset, false);
    fl_str name = fl_bytes_string_at(lines->pdb->strings, fl_read_u32(&entry));
    if (entry.failed || !name.len) {
        return 0;
    }
    place = lines->info->strings.count;
    lines->is_out_of_memory |= !fl_vec_push(&lines->info->strings, name) ||
                               !fl_map_put(&lines->files, checksum_offset, place);
    return (uint32_t)place;
}

/* Sorts the lines from `first` on, and ends each where the next starts, if not before. */
static bool settle(fl_ranges *lines, size_t first) {
    if (lines->count > first &&
        !fl_sort_by_key(lines->items + first, lines->count - first, sizeof(fl_range))) {
        return false;
    }
    size_t kept = first;
    for (size_t i = first; i < lines->count; i++) {
        fl_range line = lines->items[i];
        line.end = i + 1 < lines->count ? fl_min(line.end, lines->items[i + 1].start) : line.end;
        lines->items[kept] = line;
        kept += line.start < line.end;
    }
    lines->count = kept;
    return true;
}

/* A block holds the lines that one file gives to a sequence. */
static bool read_block(fl_pdb_lines *lines, fl_cursor *blocks, fl_range sequence) {
    uint32_t file = file_at(lines, fl_read_u32(blocks));
    uint32_t count = fl_read_u32(blocks);
    fl_cursor block = fl_read_cursor(blocks, (uint64_t)fl_read_u32(blocks) - BLOCK_HEADER_SIZE);
    lines->info->is_damaged |= block.failed;
    bool ok = true;
    for (; ok && count && fl_cursor_left(&block) >= LINE_SIZE; count--) {
        uint64_t start = sequence.start + fl_read_u32(&block);
        uint32_t line = fl_read_u32(&block) & LINE_MASK;
        ok = line == ALWAYS_STEP_INTO || line == NEVER_STEP_INTO ||
             fl_vec_push(&lines->lines,
                         (fl_range){start, sequence.end, fl_pdb_position(file, line)});
    }
    return ok;
}

/* Of sequences that the linker folded together, the first counts, as does the first procedure. */
static bool read_sequences(fl_pdb_lines *lines) {
    bool ok = fl_vec_sort(&lines->sequences);
    uint64_t covered = 0;
    for (size_t i = 0; ok && i < lines->sequences.count; i++) {
        fl_range sequence = lines->sequences.items[i];
        if (sequence.start < covered) {
            continue;
        }
        covered = sequence.end;
        fl_cursor table = fl_cursor_at(lines->tables, sequence.value, false);
        fl_cursor blocks = fl_cv_read_subsection(&table).body;
        size_t first = lines->lines.count;
        fl_skip(&blocks, 12); /* what add_sequence read */
        while (ok && fl_cursor_left(&blocks)) {
            ok = read_block(lines, &blocks, sequence);
        }
        ok = ok && settle(&lines->lines, first);
    }
    return ok;
}

static bool add_sequence(fl_pdb_lines *lines, fl_cursor body, uint64_t offset) {
    uint64_t start = fl_pdb_read_address(&lines->pdb->addresses, &body);
    fl_skip(&body, 2); /* whether columns follow each block's lines */
    return start == FL_PDB_NOWHERE ||
           fl_vec_push(&lines->sequences, (fl_range){start, start + fl_read_u32(&body), offset});
}

static bool add_inlinees(fl_pdb_lines *lines, fl_cursor body) {
    bool has_extra_files = fl_read_u32(&body) == HAS_EXTRA_FILES;
    bool ok = true;
    while (ok && fl_cursor_left(&body)) {
        uint32_t id = fl_read_u32(&body);
        ok = fl_map_put(&lines->inlinees, id, (uint64_t)(body.at - lines->tables.ptr));
        fl_skip(&body, 8); /* its file and line */
        fl_skip(&body, has_extra_files ? (uint64_t)fl_read_u32(&body) * sizeof(uint32_t) : 0);
    }
    return ok;
}

bool fl_pdb_lines_read(fl_pdb_lines *lines, const fl_pdb_file *pdb, fl_bytes tables,
                       fl_unit_info *info) {
    fl_map_free(&lines->files);
    fl_map_free(&lines->inlinees);
    lines->lines.count = lines->sequences.count = 0;
    *lines = (fl_pdb_lines){.pdb = pdb,
                            .info = info,
                            .tables = tables,
                            .lines = lines->lines,
                            .sequences = lines->sequences};
    fl_cursor cursor = fl_cursor_of(tables);
    bool ok = true;
    while (ok && fl_cursor_left(&cursor)) {
        uint64_t offset = tables.len - fl_cursor_left(&cursor);
        fl_cv_record table = fl_cv_read_subsection(&cursor);
        if (table.kind == DEBUG_S_LINES) {
            ok = add_sequence(lines, table.body, offset);
        } else if (table.kind == DEBUG_S_INLINEELINES) {
            ok = add_inlinees(lines, table.body);
        } else if (table.kind == DEBUG_S_FILECHKSMS) {
            lines->checksums = fl_cv_rest(&table.body);
        } else if (table.kind == DEBUG_S_CROSSSCOPEIMPORTS) {
            lines->imports = fl_cv_rest(&table.body);
        }
    }
    info->is_damaged |= cursor.failed;
    return ok && read_sequences(lines) && !lines->is_out_of_memory;
}

void fl_pdb_lines_free(fl_pdb_lines *lines) {
    fl_vec_free(&lines->lines);
    fl_vec_free(&lines->sequences);
    fl_map_free(&lines->files);
    fl_map_free(&lines->inlinees);
}

/* An inline site's lines are a program of these, each with an operand. The rest concern columns. */
enum {
    OP_END = 0,
    OP_SET_OFFSET = 1,
    OP_SET_CHUNK = 2,
    OP_ADVANCE = 3,
    OP_LENGTH = 4,
    OP_FILE = 5,
    OP_LINE = 6,
    OP_ADVANCE_AND_LINE = 11,
    OP_LENGTH_AND_ADVANCE = 12
};

typedef struct {
    fl_pdb_lines *lines;
    const fl_ranges *chunks;
    fl_ranges *out;
    fl_range chunk;
    uint32_t offset, file, line;
    bool is_open; /* the last line has no end yet */
} site_program;

static uint32_t read_operand(fl_cursor *cursor) {
    uint32_t value = fl_read_u8(cursor);
    if (value < 0x80) {
        return value;
    }
    int more = value & 0x40 ? 3 : 1;
    for (value &= 0x3f; more; more--) {
        value = value << 8 | fl_read_u8(cursor);
    }
    return value;
}

static uint32_t as_signed(uint32_t operand) {
    return operand & 1 ? -(operand >> 1) : operand >> 1;
}

static void end_line(site_program *p, uint64_t end) {
    if (p->is_open) {
        fl_vec_last(p->out)->end = fl_min(end, p->chunk.end);
    }
    p->is_open = false;
}

static bool start_line(site_program *p, uint32_t advance) {
    p->offset += advance;
    uint64_t start = p->chunk.start + p->offset;
    end_line(p, start);
    p->is_open =
        fl_vec_push(p->out, (fl_range){start, p->chunk.end, fl_pdb_position(p->file, p->line)});
    return p->is_open;
}

static void give_length(site_program *p, uint32_t length) {
    end_line(p, p->chunk.start + p->offset + length);
}

static bool run_operation(site_program *p, uint32_t operation, fl_cursor *cursor) {
    uint32_t operand = read_operand(cursor);
    bool ok = true;
    switch (operation) {
    case OP_SET_OFFSET:
        p->offset = operand;
        break;
    case OP_SET_CHUNK:
        p->is_open = false;
        p->chunk = operand < p->chunks->count ? p->chunks->items[operand] : (fl_range){0};
        p->offset = 0;
        break;
    case OP_ADVANCE:
        return start_line(p, operand);
    case OP_LENGTH:
        give_length(p, operand);
        p->offset += operand;
        break;
    case OP_FILE:
        p->file = file_at(p->lines, operand);
        break;
    case OP_LINE:
        p->line += as_signed(operand);
        break;
    case OP_ADVANCE_AND_LINE:
        p->line += as_signed(operand >> 4);
        return start_line(p, operand & 0xf);
    case OP_LENGTH_AND_ADVANCE: /* unlike OP_LENGTH, it stays at the line's start */
        ok = start_line(p, read_operand(cursor));
        give_length(p, operand);
        break;
    default:
        break;
    }
    return ok;
}

bool fl_pdb_read_site_lines(fl_pdb_lines *lines, uint32_t inlinee, fl_bytes annotations,
                            const fl_ranges *chunks, fl_ranges *out) {
    site_program p = {.lines = lines, .chunks = chunks, .out = out, .chunk = chunks->items[0]};
    uint64_t source_offset = fl_map_get(&lines->inlinees, inlinee);
    out->count = 0;
    if (!source_offset) {
        return true;
    }
    fl_cursor source = fl_cursor_at(lines->tables, source_offset, false);
    p.file = file_at(lines, fl_read_u32(&source));
    p.line = fl_read_u32(&source);
    fl_cursor cursor = fl_cursor_of(annotations);
    bool ok = true;
    for (uint32_t operation; ok && (operation = read_operand(&cursor)) != OP_END;) {
        ok = run_operation(&p, operation, &cursor);
    }
    return ok && settle(out, 0) && !lines->is_out_of_memory;
}
