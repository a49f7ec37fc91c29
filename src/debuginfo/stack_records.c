#include "debuginfo/stack_records.h"

#include "base/cursor.h"

typedef struct {
    uint64_t start;
    uint32_t size, data_offset;
} entry;

static bool add_range(fl_stack_records *records, fl_stack_kind kind, uint64_t start,
                      uint64_t size) {
    if (start > UINT32_MAX || size > UINT32_MAX - start || records->data.len > UINT32_MAX) {
        return false;
    }
    fl_range range = {start, start + size, start << 32 | (uint32_t)~records->data.len};
    records->data.failed |= !fl_vec_push(&records->ranges[kind], range);
    return true;
}

static void put_text(fl_buffer *data, fl_str text) {
    fl_put_uleb(data, text.len);
    fl_put_str(data, text);
}

void fl_stack_records_add_frame(fl_stack_records *records, uint64_t start, uint64_t size,
                                const fl_win_frame *frame) {
    if (add_range(records, frame->program.len ? FL_STACK_PROGRAM : FL_STACK_FPO, start, size)) {
        fl_put_uleb(&records->data, frame->parameter_size);
        fl_put_uleb(&records->data, frame->saved_register_size);
        fl_put_uleb(&records->data, frame->local_size);
        fl_put_uleb(&records->data, frame->allocates_base_pointer);
        put_text(&records->data, frame->program);
    }
}

void fl_stack_records_add_cfi(fl_stack_records *records, uint64_t start, uint64_t size,
                              fl_str rows) {
    if (add_range(records, FL_STACK_CFI, start, size)) {
        put_text(&records->data, rows);
    }
}

static void put_entries(fl_buffer *out, fl_ranges *layers) {
    fl_ranges flat = {0};
    out->failed |= !fl_ranges_flatten(layers, &flat);
    uint64_t count = flat.count;
    fl_put_raw(out, &count, sizeof count);
    for (size_t i = 0; i < flat.count; i++) {
        const fl_range *range = &flat.items[i];
        entry item = {range->start, (uint32_t)(range->end - range->start), (uint32_t)~range->value};
        fl_put_raw(out, &item, sizeof item);
    }
    fl_vec_free(&flat);
}

void fl_stack_records_finish(fl_stack_records *records, fl_buffer *out) {
    for (size_t kind = 0; kind < FL_STACK_KIND_COUNT; kind++) {
        if (records->data.len) {
            put_entries(out, &records->ranges[kind]);
        }
        fl_vec_free(&records->ranges[kind]);
    }
    fl_put_str(out, fl_buffer_str(&records->data));
    out->failed |= records->data.failed;
    fl_buffer_free(&records->data);
}

/* Leaves `data` at the record that covers the offset. */
static bool find(fl_bytes table, fl_stack_kind wanted, uint64_t offset, fl_cursor *data) {
    *data = fl_cursor_of(table);
    fl_bytes entries = {0};
    for (size_t kind = 0; kind < FL_STACK_KIND_COUNT; kind++) {
        uint64_t count = fl_min(fl_read_u64(data), UINT32_MAX);
        fl_bytes list = fl_read_bytes(data, count * sizeof(entry));
        entries = kind == wanted ? list : entries;
    }
    size_t count = fl_count_up_to(entries.ptr, entries.len / sizeof(entry), sizeof(entry), offset);
    if (!count) {
        return false;
    }
    entry found;
    memcpy(&found, entries.ptr + (count - 1) * sizeof found, sizeof found);
    fl_skip(data, found.data_offset);
    return offset - found.start < found.size;
}

static bool read_text(fl_cursor *data, fl_str *text) {
    *text = fl_bytes_as_str(fl_read_bytes(data, fl_read_uleb(data)));
    return !data->failed;
}

bool fl_stack_records_find_frame(fl_bytes table, uint64_t offset, fl_win_frame *frame) {
    fl_cursor data;
    if (!find(table, FL_STACK_PROGRAM, offset, &data) &&
        !find(table, FL_STACK_FPO, offset, &data)) {
        return false;
    }
    frame->parameter_size = (uint32_t)fl_read_uleb(&data);
    frame->saved_register_size = (uint32_t)fl_read_uleb(&data);
    frame->local_size = (uint32_t)fl_read_uleb(&data);
    frame->allocates_base_pointer = fl_read_uleb(&data) != 0;
    return read_text(&data, &frame->program);
}

bool fl_stack_records_find_cfi(fl_bytes table, uint64_t offset, fl_str *rows) {
    fl_cursor data;
    return find(table, FL_STACK_CFI, offset, &data) && read_text(&data, rows);
}
