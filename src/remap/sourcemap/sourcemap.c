#include "remap/sourcemap/sourcemap.h"

#include "base/sort.h"
#include "io/json_extent.h"
#include "io/json_mending.h"
#include "io/text.h"
#include "remap/sourcemap/decode.h"
#include "remap/sourcemap/generated_scopes.h"

static fl_str without_mark(fl_str text) {
    fl_str_eat(&text, "\xef\xbb\xbf");
    return text;
}

/* Servers may put a line before the JSON, so that no page can run it as a script. */
static fl_str without_guard(fl_str text) {
    if (fl_str_starts(text, ")]}")) {
        fl_str_next_part(&text, '\n');
    }
    return text;
}

static bool decode_text(fl_sourcemap *map, fl_str text, fl_error *error) {
    fl_json root;
    const char *cause = NULL;
    fl_json_document *document = fl_json_parse_leniently(text, &root, &cause);
    if (!document) {
        fl_json_extent extent = fl_json_measure(text);
        return fl_fail(error, "bad JSON at byte %zu: %s", extent.offset,
                       extent.fault ? extent.fault : cause);
    }
    bool ok = fl_sourcemap_decode(map, root, error);
    fl_json_destroy(document);
    return ok;
}

static bool decode_file(fl_sourcemap *map, fl_str text, fl_error *error) {
    fl_buffer narrowed = {0};
    bool ok = (!fl_text_is_wide(text) || fl_text_clean(text, &narrowed, &text, error)) &&
              decode_text(map, without_guard(without_mark(text)), error);
    fl_buffer_free(&narrowed);
    return ok || fl_fail_in(error, "not a valid source map");
}

static bool order_segments(fl_sourcemap *map) {
    if (!fl_vec_sort(&map->segments)) {
        return false;
    }
    for (size_t i = 0; i < map->segments.count; i += FL_SIGNPOST_SPACING) {
        if (!fl_vec_push(&map->signposts, map->segments.items[i].generated)) {
            return false;
        }
    }
    return true;
}

static bool count_scopes_passed(fl_sourcemap *map) {
    size_t passed = 0;
    for (size_t i = 0; i <= map->signposts.count; i++) {
        fl_text_key key = i < map->signposts.count ? map->signposts.items[i] : UINT64_MAX;
        while (passed < map->generated_scopes.count &&
               map->generated_scopes.items[passed].start <= key) {
            passed++;
        }
        if (!fl_vec_push(&map->scopes_passed, (uint32_t)passed)) {
            return false;
        }
    }
    return true;
}

static bool load(fl_sourcemap *map, fl_str text, fl_str script, fl_error *error) {
    if (fl_max(text.len, script.len) > FL_MAX_SOURCEMAP_SIZE) {
        return fl_fail(error, "a source map or its script is larger than the limit of %d MiB",
                       FL_MAX_SOURCEMAP_SIZE >> 20);
    }
    if (!decode_file(map, text, error)) {
        return false;
    }
    /* With function maps, the script may well be bytecode. */
    bool ok = order_segments(map) &&
              (map->has_function_maps || fl_add_generated_scopes(map, without_mark(script))) &&
              count_scopes_passed(map);
    return ok || fl_fail_memory(error);
}

fl_sourcemap *fl_sourcemap_open(fl_str text, fl_str script, fl_error *error) {
    fl_sourcemap *map = calloc(1, sizeof *map);
    if (map ? load(map, text, script, error) : fl_fail_memory(error)) {
        return map;
    }
    fl_sourcemap_close(map);
    return NULL;
}

void fl_sourcemap_close(fl_sourcemap *map) {
    if (!map) {
        return;
    }
    fl_vec_free(&map->segments);
    fl_vec_free(&map->signposts);
    fl_vec_free(&map->sources);
    fl_vec_free(&map->names);
    fl_vec_free(&map->original_scopes);
    fl_vec_free(&map->generated_scopes);
    fl_vec_free(&map->scopes_passed);
    fl_vec_free(&map->module_lines);
    fl_arena_free(&map->arena);
    free(map);
}

fl_uuid fl_sourcemap_debug_id(const fl_sourcemap *map) {
    return map->debug_id;
}

bool fl_sourcemap_has_function_maps(const fl_sourcemap *map) {
    return map->has_function_maps;
}

size_t fl_sourcemap_memory(const fl_sourcemap *map) {
    return map->arena.total + map->segments.count * sizeof(fl_segment) +
           map->sources.count * sizeof(fl_mapped_source) + map->names.count * sizeof(fl_str) +
           (map->original_scopes.count + map->generated_scopes.count) * sizeof(fl_scope_change);
}
