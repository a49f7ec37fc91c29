#include "triage/registry/rows.h"

#include "base/buffer.h"

typedef struct {
    fl_row_reader *read;
    fl_arena *arena;
    void *item;
    size_t item_size;
    fl_buffer items;
} reading;

bool fl_keep_text(fl_str *kept, fl_sql_value column, fl_arena *arena) {
    *kept = fl_arena_str(arena, column.text);
    return kept->ptr != NULL;
}

static bool read_item(void *context, const fl_sql_value *columns) {
    reading *self = context;
    return self->read(self->item, columns, self->arena);
}

static bool append_item(void *context, const fl_sql_value *columns) {
    reading *self = context;
    if (!fl_buffer_reserve(&self->items, self->item_size)) {
        return false;
    }
    self->item = memset(self->items.data + self->items.len, 0, self->item_size);
    self->items.len += self->item_size;
    return read_item(self, columns);
}

void *fl_read_rows(fl_sql *sql, fl_sql_statement query, fl_row_reader *read, size_t item_size,
                   fl_arena *arena, size_t *count) {
    reading self = {.read = read, .arena = arena, .item_size = item_size};
    fl_sql_each(sql, query, append_item, &self);
    *count = self.items.len / item_size;
    void *items = *count ? fl_arena_copy(arena, self.items.data, *count, item_size) : NULL;
    if (*count && !items) {
        fl_sql_abandon(sql, "out of memory");
    }
    *count = fl_sql_has_failed(sql) ? 0 : *count;
    fl_buffer_free(&self.items);
    return items;
}

void fl_read_row(fl_sql *sql, fl_sql_statement query, fl_row_reader *read, void *item,
                 fl_arena *arena) {
    fl_sql_each(sql, query, read_item, &(reading){.read = read, .arena = arena, .item = item});
}

bool fl_registry_change(fl_registry *registry, fl_sql_statement statement, bool *changed,
                        fl_error *error) {
    fl_sql *sql = fl_sql_begin(registry, FL_SQL_WRITE, error);
    uint64_t rows = fl_sql_run(sql, statement);
    if (changed) {
        *changed = rows > 0;
    }
    return fl_sql_end(sql, error);
}
