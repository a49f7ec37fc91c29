#include "store/unwind_shelf.h"

#include "base/file.h"
#include "store/layout.h"
#include "store/unwind_file.h"

static const fl_made_tables *make(fl_unwind_shelf *shelf, const fl_catalog_entry *entry) {
    fl_made_tables *made = calloc(1, sizeof *made);
    if (!made || !fl_vec_push(&shelf->made, made)) {
        free(made);
        return NULL;
    }
    fl_debug_file file = {0};
    if (fl_catalog_entry_open_file(entry, NULL, &file, NULL)) {
        fl_tables_make(made, &file, NULL);
    }
    fl_debug_file_close(&file);
    fl_map_put(&shelf->made_by_entry, (uintptr_t)entry, (uintptr_t)made);
    return made;
}

void fl_unwind_shelf_add_entry(fl_unwind_shelf *shelf, const fl_catalog_entry *entry,
                               fl_unwind_tables *tables) {
    if (!fl_entry_may_unwind(entry)) {
        return;
    }
    const fl_made_tables *made = fl_map_get_pointer(&shelf->made_by_entry, (uintptr_t)entry);
    made = made ? made : make(shelf, entry);
    if (made) {
        fl_unwind_tables_join(tables, &made->tables);
    }
}

/* Its place among the shelf's, from 1, or 0. */
static size_t map_stored(fl_unwind_shelf *shelf, const char *store, fl_uuid id) {
    fl_buffer path = {0};
    fl_bytes mapping = {0};
    fl_store_unwind_path(&path, store, id);
    bool ok = fl_file_map(fl_buffer_cstring(&path), &mapping, NULL) &&
              fl_vec_push(&shelf->stored, mapping);
    fl_buffer_free(&path);
    if (!ok) {
        fl_file_unmap(&mapping);
        return 0;
    }
    fl_map_put(&shelf->stored_by_id, fl_uuid_hash(id), shelf->stored.count);
    return shelf->stored.count;
}

void fl_unwind_shelf_add_stored(fl_unwind_shelf *shelf, const char *store, fl_uuid id,
                                fl_unwind_tables *tables) {
    size_t number = fl_map_get(&shelf->stored_by_id, fl_uuid_hash(id));
    number = number || !*store ? number : map_stored(shelf, store, id);
    fl_unwind_tables stored;
    if (number && fl_unwind_file_read(shelf->stored.items[number - 1], &stored)) {
        fl_unwind_tables_join(tables, &stored);
    }
}

void fl_unwind_shelf_free(fl_unwind_shelf *shelf) {
    for (size_t i = 0; i < shelf->made.count; i++) {
        fl_made_tables_free(shelf->made.items[i]);
        free(shelf->made.items[i]);
    }
    for (size_t i = 0; i < shelf->stored.count; i++) {
        fl_file_unmap(&shelf->stored.items[i]);
    }
    fl_vec_free(&shelf->made);
    fl_vec_free(&shelf->stored);
    fl_map_free(&shelf->made_by_entry);
    fl_map_free(&shelf->stored_by_id);
}
