#include "stackwalk/frame_tables.h"

#include "cfi/compact.h"
#include "cfi/dwarf_rules.h"
#include "stackwalk/rules_step.h"

enum { PAIR_SIZE = 8 };

static fl_bytes read_pairs(fl_cursor *cursor) {
    return fl_read_bytes(cursor, (uint64_t)fl_read_u32(cursor) * PAIR_SIZE);
}

/* The value of the last pair that starts at or before `offset`. */
static bool find_pair(fl_bytes pairs, uint64_t offset, uint32_t *value) {
    size_t low = 0;
    for (size_t high = pairs.len / PAIR_SIZE; low < high;) {
        size_t middle = (low + high) / 2;
        fl_cursor pair = fl_cursor_at(pairs, middle * PAIR_SIZE, false);
        if (fl_read_u32(&pair) <= offset) {
            *value = fl_read_u32(&pair);
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low > 0;
}

typedef struct {
    fl_cfi_section section;
    fl_fde fde;
    uint64_t address; /* as linked */
} dwarf_entry;

static bool find_entry(fl_bytes table, bool is_debug_frame, uint64_t offset, dwarf_entry *entry) {
    fl_cursor cursor = fl_cursor_of(table);
    entry->address = fl_read_u64(&cursor) + offset;
    entry->section.is_debug_frame = is_debug_frame;
    entry->section.address = fl_read_u64(&cursor);
    entry->section.is_32_bit = fl_read_u32(&cursor) == 4;
    fl_bytes pairs = read_pairs(&cursor);
    entry->section.bytes = fl_read_bytes(&cursor, fl_cursor_left(&cursor));
    uint32_t at = 0;
    return find_pair(pairs, offset, &at) && fl_fde_at(&entry->section, at, &entry->fde) &&
           entry->address - entry->fde.start < entry->fde.size;
}

static bool dwarf_step(fl_bytes table, bool is_debug_frame, fl_walk_step *step) {
    dwarf_entry entry = {0};
    fl_rules rules;
    return find_entry(table, is_debug_frame, step->offset, &entry) &&
           fl_dwarf_rules(&entry.section, &entry.fde, entry.address, &rules) &&
           fl_step_by_rules(step, &rules);
}

bool fl_eh_frame_covers(fl_bytes table, uint64_t offset) {
    return find_entry(table, false, offset, &(dwarf_entry){0});
}

bool fl_eh_frame_step(fl_bytes table, fl_walk_step *step) {
    return dwarf_step(table, false, step);
}

bool fl_debug_frame_covers(fl_bytes table, uint64_t offset) {
    return find_entry(table, true, offset, &(dwarf_entry){0});
}

bool fl_debug_frame_step(fl_bytes table, fl_walk_step *step) {
    return dwarf_step(table, true, step);
}

static bool find_compact(fl_bytes table, uint64_t offset, fl_bytes *code_words,
                         fl_compact_entry *entry) {
    fl_cursor cursor = fl_cursor_of(table);
    *code_words = read_pairs(&cursor);
    fl_cfi_tables tables = {.unwind_info.bytes = fl_read_bytes(&cursor, fl_cursor_left(&cursor))};
    return fl_compact_find(&tables, offset, entry) && entry->encoding;
}

bool fl_compact_covers(fl_bytes table, uint64_t offset) {
    return find_compact(table, offset, &(fl_bytes){0}, &(fl_compact_entry){0});
}

static bool read_code_word(void *code_words, uint64_t offset, void *out, size_t size) {
    uint32_t word = 0;
    bool is_known = find_pair(*(const fl_bytes *)code_words, offset, &word);
    memcpy(out, &word, fl_min(size, sizeof word));
    return is_known;
}

bool fl_compact_step(fl_bytes table, fl_walk_step *step) {
    fl_bytes code_words;
    fl_memory code = {.read = read_code_word, .context = &code_words};
    fl_compact_entry entry;
    fl_rules rules;
    return step->cpu->word_size == sizeof(uint64_t) &&
           find_compact(table, step->offset, &code_words, &entry) &&
           fl_compact_rules(step->cpu->arch, entry, &code, &rules) &&
           fl_step_by_rules(step, &rules);
}
