/* Mach-O and ELF images, universal files and dyld shared caches. */
#include "store/debug_file.h"
#include "support/debug_files.h"
#include "support/field_mutator.h"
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

void fuzz(fl_bytes input) {
    if (fl_dyld_cache_has_magic(input)) {
        use_shared_cache(fuzz_file(input));
    } else {
        fuzz_debug_file(input);
    }
}
