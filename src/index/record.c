#include "index/record.h"

#include "index/fields.h"

FL_INLINE bool read_node(fl_bytes nodes, uint64_t offset, fl_node *node) {
    fl_cursor cursor = fl_cursor_at(nodes, offset, false);
    node->name = fl_read_short_uleb(&cursor);
    node->file = fl_read_short_uleb(&cursor);
    node->line = fl_read_short_uleb(&cursor);
    node->parent_distance = offset ? fl_read_short_uleb(&cursor) : 0;
    node->call = offset ? fl_read_short_uleb(&cursor) : 0;
    node->call_file = node->call & 1 ? fl_read_short_uleb(&cursor) : 0;
    return !cursor.failed && node->parent_distance <= offset;
}

/* Moves `rows` to the last checkpoint at or before `target`, and returns that row's position. */
static uint64_t seek_checkpoint(fl_cursor *rows, uint64_t target) {
    uint64_t count = fl_min(fl_read_uleb(rows), UINT32_MAX);
    fl_cursor checkpoints = *rows;
    fl_read_ahead(checkpoints, FL_READ_AHEAD_SIZE);
    fl_skip(rows, count * FL_CHECKPOINT_SIZE);
    uint64_t position = 0;
    uint64_t row_offset = 0;
    for (uint64_t low = 0, high = count; low < high;) {
        uint64_t middle = low + (high - low) / 2;
        fl_cursor checkpoint = checkpoints;
        fl_skip(&checkpoint, middle * FL_CHECKPOINT_SIZE);
        uint32_t start = fl_read_u32(&checkpoint);
        if (start <= target) {
            position = start;
            row_offset = fl_read_u32(&checkpoint);
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    fl_skip(rows, row_offset);
    fl_read_ahead(*rows, FL_READ_AHEAD_SIZE / 2);
    return position;
}

/* A row's file and line are relative to its node, which is read only once the row is found. */
FL_INLINE bool find_row(fl_cursor rows, uint64_t position, uint64_t target, fl_match *match) {
    uint64_t node = 0;
    uint64_t line_change = 0;
    uint64_t file_plus_one = 0;
    unsigned code = 0;
    while (position <= target && !rows.failed) {
        unsigned first = fl_read_u8(&rows);
        unsigned length = (first >> FL_ROW_LENGTH_SHIFT) & FL_ROW_MAX_LENGTH;
        position += length ? length : fl_read_uleb(&rows);
        if (first & FL_ROW_NEW_NODE) {
            node += fl_unzigzag(fl_read_short_uleb(&rows));
            line_change = file_plus_one = 0;
        }
        code = first & FL_ROW_LINE_MASK;
        if (code < FL_ROW_LINE_FOLLOWS) {
            line_change += code == FL_ROW_LINE_ZERO ? 0 : (uint64_t)code - FL_ROW_LINE_BIAS;
        } else {
            file_plus_one = code == FL_ROW_FILE_FOLLOWS ? fl_read_uleb(&rows) + 1 : file_plus_one;
            line_change += fl_unzigzag(fl_read_short_uleb(&rows));
        }
    }
    /* Its parents lie before it, and mostly near. */
    fl_read_ahead(fl_cursor_at(match->nodes, node - fl_min(node, FL_READ_AHEAD_SIZE), false),
                  FL_READ_AHEAD_SIZE);
    if (rows.failed || !read_node(match->nodes, node, &match->node)) {
        return false;
    }
    match->node_offset = node;
    match->file = file_plus_one ? file_plus_one - 1 : match->node.file;
    match->line = code == FL_ROW_LINE_ZERO ? 0 : match->node.line + line_change;
    return true;
}

bool fl_record_find(fl_bytes records, uint64_t record_offset, uint64_t function_offset,
                    uint64_t offset, fl_match *match) {
    fl_cursor cursor = fl_cursor_at(records, record_offset, false);
    fl_read_ahead(cursor, FL_READ_AHEAD_SIZE);
    uint64_t target = offset - function_offset;
    if (target >= fl_read_short_uleb(&cursor)) {
        return false;
    }
    match->function_offset = function_offset;
    match->shard = fl_read_short_uleb(&cursor);
    unsigned flags = fl_read_u8(&cursor);
    match->origin = (fl_origin)(flags >> FL_RECORD_ORIGIN_SHIFT & FL_RECORD_ORIGIN_MASK);
    match->is_folded = flags & FL_RECORD_IS_FOLDED;
    match->aliases = fl_read_bytes(&cursor, match->is_folded ? fl_read_uleb(&cursor) : 0);
    match->nodes = fl_read_bytes(&cursor, fl_read_short_uleb(&cursor));
    match->finished = false;
    match->only_name.len = 0;
    target >>= flags & FL_RECORD_SHIFT_MASK;
    uint64_t position = flags & FL_RECORD_HAS_CHECKPOINTS ? seek_checkpoint(&cursor, target) : 0;
    return find_row(cursor, position, target, match);
}

uint64_t fl_record_name_number(fl_bytes records, uint64_t record_offset, uint64_t *shard) {
    fl_cursor cursor = fl_cursor_at(records, record_offset, false);
    fl_read_uleb(&cursor);
    *shard = fl_read_uleb(&cursor);
    if (fl_read_u8(&cursor) & FL_RECORD_IS_FOLDED) {
        fl_skip(&cursor, fl_read_uleb(&cursor));
    }
    fl_read_uleb(&cursor);
    return fl_read_uleb(&cursor);
}

FL_INLINE fl_str string_of(const fl_shard_strings *strings, uint64_t number) {
    if (number == 0 || number > UINT32_MAX) {
        return FL_NO_STR;
    }
    if (strings->slices) {
        return number <= strings->slice_count ? strings->slices[number - 1] : FL_NO_STR;
    }
    return fl_index_text_entry(strings->text, strings->first_entry + number - 1);
}

bool fl_match_next(fl_match *match, fl_level *level) {
    if (match->finished) {
        return false;
    }
    if (FL_UNLIKELY(match->only_name.len)) {
        *level = (fl_level){.symbol = match->only_name, .path = FL_NO_STR};
        match->finished = true;
        return true;
    }
    fl_node node = match->node;
    level->symbol = string_of(&match->strings, node.name);
    level->path = string_of(&match->strings, match->file);
    level->line = (uint32_t)match->line;
    match->node_offset -= node.parent_distance;
    level->is_inlined =
        node.parent_distance && read_node(match->nodes, match->node_offset, &match->node);
    match->finished = !level->is_inlined;
    match->file = node.call & 1 ? node.call_file : match->node.file;
    match->line = match->node.line + fl_unzigzag(node.call >> 1);
    return true;
}

fl_str fl_match_function(const fl_match *match) {
    fl_cursor first_node = fl_cursor_of(match->nodes);
    return fl_str_or(match->only_name, string_of(&match->strings, fl_read_uleb(&first_node)));
}

bool fl_match_next_alias(fl_match *match, fl_str *symbol) {
    fl_cursor cursor = fl_cursor_of(match->aliases);
    *symbol = string_of(&match->strings, fl_read_uleb(&cursor));
    match->aliases = (fl_bytes){cursor.at, fl_cursor_left(&cursor)};
    return !cursor.failed;
}
