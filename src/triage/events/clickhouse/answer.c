#include "triage/events/clickhouse/answer.h"

static void require_memory(fl_answer_rows *answer, bool is_allocated) {
    if (!is_allocated) {
        answer->is_out_of_memory = true;
        fl_cursor_fail(&answer->rows);
    }
}

fl_str fl_read_row_text(fl_answer_rows *answer) {
    fl_str text = fl_arena_str(answer->arena, fl_clickhouse_read_text(&answer->rows));
    require_memory(answer, text.ptr);
    return text.ptr ? text : FL_NO_STR;
}

void *fl_read_row_array(fl_answer_rows *answer, size_t item_size, size_t *count) {
    uint64_t length = fl_read_uleb(&answer->rows);
    if (length > fl_cursor_left(&answer->rows)) {
        fl_cursor_fail(&answer->rows);
        length = 0;
    }
    void *items = fl_arena_zeroed(answer->arena, fl_max(length, 1), item_size);
    require_memory(answer, items);
    *count = items ? length : 0;
    return items;
}

fl_lacking_image fl_read_row_image(fl_answer_rows *answer) {
    fl_lacking_image image = {.id = fl_clickhouse_read_id(&answer->rows)};
    image.name = fl_read_row_text(answer);
    image.arch = fl_read_row_text(answer);
    image.is_system = fl_read_u8(&answer->rows);
    return image;
}

static fl_row_list read_rows(fl_answer_rows *answer, fl_row_reader *read, size_t item_size) {
    fl_buffer items = {0};
    while (fl_cursor_left(&answer->rows) && fl_buffer_reserve(&items, item_size)) {
        read(answer, memset(items.data + items.len, 0, item_size));
        items.len += item_size;
    }
    fl_row_list list = {.count = items.len / item_size};
    list.items = fl_arena_copy(answer->arena, fl_buffer_str(&items).ptr, list.count, item_size);
    require_memory(answer, !items.failed && list.items);
    fl_buffer_free(&items);
    return list;
}

bool fl_clickhouse_select_list(fl_clickhouse *client, fl_buffer *sql, fl_row_reader *read,
                               size_t item_size, fl_arena *arena, fl_row_list *list,
                               fl_error *error) {
    fl_arena scratch = {0};
    fl_answer_rows answer = {.arena = arena};
    bool ok = fl_clickhouse_select(client, sql, &scratch, &answer.rows, error);
    *list = read_rows(&answer, read, item_size);
    ok = ok && (answer.is_out_of_memory ? fl_fail_memory(error)
                                        : fl_clickhouse_was_whole(&answer.rows, error));
    list->count = ok ? list->count : 0;
    fl_arena_free(&scratch);
    return ok;
}
