#include "debuginfo/pdb/imports.h"

/* An imported id has the top bit, then 11 bits for its source and 20 for its place in that. */
enum { PLACE_BITS = 20, SOURCE_MASK = 0x7ff };

bool fl_pdb_imports_start(fl_pdb_imports *imports, fl_bytes table) {
    bool ok = true;
    imports->sources.count = 0;
    for (fl_cursor cursor = fl_cursor_of(table); ok && fl_cursor_left(&cursor);) {
        fl_bytes source = fl_cv_rest(&cursor);
        fl_skip(&cursor, 4); /* its name */
        fl_skip(&cursor, (uint64_t)fl_read_u32(&cursor) * sizeof(uint32_t));
        source.len -= fl_cursor_left(&cursor);
        ok = fl_vec_push(&imports->sources, source);
    }
    return ok;
}

static bool read_exports(fl_pdb_imports *imports, const fl_pdb_file *pdb, uint64_t module) {
    fl_arena scratch = {0};
    fl_bytes tables;
    bool ok = fl_pdb_read_tables(pdb, &pdb->modules.items[module], &scratch, &tables);
    for (fl_cursor cursor = fl_cursor_of(tables); ok && fl_cursor_left(&cursor);) {
        fl_cv_record table = fl_cv_read_subsection(&cursor);
        while (ok && table.kind == DEBUG_S_CROSSSCOPEEXPORTS && fl_cursor_left(&table.body)) {
            uint32_t own = fl_read_u32(&table.body);
            uint32_t id = fl_read_u32(&table.body);
            ok = !id || fl_map_put(&imports->exports, module << 32 | own, id);
        }
    }
    fl_arena_free(&scratch);
    return ok && fl_map_put(&imports->modules_read, module, 1);
}

bool fl_pdb_imports_resolve(fl_pdb_imports *imports, const fl_pdb_file *pdb, uint32_t *id) {
    if (*id <= INT32_MAX) {
        return true;
    }
    uint32_t number = *id >> PLACE_BITS & SOURCE_MASK;
    uint64_t place = *id & ((1U << PLACE_BITS) - 1);
    fl_cursor source = fl_cursor_of(number < imports->sources.count ? imports->sources.items[number]
                                                                    : (fl_bytes){0});
    fl_str name = fl_bytes_string_at(pdb->strings, fl_read_u32(&source));
    fl_skip(&source, (1 + place) * sizeof(uint32_t)); /* the count, and earlier ids */
    uint32_t own = fl_read_u32(&source);
    uint64_t module = fl_map_get(&pdb->modules_by_name, fl_pdb_module_key(name));
    *id = 0;
    if (source.failed || !module--) {
        return true;
    }
    bool ok = fl_map_get(&imports->modules_read, module) || read_exports(imports, pdb, module);
    *id = (uint32_t)fl_map_get(&imports->exports, module << 32 | own);
    return ok;
}

void fl_pdb_imports_free(fl_pdb_imports *imports) {
    fl_vec_free(&imports->sources);
    fl_map_free(&imports->exports);
    fl_map_free(&imports->modules_read);
}
