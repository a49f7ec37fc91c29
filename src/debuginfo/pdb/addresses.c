#include "debuginfo/pdb/addresses.h"

enum { SECTION_HEADER_SIZE = 40, SECTION_HAS_CODE = 0x20, SECTION_IS_EXECUTABLE = 0x20000000 };
/* Real ranges overlap little. Past this, the rest are dropped. */
enum { MAX_PIECES_PER_MOVE = 16 };

static bool read_sections(const fl_pdb_headers *headers, fl_pdb_extra which, fl_arena *scratch,
                          fl_ranges *sections) {
    fl_bytes stream;
    bool ok = fl_msf_read(&headers->msf, headers->extra_streams[which], scratch, &stream);
    fl_cursor cursor = fl_cursor_of(stream);
    while (ok && fl_cursor_left(&cursor) >= SECTION_HEADER_SIZE) {
        fl_skip(&cursor, 8); /* name */
        uint64_t size = fl_read_u32(&cursor);
        uint64_t start = fl_read_u32(&cursor);
        fl_skip(&cursor, 20); /* where it lies in the file */
        bool is_code = fl_read_u32(&cursor) & (SECTION_HAS_CODE | SECTION_IS_EXECUTABLE);
        ok = fl_vec_push(sections, (fl_range){start, start + size, is_code});
    }
    return ok;
}

bool fl_pdb_read_layout(const fl_pdb_headers *headers, fl_ranges *code, uint64_t *image_size) {
    fl_arena scratch = {0};
    fl_ranges sections = {0};
    bool ok = read_sections(headers, FL_PDB_SECTIONS, &scratch, &sections);
    size_t kept = 0;
    for (size_t i = 0; i < sections.count; i++) {
        fl_range section = sections.items[i];
        *image_size = fl_max(*image_size, section.end);
        sections.items[kept] = section;
        kept += section.value;
    }
    sections.count = kept;
    ok = ok && fl_ranges_flatten(&sections, code);
    fl_vec_free(&sections);
    fl_arena_free(&scratch);
    return ok;
}

static bool read_moves(const fl_pdb_headers *headers, fl_arena *scratch, fl_ranges *moves) {
    fl_bytes stream;
    bool ok = fl_msf_read(&headers->msf, headers->extra_streams[FL_PDB_OMAP_FROM_SOURCE], scratch,
                          &stream);
    fl_cursor cursor = fl_cursor_of(stream);
    while (ok && fl_cursor_left(&cursor) >= 2 * sizeof(uint32_t)) {
        fl_range move = {.start = fl_read_u32(&cursor), .end = UINT32_MAX};
        move.value = fl_read_u32(&cursor);
        ok = fl_vec_push(moves, move);
    }
    ok = ok && fl_vec_sort(moves);
    for (size_t i = 1; i < moves->count; i++) {
        moves->items[i - 1].end = moves->items[i].start;
    }
    return ok;
}

bool fl_pdb_addresses_read(fl_pdb_addresses *addresses, const fl_pdb_headers *headers) {
    fl_arena scratch = {0};
    *addresses = (fl_pdb_addresses){0};
    bool ok =
        read_moves(headers, &scratch, &addresses->moves) &&
        read_sections(headers, addresses->moves.count ? FL_PDB_ORIGINAL_SECTIONS : FL_PDB_SECTIONS,
                      &scratch, &addresses->sections);
    fl_arena_free(&scratch);
    return ok;
}

void fl_pdb_addresses_free(fl_pdb_addresses *addresses) {
    fl_vec_free(&addresses->sections);
    fl_vec_free(&addresses->moves);
}

static bool add_piece(fl_ranges *placed, fl_range piece) {
    fl_range *last = placed->count ? fl_vec_last(placed) : NULL;
    if (last && last->end == piece.start && last->value == piece.value) {
        last->end = piece.end;
        return true;
    }
    return fl_vec_push(placed, piece);
}

bool fl_pdb_place(const fl_pdb_addresses *addresses, fl_ranges *ranges) {
    const fl_ranges *moves = &addresses->moves;
    if (!moves->count) {
        return true;
    }
    fl_ranges placed = {0};
    uint64_t budget = ranges->count + MAX_PIECES_PER_MOVE * moves->count;
    bool ok = true;
    for (size_t i = 0; ok && i < ranges->count; i++) {
        fl_range range = ranges->items[i];
        size_t at = fl_vec_count_up_to(moves, range.start);
        for (at -= at > 0; ok && budget && at < moves->count && moves->items[at].start < range.end;
             at++, budget--) {
            fl_range move = moves->items[at];
            uint64_t start = fl_max(range.start, move.start) - move.start;
            uint64_t end = fl_min(range.end, move.end) - move.start;
            ok = !move.value || start >= end ||
                 add_piece(&placed, (fl_range){move.value + start, move.value + end, range.value});
        }
    }
    fl_vec_free(ranges);
    *ranges = placed;
    return ok;
}
