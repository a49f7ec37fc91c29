#include "store/symbol_maps.h"

#include "base/file.h"
#include "base/path.h"
#include "io/folder.h"

/* From DWARF/App: DWARF, Resources, Contents, the dSYM, dSYMs and the .xcarchive. */
enum { MAX_LEVELS_UP = 6 };

void fl_symbol_maps_free(fl_symbol_maps *maps) {
    fl_vec_free(&maps->seen);
    fl_map_free(&maps->original_ids);
    fl_map_free(&maps->files);
    fl_arena_free(&maps->arena);
}

static bool read_name(const char *path, const char *extension, fl_uuid *id) {
    fl_str name = fl_path_basename(fl_str_of(path));
    return fl_uuid_eat(&name, id) && fl_str_iis(name, extension);
}

bool fl_is_symbol_map(const char *path) {
    return read_name(path, ".bcsymbolmap", &(fl_uuid){{0}});
}

bool fl_is_uuid_plist(const char *path) {
    return read_name(path, ".plist", &(fl_uuid){{0}});
}

static bool note_seen(fl_symbol_maps *maps, fl_attached_file file) {
    file.path = fl_arena_str(&maps->arena, fl_str_of(file.path)).ptr;
    return file.path && fl_vec_push(&maps->seen, file);
}

bool fl_symbol_maps_add(fl_symbol_maps *maps, const char *path, fl_whereabouts where) {
    fl_uuid id;
    if (!read_name(path, ".bcsymbolmap", &id) || fl_map_get(&maps->files, fl_uuid_hash(id))) {
        return true;
    }
    if (!note_seen(maps, (fl_attached_file){FL_ORIGINAL_SYMBOL_MAP, id, path, where})) {
        return false;
    }
    const void *kept =
        fl_arena_copy(&maps->arena, fl_vec_last(&maps->seen), 1, sizeof(fl_attached_file));
    return kept && fl_map_put(&maps->files, fl_uuid_hash(id), (uintptr_t)kept);
}

/* In both the XML and the binary form, the first UUID after the key is its value. */
bool fl_read_original_id(fl_str text, fl_uuid *original) {
    text = fl_str_take(text, FL_MAX_UUID_PLIST_SIZE);
    for (text = fl_str_drop(text, fl_str_find(text, "DBGOriginalUUID")); text.len;
         text = fl_str_drop(text, 1)) {
        if (fl_uuid_eat(&text, original)) {
            return true;
        }
    }
    return false;
}

bool fl_symbol_maps_add_plist(fl_symbol_maps *maps, const char *path, fl_whereabouts where,
                              fl_str text) {
    fl_uuid id;
    fl_uuid original;
    if (!read_name(path, ".plist", &id) || fl_map_get(&maps->original_ids, fl_uuid_hash(id)) ||
        !fl_read_original_id(text, &original)) {
        return true;
    }
    const void *kept = fl_arena_copy(&maps->arena, &original, 1, sizeof original);
    return kept && note_seen(maps, (fl_attached_file){FL_ORIGINAL_UUID_MAP, id, path, where}) &&
           fl_map_put(&maps->original_ids, fl_uuid_hash(id), (uintptr_t)kept);
}

bool fl_symbol_maps_add_file(fl_symbol_maps *maps, const char *path) {
    fl_bytes text;
    if (!fl_is_uuid_plist(path) || !fl_file_map(path, &text, NULL)) {
        return fl_symbol_maps_add(maps, path, (fl_whereabouts){0});
    }
    bool ok = fl_symbol_maps_add_plist(maps, path, (fl_whereabouts){0}, fl_bytes_as_str(text));
    fl_file_unmap(&text);
    return ok;
}

static bool add_found_file(void *maps, const char *path) {
    return fl_symbol_maps_add_file(maps, path);
}

/* Every dSYM comes here, so the likely names are tried and no folder is listed. */
static void search_for_plist(fl_symbol_maps *maps, fl_uuid id, const char *dwarf_path) {
    static const char *const folders[] = {"..", "."};
    static const fl_uuid_style styles[] = {FL_UUID_APPLE, FL_UUID_DASHED};
    fl_str folder = fl_path_dirname(fl_str_of(dwarf_path));
    fl_buffer path = {0};
    for (size_t i = 0; i < FL_COUNT(folders); i++) {
        for (size_t j = 0; j < FL_COUNT(styles); j++) {
            path.len = 0;
            fl_printf(&path, "%.*s/%s/%s.plist", FL_STR_ARG(folder), folders[i],
                      fl_uuid_format(id, styles[j]).text);
            fl_symbol_maps_add_file(maps, fl_buffer_cstring(&path));
        }
    }
    fl_buffer_free(&path);
}

static void search_for_map(fl_symbol_maps *maps, fl_uuid original, const char *dwarf_path) {
    fl_buffer folder = {0};
    fl_buffer pattern = {0};
    fl_put_str(&folder, fl_path_dirname(fl_str_of(dwarf_path)));
    fl_printf(&pattern, "BCSymbolMaps/%s.bcsymbolmap",
              fl_uuid_format(original, FL_UUID_APPLE).text);
    const char *in_subfolder = fl_buffer_cstring(&pattern);
    const char *in_folder = fl_path_basename(fl_str_of(in_subfolder)).ptr;
    for (int level = 0; level < MAX_LEVELS_UP && !fl_map_get(&maps->files, fl_uuid_hash(original));
         level++) {
        fl_folder_glob(fl_buffer_cstring(&folder), in_folder, add_found_file, maps);
        fl_folder_glob(fl_buffer_cstring(&folder), in_subfolder, add_found_file, maps);
        fl_put(&folder, "/..");
    }
    fl_buffer_free(&folder);
    fl_buffer_free(&pattern);
}

const fl_attached_file *fl_symbol_maps_find(fl_symbol_maps *maps, fl_uuid id,
                                            const char *dwarf_path) {
    if (!fl_map_get(&maps->original_ids, fl_uuid_hash(id))) {
        search_for_plist(maps, id, dwarf_path);
    }
    const fl_uuid *original = fl_map_get_pointer(&maps->original_ids, fl_uuid_hash(id));
    if (original) {
        search_for_map(maps, *original, dwarf_path);
    }
    /* A build that was not compiled again has no plist, and its map has its own UUID. */
    return fl_map_get_pointer(&maps->files, fl_uuid_hash(original ? *original : id));
}
