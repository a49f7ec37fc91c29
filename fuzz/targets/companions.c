/* Files that are read together. The parts are a dyld shared cache and its other files; or a debug
 * file, its binary, dwz's supplement, a BCSymbolMap, and the plist that names that. */
#include "object/object.h"
#include "store/debug_file.h"
#include "store/symbol_maps.h"
#include "support/debug_files.h"
#include "support/field_mutator.h"
#include "support/parts.h"
#include "support/scratch.h"
#include "support/target.h"

FUZZ_MUTATE_FIELDS

enum { LIBRARIES_OPENED = 4 };

static void use_shared_cache(const char *path) {
    fl_dyld_cache cache;
    bool is_open = fl_dyld_cache_open(&cache, path, NULL);
    for (size_t i = 0; is_open && i < fl_min(cache.images.count, LIBRARIES_OPENED); i++) {
        fl_debug_file file;
        if (fl_debug_file_open_cached(&file, &cache, i, cache.images.items[i].path, NULL)) {
            fuzz_index_object(&file.object);
        }
        fl_debug_file_close(&file);
    }
    fl_dyld_cache_close(&cache);
}

static void read_shared_cache(fl_bytes input, fl_arena *arena) {
    static const char *const names[] = {
        "cache",    "cache.symbols",     "cache.1",           "cache.2",
        "cache.01", "cache.25.dylddata", "cache.dyldlinkedit"};
    fl_buffer main_path = {0};
    for (size_t i = 0; i < FL_COUNT(names); i++) {
        fl_bytes file = fuzz_next_part(&input, arena);
        if (file.len) {
            fl_dyld_cache_is_part(fuzz_scratch_put(arena, names[i], file), file, &main_path);
        }
    }
    fl_buffer_free(&main_path);
    use_shared_cache(fuzz_scratch_path(arena, names[0]));
    fuzz_scratch_remove(arena);
}

static const fl_object *open_next(fl_object *object, fl_bytes *input, fl_arena *arena) {
    return fl_object_open(fuzz_next_part(input, arena), object, NULL) ? object : NULL;
}

static void read_debug_files(fl_bytes input, fl_arena *arena) {
    fl_object debug;
    fl_object binary;
    fl_object supplement;
    fl_plan_inputs inputs = {.name = FL_STR("input"), .path = "input", .ignores_debug_map = true};
    inputs.debug = open_next(&debug, &input, arena);
    inputs.binary = open_next(&binary, &input, arena);
    inputs.supplement = open_next(&supplement, &input, arena);
    inputs.symbol_map = fl_bytes_as_str(fuzz_next_part(&input, arena));
    fl_read_original_id(fl_bytes_as_str(input), &(fl_uuid){{0}});
    if (inputs.debug) {
        fuzz_index_files(&inputs);
    }
    fl_object_close(&debug);
    fl_object_close(&binary);
    fl_object_close(&supplement);
}

void fuzz(fl_bytes input) {
    fl_arena arena = {0};
    (fl_dyld_cache_has_magic(input) ? read_shared_cache : read_debug_files)(input, &arena);
    fl_arena_free(&arena);
}
