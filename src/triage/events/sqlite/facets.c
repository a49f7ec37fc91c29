#include "base/sort.h"
#include "triage/events/sqlite/scan.h"

enum { MAX_TAG_KEYS = 200, COUNT_BITS = 40 };

static const fl_column facet_columns[FL_FACET_COUNT] = {
    [FL_FACET_RELEASE] = FL_COLUMN_RELEASE, [FL_FACET_ENVIRONMENT] = FL_COLUMN_ENVIRONMENT,
    [FL_FACET_OS] = FL_COLUMN_OS,           [FL_FACET_DEVICE] = FL_COLUMN_DEVICE,
    [FL_FACET_KIND] = FL_COLUMN_KIND,       [FL_FACET_TAG] = FL_COLUMN_TAGS,
};

typedef struct {
    fl_scan scan;
    uint64_t *counts[FL_FACET_COUNT]; /* by term */
    uint32_t *tag_keys;               /* likewise */
    size_t values_per_key;
    fl_arena *arena;
    FL_VEC(fl_facet_value) values;
} breakdown;

static void count_rows(breakdown *all) {
    const fl_scan *scan = &all->scan;
    for (size_t i = 0; i < scan->rows.count; i++) {
        size_t row = scan->rows.items[i];
        uint64_t weight = fl_block_at(&scan->block, FL_COLUMN_WEIGHT, row);
        for (fl_facet facet = 0; facet < FL_FACET_TAG; facet++) {
            all->counts[facet][fl_block_at(&scan->block, facet_columns[facet], row)] += weight;
        }
        fl_block_span span = fl_block_span_of(&scan->block, FL_COLUMN_TAGS_END, row);
        for (size_t at = span.start; at < span.end; at++) {
            uint64_t tag = fl_block_at(&scan->block, FL_COLUMN_TAGS, at);
            all->counts[FL_FACET_TAG][tag] += weight;
            all->tag_keys[tag] = (uint32_t)fl_block_at(&scan->block, FL_COLUMN_TAG_KEYS, at);
        }
    }
}

typedef struct {
    uint64_t rank; /* by key, and then the commonest first */
    uint64_t term;
} ranked_term;

typedef FL_VEC(ranked_term) ranking;

static ranking rank_terms(const breakdown *all, fl_facet facet) {
    const uint64_t most = ((uint64_t)1 << COUNT_BITS) - 1;
    ranking ranked = {0};
    bool ok = true;
    for (size_t term = 1; ok && term < all->scan.term_limits[facet_columns[facet]]; term++) {
        uint64_t count = fl_min(all->counts[facet][term], most);
        uint64_t key = facet == FL_FACET_TAG ? all->tag_keys[term] : 0;
        ok =
            !count || fl_vec_push(&ranked, (ranked_term){key << COUNT_BITS | (most - count), term});
    }
    fl_require_memory(all->scan.sql, ok && fl_vec_sort(&ranked));
    return ranked;
}

static void add_value(breakdown *all, fl_facet facet, uint64_t term) {
    fl_str name = fl_term_name(all->scan.sql, facet_columns[facet], term, all->arena);
    fl_tag tag = facet == FL_FACET_TAG ? fl_tag_named(name) : (fl_tag){FL_NO_STR, name};
    fl_facet_value value = {facet, tag.key, tag.value, all->counts[facet][term]};
    fl_require_memory(all->scan.sql, fl_vec_push(&all->values, value));
}

static void add_commonest(breakdown *all, fl_facet facet) {
    ranking ranked = rank_terms(all, facet);
    size_t keys = 0;
    for (size_t i = 0, key_start = 0; i < ranked.count; i++) {
        if (ranked.items[i].rank >> COUNT_BITS != ranked.items[key_start].rank >> COUNT_BITS) {
            key_start = i;
            keys++;
        }
        if (keys < MAX_TAG_KEYS && i - key_start < all->values_per_key) {
            add_value(all, facet, ranked.items[i].term);
        }
    }
    fl_vec_free(&ranked);
}

static int compare_numbers(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

static int compare_texts(fl_str a, fl_str b) {
    int order = memcmp(a.ptr, b.ptr, fl_min(a.len, b.len));
    return order ? order : compare_numbers(a.len, b.len);
}

static int compare_values(const void *left, const void *right) {
    const fl_facet_value *a = left;
    const fl_facet_value *b = right;
    int order = compare_numbers(a->facet, b->facet);
    order = order ? order : compare_texts(a->key, b->key);
    order = order ? order : compare_numbers(b->count, a->count);
    return order ? order : compare_texts(a->value, b->value);
}

bool fl_events_facets(fl_event_store *self, const fl_event_filter *filter, size_t values_per_key,
                      fl_arena *arena, fl_facet_values *values, fl_error *error) {
    breakdown all = {.values_per_key = values_per_key, .arena = arena};
    fl_scan *scan = &all.scan;
    fl_scan_begin(scan, self, filter, FL_EVENT_BLOCKS, error);
    fl_column_set columns = FL_WITH(WEIGHT) | FL_WITH(TAG_KEYS);
    for (fl_facet facet = 0; facet < FL_FACET_COUNT; facet++) {
        columns |= 1U << facet_columns[facet];
        all.counts[facet] = fl_term_table(&scan->terms, facet_columns[facet], sizeof(uint64_t));
    }
    all.tag_keys = fl_term_table(&scan->terms, FL_COLUMN_TAGS, sizeof(uint32_t));
    while (fl_scan_next(scan, columns)) {
        count_rows(&all);
    }
    for (fl_facet facet = 0; facet < FL_FACET_COUNT && !fl_sql_has_failed(scan->sql); facet++) {
        add_commonest(&all, facet);
    }
    *values = (fl_facet_values){.count = all.values.count};
    if (values->count) {
        qsort(all.values.items, values->count, sizeof(fl_facet_value), compare_values);
        values->items =
            fl_arena_copy(arena, all.values.items, values->count, sizeof(fl_facet_value));
        fl_require_memory(scan->sql, values->items);
    }
    fl_vec_free(&all.values);
    return fl_scan_end(scan, error);
}
