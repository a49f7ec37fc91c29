#include "store/unwind_file.h"

#include "base/cursor.h"
#include "base/file.h"
#include "base/output_file.h"

bool fl_unwind_file_write(const char *path, const fl_unwind_tables *tables, fl_error *error) {
    fl_output_file file;
    if (!fl_output_file_open(&file, path, error)) {
        return false;
    }
    const uint32_t header[] = {FL_UNWIND_VERSION, FL_UNWIND_KIND_COUNT};
    fl_output_file_write(&file, FL_STR(FL_UNWIND_MAGIC));
    fl_output_file_write(&file, (fl_str){(const char *)header, sizeof header});
    for (size_t kind = 0; kind < FL_UNWIND_KIND_COUNT; kind++) {
        uint64_t size = tables->of[kind].len;
        fl_output_file_write(&file, (fl_str){(const char *)&size, sizeof size});
        fl_output_file_write(&file, fl_bytes_as_str(tables->of[kind]));
    }
    return fl_output_file_commit(&file, error);
}

bool fl_unwind_file_read(fl_bytes file, fl_unwind_tables *tables) {
    *tables = (fl_unwind_tables){0};
    fl_cursor cursor = fl_cursor_of(file);
    fl_str magic = fl_bytes_as_str(fl_read_bytes(&cursor, strlen(FL_UNWIND_MAGIC)));
    if (!fl_str_is(magic, FL_UNWIND_MAGIC) || fl_read_u32(&cursor) != FL_UNWIND_VERSION) {
        return false;
    }
    uint32_t count = fl_read_u32(&cursor);
    fl_unwind_tables found = {0};
    for (uint32_t kind = 0; kind < count && kind < FL_UNWIND_KIND_COUNT; kind++) {
        found.of[kind] = fl_read_bytes(&cursor, fl_read_u64(&cursor));
    }
    *tables = cursor.failed ? *tables : found;
    return !cursor.failed;
}

static void unmap(void *mapping) {
    fl_file_unmap(mapping);
    free(mapping);
}

static void *map(const char *path) {
    fl_bytes *mapping = calloc(1, sizeof *mapping);
    if (mapping && !fl_file_map(path, mapping, NULL)) {
        free(mapping);
        return NULL;
    }
    return mapping;
}

fl_unwind_tables fl_borrow_unwind_file(fl_loans *loans, const char *path, bool *is_malformed) {
    static const fl_file_kind kind = {.open = map, .close = unmap};
    const fl_bytes *mapping = fl_borrow(loans, path, &kind, is_malformed);
    fl_unwind_tables tables = {0};
    *is_malformed |= mapping && !fl_unwind_file_read(*mapping, &tables);
    return tables;
}
