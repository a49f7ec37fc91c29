#include "triage/events/sqlite/conditions.h"

static bool has_search(const fl_conditions *conditions) {
    return conditions->titles || conditions->stacks || conditions->user;
}

static void add_search(fl_conditions *conditions, fl_terms *terms, fl_search_memory *memory,
                       fl_str text) {
    fl_search_hits hits = fl_search_terms(terms, memory, text);
    uint64_t user = fl_term_find(terms, FL_COLUMN_USER, fl_name_of_user(terms, text));
    conditions->titles = hits.titles.count ? hits.titles.is_marked : NULL;
    conditions->stacks = hits.stacks.count ? hits.stacks.is_marked : NULL;
    conditions->user = user == FL_NO_TERM ? 0 : user;
    conditions->admits_nothing |= !has_search(conditions);
}

static uint64_t required_term(fl_conditions *conditions, fl_terms *terms, fl_column column,
                              fl_str name) {
    uint64_t number = fl_term_find(terms, column, name);
    conditions->admits_nothing |= number == FL_NO_TERM;
    return number;
}

static void add_tags(fl_conditions *conditions, fl_terms *terms, const fl_event_filter *filter) {
    uint64_t *tags = fl_arena_alloc(&terms->arena, filter->tag_count, sizeof *tags);
    conditions->tags = tags;
    conditions->tag_count = fl_require_memory(terms->sql, tags) ? filter->tag_count : 0;
    for (size_t i = 0; i < conditions->tag_count; i++) {
        tags[i] = required_term(conditions, terms, FL_COLUMN_TAGS,
                                fl_name_of_tag(terms, filter->tags[i]));
    }
}

static const uint32_t *group_places(fl_terms *terms, const fl_event_filter *filter) {
    uint32_t *places = fl_term_table(terms, FL_COLUMN_GROUP, sizeof *places);
    size_t limit = places ? fl_term_limit(terms->sql, FL_COLUMN_GROUP) : 0;
    for (size_t i = 0; i < filter->group_count; i++) {
        uint64_t number =
            fl_term_find(terms, FL_COLUMN_GROUP, fl_name_of_group(terms, filter->groups[i]));
        if (number < limit) {
            places[number] = (uint32_t)i + 1;
        }
    }
    return places;
}

fl_conditions fl_conditions_of(fl_terms *terms, fl_search_memory *memory,
                               const fl_event_filter *filter) {
    fl_conditions conditions = {.since_ms = filter->since_ms, .until_ms = filter->until_ms};
    const fl_str names[] = {filter->release, filter->environment, filter->os, filter->device,
                            filter->kind};
    for (fl_column column = 0; column < FL_COUNT(names); column++) {
        conditions.equal[column] = required_term(&conditions, terms, column, names[column]);
    }
    if (filter->tag_count) {
        add_tags(&conditions, terms, filter);
    }
    if (filter->group_count) {
        conditions.group_places = group_places(terms, filter);
    }
    if (filter->search.len) {
        add_search(&conditions, terms, memory, filter->search);
    }
    return conditions;
}

fl_conditions fl_conditions_of_lacking(fl_terms *terms, fl_uuid image) {
    fl_term_marks marks = fl_no_marks(terms, FL_COLUMN_LACKING);
    fl_uuid_text id = fl_uuid_format(image, FL_UUID_PLAIN);
    fl_sql_each(terms->sql,
                FL_SQL("SELECT number FROM terms WHERE kind = $1 AND name BETWEEN $2 AND $2 || '~'",
                       fl_sql_number(FL_COLUMN_LACKING), fl_sql_text(fl_str_of(id.text))),
                fl_mark_first_column, &marks);
    return (fl_conditions){.admits_nothing = !marks.count, .lacking = marks.is_marked};
}

fl_column_set fl_conditions_columns(const fl_conditions *conditions) {
    fl_column_set columns = 0;
    for (fl_column column = 0; column < FL_COUNT(conditions->equal); column++) {
        columns |= conditions->equal[column] ? 1U << column : 0;
    }
    return columns | (conditions->since_ms || conditions->until_ms ? FL_WITH(OCCURRED) : 0) |
           (conditions->tag_count ? FL_WITH(TAGS) : 0) |
           (conditions->group_places ? FL_WITH(GROUP) : 0) |
           (conditions->lacking ? FL_WITH(LACKING) : 0) |
           (conditions->titles ? FL_WITH(TITLE) : 0) | (conditions->stacks ? FL_WITH(STACK) : 0) |
           (conditions->user ? FL_WITH(USER) : 0);
}

/* With no branch, since which rows pass is as good as random. `test` reads `row`. */
#define KEEP_ROWS(rows, test)                                                                      \
    do {                                                                                           \
        size_t kept = 0;                                                                           \
        for (size_t at = 0, count = (rows)->count; at < count; at++) {                             \
            uint16_t row = (rows)->items[at];                                                      \
            (rows)->items[kept] = row;                                                             \
            kept += (test) != 0;                                                                   \
        }                                                                                          \
        (rows)->count = kept;                                                                      \
    } while (false)

static void keep_between(fl_block_rows *rows, const fl_numbers *column, uint64_t least,
                         uint64_t greatest) {
    const uint64_t *values = column->items;
    KEEP_ROWS(rows, (values[row] >= least) & (values[row] <= greatest));
}

static void keep_in_groups(fl_block_rows *rows, const fl_block *block, const uint32_t *places) {
    const uint64_t *groups = block->columns[FL_COLUMN_GROUP].items;
    KEEP_ROWS(rows, places[groups[row]]);
}

static void keep_found(fl_block_rows *rows, const fl_block *block, const fl_conditions *search) {
    const bool *titles = search->titles;
    const bool *stacks = search->stacks;
    uint64_t user = search->user;
    KEEP_ROWS(rows, (titles && titles[fl_block_at(block, FL_COLUMN_TITLE, row)]) +
                        (stacks && stacks[fl_block_at(block, FL_COLUMN_STACK, row)]) +
                        (user && user == fl_block_at(block, FL_COLUMN_USER, row)));
}

static bool has_tag(const fl_block *block, size_t row, uint64_t tag) {
    fl_block_span span = fl_block_span_of(block, FL_COLUMN_TAGS_END, row);
    bool is_there = false;
    for (size_t at = span.start; at < span.end; at++) {
        is_there |= fl_block_at(block, FL_COLUMN_TAGS, at) == tag;
    }
    return is_there;
}

static bool lacks_any(const fl_block *block, size_t row, const bool *wanted) {
    fl_block_span span = fl_block_span_of(block, FL_COLUMN_LACKING_END, row);
    bool is_there = false;
    for (size_t at = span.start; at < span.end; at++) {
        is_there |= wanted[fl_block_at(block, FL_COLUMN_LACKING, at)];
    }
    return is_there;
}

void fl_conditions_apply(const fl_conditions *conditions, const fl_block *block,
                         fl_block_rows *rows) {
    for (int row = 0; row < FL_BLOCK_ROWS; row++) {
        rows->items[row] = (uint16_t)row;
    }
    rows->count = block->row_count;
    if (conditions->group_places) {
        keep_in_groups(rows, block, conditions->group_places);
    }
    for (fl_column column = 0; column < FL_COUNT(conditions->equal); column++) {
        uint64_t term = conditions->equal[column];
        if (term) {
            keep_between(rows, &block->columns[column], term, term);
        }
    }
    if (conditions->since_ms || conditions->until_ms) {
        /* An end of 0 wraps round to the end of time. */
        keep_between(rows, &block->columns[FL_COLUMN_OCCURRED], conditions->since_ms,
                     conditions->until_ms - 1);
    }
    if (has_search(conditions)) {
        keep_found(rows, block, conditions);
    }
    for (size_t i = 0; i < conditions->tag_count; i++) {
        KEEP_ROWS(rows, has_tag(block, row, conditions->tags[i]));
    }
    if (conditions->lacking) {
        KEEP_ROWS(rows, lacks_any(block, row, conditions->lacking));
    }
}
