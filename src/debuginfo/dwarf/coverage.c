#include "debuginfo/dwarf/coverage.h"

#include "debuginfo/dwarf/decoder.h"
#include "debuginfo/dwarf/entry_ranges.h"

typedef enum { FROM_LINES, FROM_UNIT, FROM_ARANGES } evidence;

typedef struct {
    const fl_dwarf *dwarf;
    fl_ranges layers;
    bool *is_listed;
    fl_dwarf_decoder decoder;
    fl_unit_info info;
    fl_arena paths;
    size_t unreadable_count;
    uint64_t bytes_read; /* of tables, which any number of units may share */
} survey;

static bool read_arange_set(survey *s, fl_cursor set, uint8_t offset_size) {
    const fl_unit_list *units = &s->dwarf->units;
    uint16_t version = fl_read_u16(&set);
    uint64_t unit_offset = fl_read_sized(&set, offset_size);
    uint8_t address_size = fl_read_u8(&set);
    uint8_t segment_size = fl_read_u8(&set);
    const fl_unit_header *header = fl_unit_list_find(units, unit_offset);
    if (version != 2 || segment_size || !header || header->offset != unit_offset ||
        address_size != header->encoding.address_size) {
        return true;
    }
    size_t number = (size_t)(header - units->headers.items);
    size_t header_size = offset_size == 8 ? 24 : 12;
    size_t before = s->layers.count;
    fl_skip(&set, -header_size & (2U * address_size - 1));
    while (fl_cursor_left(&set)) {
        uint64_t start = fl_read_sized(&set, address_size);
        fl_range range = {start, start + fl_read_sized(&set, address_size),
                          fl_claim(FROM_ARANGES, number)};
        if (!fl_dwarf_add_range(s->dwarf, &s->layers, range)) {
            return false;
        }
    }
    s->is_listed[number] |= s->layers.count > before;
    return true;
}

static bool read_aranges(survey *s) {
    fl_cursor cursor = fl_dwarf_cursor(s->dwarf, FL_DEBUG_ARANGES, 0);
    while (fl_cursor_left(&cursor)) {
        uint8_t offset_size = 0;
        fl_cursor set = fl_read_cursor(&cursor, fl_dwarf_read_length(&cursor, &offset_size));
        if (!read_arange_set(s, set, offset_size)) {
            return false;
        }
    }
    return true;
}

static bool add_line_sequences(survey *s, const fl_dwarf_unit *unit, const fl_dwarf_entry *root,
                               size_t number) {
    fl_line_header *header = &s->decoder.line_header;
    const fl_ranges *sequences = &s->decoder.line_machine.sequences;
    fl_arena_reset(&s->paths);
    header->info = &s->info;
    header->paths = &s->paths;
    bool ok = fl_unit_info_reset(&s->info);
    if (ok && fl_line_header_read(header, unit, root) &&
        fl_line_program_run(&s->decoder.line_machine, header, NULL)) {
        for (size_t i = 0; ok && i < sequences->count; i++) {
            fl_range range = sequences->items[i];
            range.value = fl_claim(FROM_LINES, number);
            ok = fl_vec_push(&s->layers, range);
        }
    }
    s->bytes_read += header->table_size + s->info.bytes_read;
    return ok && !header->out_of_memory;
}

static bool add_unlisted_unit(survey *s, size_t number) {
    const fl_unit_header *header = &s->dwarf->units.headers.items[number];
    fl_dwarf_unit unit;
    fl_dwarf_entry root;
    if (header->type == DW_UT_type || header->type == DW_UT_split_type) {
        return true;
    }
    if (s->layers.count > fl_dwarf_max_ranges(s->dwarf) ||
        s->bytes_read > fl_max_text_size(s->dwarf->size)) {
        s->unreadable_count++;
        return true;
    }
    bool is_open = fl_unit_cache_open(&s->decoder.cache, s->dwarf, header, &unit, &root);
    s->bytes_read += s->decoder.cache.compiler.bytes_read;
    if (!is_open) {
        fl_cursor entries = fl_unit_cursor(&unit, header->first_entry);
        s->unreadable_count += fl_read_u8(&entries) != 0;
        return !s->decoder.cache.out_of_memory;
    }
    if (fl_entry_value(&root, FL_SLOT_HIGH_PC) || fl_entry_value(&root, FL_SLOT_RANGES)) {
        return fl_entry_ranges(&unit, &root, fl_claim(FROM_UNIT, number), &s->layers);
    }
    return root.abbreviation->tag != DW_TAG_compile_unit ||
           add_line_sequences(s, &unit, &root, number);
}

bool fl_dwarf_coverage_read(const fl_dwarf *dwarf, fl_coverage *coverage) {
    size_t unit_count = dwarf->units.headers.count;
    survey s = {.dwarf = dwarf,
                .is_listed = calloc(unit_count + 1, sizeof(bool)),
                .decoder.cache.reads_only_roots = true};
    bool ok = s.is_listed && read_aranges(&s);
    for (size_t number = 0; ok && number < unit_count; number++) {
        ok = s.is_listed[number] || add_unlisted_unit(&s, number);
    }
    ok = ok && fl_coverage_settle(coverage, &s.layers);
    coverage->unreadable_count = s.unreadable_count + dwarf->units.lost_count;
    free(s.is_listed);
    fl_vec_free(&s.layers);
    fl_dwarf_decoder_free(&s.decoder);
    fl_unit_info_free(&s.info);
    fl_arena_free(&s.paths);
    return ok;
}
