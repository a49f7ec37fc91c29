#include "triage/events/sqlite/block.h"

#include "base/buffer.h"
#include "base/cursor.h"

enum { IDS_PER_BLOCK = 32, MAX_COLUMN_LENGTH = 1 << 24, WORD = sizeof(uint64_t) };

typedef struct {
    fl_column values, ends;
} list_column;

static const list_column lists[] = {{FL_COLUMN_TAGS, FL_COLUMN_TAGS_END},
                                    {FL_COLUMN_TAG_KEYS, FL_COLUMN_TAGS_END},
                                    {FL_COLUMN_LACKING, FL_COLUMN_LACKING_END}};

static bool is_list(fl_column column) {
    return column >= FL_COLUMN_TAGS && column <= FL_COLUMN_LACKING;
}

static fl_sql_value column_id(uint64_t block, fl_column column) {
    return fl_sql_number(block * IDS_PER_BLOCK + column);
}

typedef struct {
    uint64_t least, greatest;
} value_range;

static value_range range_of(const fl_numbers *values) {
    value_range range = {values->count ? UINT64_MAX : 0, 0};
    for (size_t i = 0; i < values->count; i++) {
        range.least = fl_min(range.least, values->items[i]);
        range.greatest = fl_max(range.greatest, values->items[i]);
    }
    return range;
}

/* The count, the least value and a width, then how far each value is above the least in that many
 * bytes. A word of zeros follows, so that any value can be read as a whole word. */
static void put_column(fl_buffer *out, const fl_numbers *values) {
    value_range range = range_of(values);
    size_t width = 0;
    for (uint64_t spread = range.greatest - range.least; spread; spread >>= 8) {
        width++;
    }
    fl_put_uleb(out, values->count);
    fl_put_uleb(out, range.least);
    fl_put_uleb(out, width);
    if (fl_buffer_reserve(out, values->count * width + WORD)) {
        char *at = out->data + out->len;
        for (size_t i = 0; i < values->count; i++, at += width) {
            uint64_t above = values->items[i] - range.least;
            memcpy(at, &above, WORD);
        }
        memset(at, 0, WORD);
        out->len += values->count * width + WORD;
    }
}

/* Gives the greatest. */
static uint64_t widen(const uint8_t *at, size_t width, uint64_t least, fl_numbers *values) {
    uint64_t *items = values->items;
    size_t count = values->count;
    if (!width) {
#pragma GCC unroll 8
        for (size_t i = 0; i < count; i++) {
            items[i] = least;
        }
        return least;
    }
    uint64_t mask = UINT64_MAX >> 8 * (WORD - width);
    uint64_t greatest = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++, at += width) {
        uint64_t word = 0;
        memcpy(&word, at, WORD);
        items[i] = least + (word & mask);
        greatest = fl_max(greatest, items[i]);
    }
    return greatest;
}

typedef struct {
    fl_block *block;
    fl_column column;
} column_place;

static bool read_column(void *context, const fl_sql_value *row) {
    const column_place *place = context;
    fl_cursor cursor = fl_cursor_of(fl_str_as_bytes(row[0].text));
    uint64_t count = fl_read_uleb(&cursor);
    uint64_t least = fl_read_uleb(&cursor);
    uint64_t width = fl_read_uleb(&cursor);
    const uint8_t *at = fl_read_bytes(&cursor, count * width + WORD).ptr;
    if (!fl_require_intact(place->block->sql,
                           !cursor.failed && count <= MAX_COLUMN_LENGTH && width <= WORD)) {
        return true;
    }
    fl_numbers *values = &place->block->columns[place->column];
    if (!fl_vec_reserve(values, count)) {
        return false;
    }
    values->count = count;
    place->block->greatest[place->column] = widen(at, width, least, values);
    return true;
}

static void load_column(fl_block *block, fl_column column) {
    if (block->loaded & 1U << column) {
        return;
    }
    block->loaded |= 1U << column;
    block->columns[column].count = 0;
    block->greatest[column] = 0;
    fl_sql_each(block->sql,
                FL_SQL("SELECT data FROM columns WHERE id = $1", column_id(block->number, column)),
                read_column, &(column_place){block, column});
    fl_require_intact(block->sql,
                      is_list(column) || block->columns[column].count == block->row_count);
}

static bool never_falls(const fl_numbers *values) {
    bool falls = false;
    for (size_t i = 1; i < values->count; i++) {
        falls |= values->items[i] < values->items[i - 1];
    }
    return !falls;
}

bool fl_block_load(fl_block *block, fl_column_set columns) {
    columns &= ~block->loaded;
    for (fl_column column = 0; column < FL_COLUMN_COUNT; column++) {
        if (columns & 1U << column) {
            load_column(block, column);
        }
    }
    for (const list_column *list = lists; list < lists + FL_COUNT(lists); list++) {
        if (columns & 1U << list->values) {
            load_column(block, list->ends);
            fl_require_intact(block->sql,
                              block->greatest[list->ends] == block->columns[list->values].count &&
                                  never_falls(&block->columns[list->ends]));
        }
    }
    return !fl_sql_has_failed(block->sql);
}

void fl_block_choose(fl_block *block, uint64_t number, size_t row_count) {
    fl_require_intact(block->sql, row_count <= FL_BLOCK_ROWS);
    block->number = number;
    block->row_count = row_count;
    block->loaded = 0;
}

bool fl_block_load_whole(fl_block *block, uint64_t number) {
    fl_block_choose(
        block, number,
        fl_sql_first_number(block->sql, FL_SQL("SELECT row_count FROM blocks WHERE number = $1",
                                               fl_sql_number(number))));
    return fl_block_load(block, FL_ALL_COLUMNS);
}

bool fl_block_load_last(fl_block *block, uint64_t project, fl_block_kind kind) {
    uint64_t number = fl_sql_first_number(
        block->sql,
        FL_SQL("SELECT iif(row_count < $3, number, 0) FROM blocks"
               " WHERE project = $1 AND kind = $2 ORDER BY number DESC LIMIT 1",
               fl_sql_number(project), fl_sql_number(kind), fl_sql_number(FL_BLOCK_ROWS)));
    if (!number) {
        number = fl_sql_first_number(
            block->sql,
            FL_SQL("INSERT INTO blocks (project, kind) VALUES ($1, $2) RETURNING number",
                   fl_sql_number(project), fl_sql_number(kind)));
    }
    return fl_block_load_whole(block, number);
}

void fl_block_push(fl_block *block, fl_column column, uint64_t value) {
    fl_require_memory(block->sql, fl_vec_push(&block->columns[column], value));
}

void fl_block_add_row(fl_block *block, const uint64_t values[FL_COLUMN_COUNT]) {
    for (fl_column column = 0; column < FL_COLUMN_COUNT; column++) {
        if (column == FL_COLUMN_TAGS_END) {
            fl_block_push(block, column, block->columns[FL_COLUMN_TAGS].count);
        } else if (column == FL_COLUMN_LACKING_END) {
            fl_block_push(block, column, block->columns[FL_COLUMN_LACKING].count);
        } else if (!is_list(column)) {
            fl_block_push(block, column, values[column]);
        }
    }
    block->row_count++;
}

static void copy_row(fl_block *to, const fl_block *from, size_t row) {
    for (const list_column *list = lists; list < lists + FL_COUNT(lists); list++) {
        fl_block_span span = fl_block_span_of(from, list->ends, row);
        for (size_t at = span.start; at < span.end; at++) {
            fl_block_push(to, list->values, fl_block_at(from, list->values, at));
        }
    }
    uint64_t values[FL_COLUMN_COUNT];
    for (fl_column column = 0; column < FL_COLUMN_COUNT; column++) {
        values[column] = is_list(column) ? 0 : fl_block_at(from, column, row);
    }
    fl_block_add_row(to, values);
}

void fl_block_remove_rows(fl_block *block, const bool is_removed[FL_BLOCK_ROWS]) {
    fl_block rest = {.sql = block->sql, .number = block->number, .loaded = FL_ALL_COLUMNS};
    for (size_t row = 0; row < block->row_count; row++) {
        if (!is_removed[row]) {
            copy_row(&rest, block, row);
        }
    }
    fl_block_free(block);
    *block = rest;
}

size_t fl_block_find_event(const fl_block *block, uint64_t event) {
    for (size_t row = 0; row < block->row_count; row++) {
        if (fl_block_at(block, FL_COLUMN_EVENT, row) == event) {
            return row;
        }
    }
    return FL_NOT_FOUND;
}

static uint64_t save_columns(fl_block *block) {
    uint64_t size = 0;
    for (fl_column column = 0; column < FL_COLUMN_COUNT; column++) {
        fl_buffer data = {0};
        put_column(&data, &block->columns[column]);
        fl_require_memory(block->sql, !data.failed);
        fl_sql_run(block->sql,
                   FL_SQL("REPLACE INTO columns VALUES ($1, $2)", column_id(block->number, column),
                          fl_sql_bytes(fl_str_as_bytes(fl_buffer_str(&data)))));
        size += data.len;
        fl_buffer_free(&data);
    }
    return size;
}

void fl_block_save(fl_block *block, uint64_t term_bytes) {
    if (!block->row_count) {
        fl_block_delete(block->sql, block->number);
        return;
    }
    uint64_t size = save_columns(block);
    value_range occurred = range_of(&block->columns[FL_COLUMN_OCCURRED]);
    value_range received = range_of(&block->columns[FL_COLUMN_RECEIVED]);
    fl_sql_run(block->sql,
               FL_SQL("UPDATE blocks SET row_count = $2, size = $3, term_size = term_size + $4,"
                      " first_occurred_ms = $5, last_occurred_ms = $6, first_received_ms = $7,"
                      " last_received_ms = $8 WHERE number = $1",
                      fl_sql_number(block->number), fl_sql_number(block->row_count),
                      fl_sql_number(size), fl_sql_number(term_bytes), fl_sql_number(occurred.least),
                      fl_sql_number(fl_min(occurred.greatest, INT64_MAX)),
                      fl_sql_number(received.least), fl_sql_number(received.greatest)));
}

void fl_block_delete(fl_sql *sql, uint64_t number) {
    fl_sql_run(sql, FL_SQL("DELETE FROM columns WHERE id >= $1 AND id < $2", column_id(number, 0),
                           column_id(number + 1, 0)));
    fl_sql_run(sql, FL_SQL("DELETE FROM blocks WHERE number = $1", fl_sql_number(number)));
}

void fl_block_free(fl_block *block) {
    for (fl_column column = 0; column < FL_COLUMN_COUNT; column++) {
        fl_vec_free(&block->columns[column]);
    }
}
