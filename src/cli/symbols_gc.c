#include "cli/commands.h"
#include "cli/common_options.h"
#include "io/quantity.h"
#include "store/remote/cleanup.h"

#include <inttypes.h>
#include <stdio.h>

static const fl_option cache_option = {
    "--cache", 0, "DIR", "the cache (default: $FAULTLINE_CACHE, else cache in the store)"};
static const fl_option size_option = {"--max-size", 0, "SIZE", "the most to keep (default: 10GiB)"};
static const fl_option misses_option = {"--misses", 0, NULL,
                                        "also forget which files were missing or malformed"};
static const fl_option all_option = {"--all", 0, NULL, "empty the cache"};

static int clean(fl_cache_settings cache, const char *store) {
    fl_buffer folder = {0};
    if (!cache.folder) {
        fl_put_cache_path(&folder, store);
        cache.folder = fl_buffer_cstring(&folder);
    }
    fl_cleanup done;
    fl_error error;
    bool ok = fl_cache_clean(&cache, 0, &done, &error);
    if (ok) {
        printf("removed %" PRIu64 " (%.1f MB) and kept %" PRIu64 " (%.1f MB) of the files in %s\n",
               done.removed_files, (double)done.removed_size / 1e6, done.kept_files,
               (double)done.kept_size / 1e6, cache.folder);
    }
    fl_buffer_free(&folder);
    return ok ? FL_EXIT_DONE : fl_bad_input(&error);
}

static int run(const fl_call *call) {
    fl_cache_settings cache = fl_default_cache_settings();
    cache.folder = fl_value_of(call, &cache_option);
    const char *size = fl_value_of(call, &size_option);
    if (size && !fl_parse_size(fl_str_of(size), &cache.max_size)) {
        return fl_wrong_usage(call->command, "--max-size takes a size such as 2GB, not '%s'", size);
    }
    if (fl_is_given(call, &misses_option)) {
        cache.expiry.misses = cache.expiry.public_misses = cache.expiry.malformed = 0;
    }
    if (fl_is_given(call, &all_option)) {
        cache.expiry = (fl_cache_expiry){0};
    }
    return call->operand_count
               ? fl_wrong_usage(call->command, "gc takes no PATH: use --store or --cache")
               : clean(cache, fl_value_of(call, &fl_store_option));
}

const fl_command fl_symbols_gc_command = {
    .name = "symbols gc",
    .summary = "Clean the cache of symbol sources",
    .usage = "[--store DIR | --cache DIR] [OPTION]...",
    .about = "Removes what has expired, and then the least recently used until the cache fits. "
             "What was added or uploaded always stays.",
    .examples = FL_LIST(char, "faultline symbols gc --max-size 2GB --misses"),
    .options = FL_LIST(fl_option, &fl_store_option, &cache_option, &size_option, &misses_option,
                       &all_option),
    .run = run};
