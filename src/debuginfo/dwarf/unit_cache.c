#include "debuginfo/dwarf/unit_cache.h"

/* dsymutil writes one table for all units, and other linkers one for each. Those are of no use
 * once their unit is done, unless units refer to each other. */
enum { MAX_UNSHARED_TABLES = 16, MAX_CACHE_SIZE = 256 << 20 };

/* The root's code, if no other is needed and it fits in a key; else 0. */
static uint64_t only_code(const fl_unit_cache *cache, const fl_dwarf *dwarf,
                          const fl_unit_header *header) {
    fl_cursor cursor = fl_dwarf_cursor(dwarf, FL_DEBUG_INFO, header->first_entry);
    uint64_t code = cache->reads_only_roots ? fl_read_uleb(&cursor) : 0;
    return code <= UINT8_MAX ? code : 0;
}

static uint64_t table_key(const fl_unit_cache *cache, const fl_dwarf *dwarf,
                          const fl_unit_header *header) {
    fl_dwarf_encoding encoding = header->encoding;
    return only_code(cache, dwarf, header) << 56 | header->abbreviations_offset << 4 |
           (uint64_t)(dwarf->supplement != NULL) << 3 | (uint64_t)(encoding.version == 2) << 2 |
           (uint64_t)(encoding.address_size == 8) << 1 | (uint64_t)(encoding.offset_size == 8);
}

/* Tables can start anywhere in each other, so that a unit's references have one read many times. */
static bool has_read_too_much(const fl_unit_cache *cache, const fl_dwarf *dwarf) {
    enum { ALWAYS_ALLOWED = 4 << 20, TIMES_THE_SECTION = 8 };
    return cache->compiler.bytes_read >
           ALWAYS_ALLOWED + TIMES_THE_SECTION * (uint64_t)dwarf->sections[FL_DEBUG_ABBREV].len;
}

static const fl_abbreviations *table_of(fl_unit_cache *cache, const fl_dwarf *dwarf,
                                        const fl_unit_header *header) {
    uint64_t key = table_key(cache, dwarf, header);
    cache->compiler.only_code = only_code(cache, dwarf, header);
    uint64_t number = fl_map_get(&cache->table_numbers, key);
    if (number) {
        return cache->tables.items[number - 1];
    }
    if (has_read_too_much(cache, dwarf)) {
        return NULL;
    }
    const fl_abbreviations *table = fl_abbreviations_compile(
        &cache->compiler, fl_dwarf_cursor(dwarf, FL_DEBUG_ABBREV, header->abbreviations_offset),
        header->encoding, &cache->arena);
    if (!table || !fl_vec_push(&cache->tables, table) ||
        !fl_map_put(&cache->table_numbers, key, cache->tables.count)) {
        cache->out_of_memory = true;
        return NULL;
    }
    return table;
}

/* A compiler with slots of its own leaves only a unit's entry fit for fl_entry_read. */
static bool can_read_root(const fl_unit_cache *cache, const fl_dwarf_unit *unit) {
    if (!cache->compiler.own_slot_of) {
        return true;
    }
    fl_cursor cursor = fl_unit_cursor(unit, unit->header->first_entry);
    const fl_abbreviation *root = fl_abbreviations_find(unit->abbreviations, fl_read_uleb(&cursor));
    return root && fl_is_unit_tag(root->tag);
}

static bool open_unit(fl_unit_cache *cache, const fl_dwarf *dwarf, const fl_unit_header *header,
                      fl_dwarf_unit *unit, fl_dwarf_entry *root) {
    *unit = (fl_dwarf_unit){dwarf, header, table_of(cache, dwarf, header), 0, 0, 0, 0};
    if (!unit->abbreviations || !can_read_root(cache, unit) ||
        !fl_entry_read_at(unit, header->first_entry, root)) {
        return false;
    }
    unit->str_offsets_base = fl_entry_number(root, FL_SLOT_STR_OFFSETS_BASE);
    unit->addr_base = fl_entry_number(root, FL_SLOT_ADDR_BASE);
    unit->rnglists_base = fl_entry_number(root, FL_SLOT_RNGLISTS_BASE);
    fl_dwarf_address(unit, fl_entry_value(root, FL_SLOT_LOW_PC), &unit->base_address);
    return true;
}

bool fl_unit_cache_open(fl_unit_cache *cache, const fl_dwarf *dwarf, const fl_unit_header *header,
                        fl_dwarf_unit *unit, fl_dwarf_entry *root) {
    bool is_full = cache->referenced_units.count ? cache->arena.total > MAX_CACHE_SIZE
                                                 : cache->tables.count >= MAX_UNSHARED_TABLES;
    if (is_full && !fl_map_get(&cache->table_numbers, table_key(cache, dwarf, header))) {
        fl_arena_reset(&cache->arena);
        fl_map_clear(&cache->table_numbers);
        fl_map_clear(&cache->unit_numbers);
        cache->tables.count = cache->referenced_units.count = 0;
    }
    cache->compiler.bytes_read = 0;
    return open_unit(cache, dwarf, header, unit, root);
}

const fl_dwarf_unit *fl_unit_cache_follow(fl_unit_cache *cache, const fl_dwarf_unit *from,
                                          fl_dwarf_reference reference) {
    if (reference.dwarf == from->dwarf && reference.offset >= from->header->offset &&
        reference.offset < from->header->end) {
        return from;
    }
    const fl_unit_header *header =
        reference.dwarf ? fl_unit_list_find(&reference.dwarf->units, reference.offset) : NULL;
    if (!header) {
        return NULL;
    }
    uint64_t number = fl_map_get(&cache->unit_numbers, (uintptr_t)header);
    if (number) {
        return cache->referenced_units.items[number - 1];
    }
    fl_dwarf_unit opened;
    fl_dwarf_entry root;
    if (!open_unit(cache, reference.dwarf, header, &opened, &root)) {
        return NULL;
    }
    const fl_dwarf_unit *unit = fl_arena_copy(&cache->arena, &opened, 1, sizeof opened);
    if (!unit || !fl_vec_push(&cache->referenced_units, unit) ||
        !fl_map_put(&cache->unit_numbers, (uintptr_t)header, cache->referenced_units.count)) {
        cache->out_of_memory = true;
    }
    return unit;
}

void fl_unit_cache_free(fl_unit_cache *cache) {
    fl_arena_free(&cache->arena);
    fl_vec_free(&cache->tables);
    fl_vec_free(&cache->referenced_units);
    fl_map_free(&cache->table_numbers);
    fl_map_free(&cache->unit_numbers);
    fl_abbreviation_compiler_free(&cache->compiler);
}
