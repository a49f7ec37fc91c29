#include "store/scan_scripts.h"

#include "base/file.h"
#include "io/text.h"
#include "remap/sourcemap/links.h"
#include "store/scripts/bundle.h"

static bool has_script_suffix(fl_str path) {
    return fl_str_iends(path, ".js") || fl_str_iends(path, ".mjs") || fl_str_iends(path, ".cjs") ||
           fl_str_iends(path, ".bundle") || fl_str_iends(path, ".jsbundle");
}

/* Linkers write files called `.map` too. */
static bool starts_like_map(fl_str start) {
    fl_str_eat(&start, "\xef\xbb\xbf");
    start = fl_str_trim_start(start);
    return fl_str_starts(start, "{") || fl_str_starts(start, ")]}") || fl_text_is_wide(start);
}

static bool is_called_map(fl_str path) {
    return fl_str_iends(path, ".map") || fl_str_iends(path, ".map.json");
}

bool fl_is_script_or_map(const char *path, fl_bytes start) {
    return is_called_map(fl_str_of(path))
               ? starts_like_map(fl_bytes_as_str(start))
               : has_script_suffix(fl_str_of(path)) && !fl_debug_file_has_magic(start);
}

static bool file_passes(const char *path, bool (*test)(fl_str text)) {
    fl_bytes contents = {0};
    bool passes = fl_file_map(path, &contents, NULL) && test(fl_bytes_as_str(contents));
    fl_file_unmap(&contents);
    return passes;
}

static bool has_mappings(fl_str text) {
    return fl_str_find(text, "\"mappings\"") != FL_NOT_FOUND;
}

static bool holds_map(fl_str text) {
    return fl_str_starts(fl_script_map_url(text), "data:");
}

static void add(fl_scan_state *s, fl_artifact artifact) {
    fl_script_shelf *shelf = &s->catalog->scripts;
    artifact.url = fl_arena_str(&shelf->arena, fl_str_of(artifact.file.path));
    artifact.file.path = artifact.url.ptr;
    if (artifact.file.path) {
        fl_script_shelf_add(shelf, artifact);
    }
    s->out_of_memory |= !artifact.file.path || shelf->out_of_memory;
    s->found_companion |= artifact.is_map;
}

/* `app.js` and `app.js.map` are of use only together. No link in a file is followed. */
static void add_twin(fl_scan_state *s, fl_str path, bool is_map) {
    fl_buffer twin = {0};
    struct stat status;
    fl_put_str(&twin, is_map ? fl_str_drop_last(path, strlen(".map")) : path);
    fl_put(&twin, is_map ? "" : ".map");
    if (stat(fl_buffer_cstring(&twin), &status) == 0 && S_ISREG(status.st_mode) &&
        fl_scan_is_first_visit(s, &s->catalog->seen_files, &status)) {
        add(s, (fl_artifact){
                   .file.path = fl_buffer_cstring(&twin), .is_map = !is_map, .was_named = true});
    }
    fl_buffer_free(&twin);
}

bool fl_scan_script(fl_scan_state *s, const char *path, fl_bytes start, fl_whereabouts where) {
    fl_str name = fl_str_of(path);
    bool was_named = s->is_file_named && !where.zip_member;
    bool is_map = starts_like_map(fl_bytes_as_str(start)) &&
                  (is_called_map(name) || (was_named && file_passes(path, has_mappings)));
    if (!is_map && !fl_is_script_or_map(path, start)) {
        return false;
    }
    add(s, (fl_artifact){
               .file = {.path = path, .where = where}, .is_map = is_map, .was_named = was_named});
    if (was_named && (!is_map || fl_str_iends(name, ".map"))) {
        add_twin(s, name, is_map);
    }
    s->found_companion =
        s->found_companion || was_named || (!where.zip_member && file_passes(path, holds_map));
    return true;
}

bool fl_catalog_gather_scripts(fl_catalog *catalog) {
    fl_script_shelf *shelf = &catalog->scripts;
    if (shelf->unpaired.count) {
        fl_script_shelf_pair(shelf, (fl_script_label){0});
    }
    while (catalog->gathered_bundles < catalog->source_bundles.count) {
        fl_attached_file *bundle = &catalog->source_bundles.items[catalog->gathered_bundles++];
        uint64_t size = fl_script_shelf_add_bundle(shelf, bundle);
        bundle->kind = size ? FL_ORIGINAL_SOURCE_MAP : bundle->kind;
        catalog->bundled_script_size += size;
    }
    return !shelf->out_of_memory;
}
