#include "store/symbols.h"

#include "base/cursor.h"
#include "base/file.h"
#include "store/companions.h"

static bool use_index(fl_symbols *symbols, fl_error *error) {
    fl_cursor ranges = fl_cursor_of(symbols->file.index.parts[FL_PART_CODE_RANGES]);
    while (fl_cursor_left(&ranges)) {
        fl_range range = {.start = fl_read_u64(&ranges)};
        range.end = fl_read_u64(&ranges);
        if (!fl_vec_push(&symbols->executable, range)) {
            return fl_fail_memory(error);
        }
    }
    return fl_index_text_reserve(&symbols->file.index.text) || fl_fail_memory(error);
}

static bool use_object(fl_symbols *symbols, fl_error *error) {
    const fl_extra_files *extras = &symbols->extras;
    fl_plan_inputs inputs = {.debug = &symbols->file.object,
                             .name = symbols->identity.name,
                             .symbol_map = fl_bytes_as_str(extras->symbol_map),
                             .path = symbols->path,
                             .ignores_debug_map = extras->is_confined};
    fl_buffer debug_path = {0};
    if (!fl_object_has_dwarf(inputs.debug) && !inputs.debug->contents.len &&
        !extras->stands_alone && !extras->is_confined &&
        fl_find_separate_debug_file(symbols->path, inputs.debug, &symbols->separate_debug_file,
                                    &debug_path)) {
        inputs.binary = inputs.debug;
        inputs.debug = &symbols->separate_debug_file.object;
    }
    if (!extras->is_confined &&
        fl_find_supplement(inputs.binary ? fl_buffer_cstring(&debug_path) : symbols->path,
                           inputs.debug, &symbols->supplement)) {
        inputs.supplement = &symbols->supplement.object;
    }
    fl_buffer_free(&debug_path);
    if (extras->binary.object.format) {
        inputs.binary = &extras->binary.object;
    }
    if (!fl_plan_open(&symbols->plan, &inputs, error)) {
        return false;
    }
    symbols->identity = symbols->plan.identity;
    symbols->executable = symbols->plan.executable;
    symbols->on_demand = fl_on_demand_create(&symbols->plan);
    return symbols->on_demand || fl_fail_memory(error);
}

void fl_extra_files_close(fl_extra_files *extras) {
    fl_debug_file_close(&extras->binary);
    fl_file_unmap(&extras->symbol_map);
}

fl_symbols *fl_symbols_create(fl_debug_file *file, fl_extra_files *extras, const char *path,
                              fl_error *error) {
    fl_symbols *symbols = calloc(1, sizeof *symbols);
    if (!symbols) {
        fl_debug_file_close(file);
        fl_extra_files_close(extras);
        fl_fail_memory(error);
        return NULL;
    }
    symbols->file = *file;
    symbols->extras = *extras;
    symbols->identity = file->identity;
    symbols->path = path;
    fl_name_cache_init(&symbols->names);
    if (!(file->is_index ? use_index(symbols, error) : use_object(symbols, error))) {
        fl_symbols_destroy(symbols);
        return NULL;
    }
    return symbols;
}

void fl_symbols_destroy(fl_symbols *symbols) {
    if (!symbols) {
        return;
    }
    if (symbols->file.is_index) {
        fl_vec_free(&symbols->executable);
        fl_index_text_release(&symbols->file.index.text);
    } else {
        fl_on_demand_destroy(symbols->on_demand);
        fl_plan_close(&symbols->plan);
    }
    fl_debug_file_close(&symbols->file);
    fl_debug_file_close(&symbols->separate_debug_file);
    fl_debug_file_close(&symbols->supplement);
    fl_extra_files_close(&symbols->extras);
    fl_name_cache_free(&symbols->names);
    free(symbols);
}
