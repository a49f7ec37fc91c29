#include "debuginfo/dwarf/line_header.h"

#include "base/path.h"

enum { MAX_PATH_PART_LENGTH = 8192 };

static fl_line_file read_inline_name(fl_cursor *cursor) {
    fl_str name = fl_read_cstring(cursor);
    return (fl_line_file){.name = {.number = name.len, .text = name.ptr, .form = DW_FORM_string}};
}

static bool add(fl_line_header *header, bool is_file, fl_line_file entry) {
    bool added =
        is_file ? fl_vec_push(&header->files, entry) : fl_vec_push(&header->folders, entry);
    header->out_of_memory |= !added;
    return added;
}

bool fl_line_header_add_file(fl_line_header *header, fl_cursor *cursor) {
    fl_line_file file = read_inline_name(cursor);
    if (file.name.number == 0) {
        return false;
    }
    file.folder = fl_read_uleb(cursor);
    fl_read_uleb(cursor);
    fl_read_uleb(cursor);
    return add(header, true, file);
}

/* Before version 5, folder 0 is the compilation folder and there is no file 0. */
static void read_lists(fl_line_header *header, fl_cursor *cursor) {
    fl_line_file folder = {0};
    while (add(header, false, folder)) {
        folder = read_inline_name(cursor);
        if (folder.name.number == 0) {
            break;
        }
    }
    bool more = add(header, true, (fl_line_file){0});
    while (more) {
        more = fl_line_header_add_file(header, cursor);
    }
}

static void read_described_list(fl_line_header *header, fl_cursor *cursor, bool is_file) {
    uint8_t field_count = fl_read_u8(cursor);
    fl_cursor formats = *cursor;
    for (unsigned i = 0; i < 2U * field_count; i++) {
        fl_read_uleb(cursor);
    }
    uint64_t count = fl_read_uleb(cursor);
    if (count > fl_cursor_left(cursor)) {
        fl_cursor_fail(cursor);
    }
    for (uint64_t i = 0; i < count && !cursor->failed; i++) {
        fl_line_file entry = {0};
        fl_cursor format = formats;
        for (unsigned field = 0; field < field_count; field++) {
            uint64_t content = fl_read_uleb(&format);
            fl_dwarf_value value;
            fl_dwarf_read_any(cursor, fl_read_uleb(&format), header->encoding, &value);
            entry.name = content == DW_LNCT_path ? value : entry.name;
            entry.folder = content == DW_LNCT_directory_index ? value.number : entry.folder;
        }
        add(header, is_file, entry);
    }
}

bool fl_line_header_read(fl_line_header *header, const fl_dwarf_unit *unit,
                         const fl_dwarf_entry *root) {
    header->unit = unit;
    header->compilation_folder = fl_dwarf_string(unit, fl_entry_value(root, FL_SLOT_COMP_DIR));
    header->folders.count = header->files.count = header->table_size = 0;
    header->program = fl_cursor_of((fl_bytes){0});
    if (!fl_entry_value(root, FL_SLOT_STMT_LIST)) {
        return true;
    }
    fl_dwarf_encoding *encoding = &header->encoding;
    fl_cursor section =
        fl_dwarf_cursor(unit->dwarf, FL_DEBUG_LINE, fl_entry_number(root, FL_SLOT_STMT_LIST));
    fl_cursor table =
        fl_read_cursor(&section, fl_dwarf_read_length(&section, &encoding->offset_size));
    header->table_size = fl_cursor_left(&table);
    uint16_t version = fl_read_u16(&table);
    encoding->version = (uint8_t)version;
    encoding->address_size = unit->header->encoding.address_size;
    fl_skip(&table, version >= 5 ? 2 : 0);
    fl_cursor cursor = fl_read_cursor(&table, fl_read_sized(&table, encoding->offset_size));
    header->instruction_size = fl_read_u8(&cursor);
    fl_skip(&cursor, version >= 4 ? 2 : 1);
    header->line_base = (int8_t)fl_read_u8(&cursor);
    header->line_range = fl_read_u8(&cursor);
    header->opcode_base = fl_read_u8(&cursor);
    header->operand_counts = fl_read_bytes(&cursor, (uint64_t)header->opcode_base - 1);
    if (cursor.failed || version < 2 || version > 5 || header->line_range == 0) {
        return false;
    }
    if (version == 5) {
        read_described_list(header, &cursor, false);
        read_described_list(header, &cursor, true);
    } else {
        read_lists(header, &cursor);
    }
    header->program = table;
    return !cursor.failed;
}

static fl_str path_part(const fl_line_header *header, const fl_line_file *entry) {
    fl_str whole = fl_dwarf_string(header->unit, &entry->name);
    fl_str kept = fl_str_take(whole, MAX_PATH_PART_LENGTH);
    header->info->bytes_read += whole.len - kept.len; /* finding its end was work too */
    return kept;
}

uint32_t fl_line_header_join_path(fl_line_header *header, uint64_t file) {
    if (!header->unit) { /* every path was joined while it lived, so this file has no name */
        return 0;
    }
    if (header->info->bytes_read > fl_max_text_size(header->unit->dwarf->size)) {
        header->info->is_damaged = true;
        return 0;
    }
    fl_line_file *entry = &header->files.items[file];
    fl_str parts[] = {fl_str_take(header->compilation_folder, MAX_PATH_PART_LENGTH), FL_NO_STR,
                      path_part(header, entry)};
    if (!parts[2].len) {
        return 0;
    }
    if (entry->folder < header->folders.count) {
        parts[1] = path_part(header, &header->folders.items[entry->folder]);
    }
    /* Version 5's folder 0 is the compilation folder itself, even when it is relative. */
    size_t first = entry->folder == 0 && parts[1].len;
    fl_path_join_source(&header->joined, parts + first, FL_COUNT(parts) - first);
    fl_str path = fl_arena_str(header->paths, fl_buffer_str(&header->joined));
    if (header->joined.failed || !path.ptr || !fl_vec_push(&header->info->strings, path)) {
        header->out_of_memory = true;
        return 0;
    }
    header->info->bytes_read += path.len;
    entry->string = (uint32_t)header->info->strings.count - 1;
    return entry->string;
}

void fl_line_header_free(fl_line_header *header) {
    fl_vec_free(&header->folders);
    fl_vec_free(&header->files);
    fl_buffer_free(&header->joined);
}
