#include "store/places.h"

#include "base/file.h"
#include "io/folder.h"
#include "store/companions.h"
#include "store/layout.h"
#include "store/scan.h"

enum { MAX_BUILD_ID_SIZE = 64 };

bool fl_places_init(fl_places *places, const char *store, fl_error *error) {
    *places = (fl_places){0};
    fl_arena *arena = &places->arena;
    const char *home = getenv("HOME");
    fl_buffer path = {0};
    fl_put_store_path(&path, store);
    places->store = path.failed ? NULL : fl_arena_str(arena, fl_buffer_str(&path)).ptr;
    places->xcode =
        home && *home ? fl_arena_printf(arena, "%s/Library/Developer/Xcode", home).ptr : "";
    fl_buffer_free(&path);
    return places->store && places->xcode ? fl_store_check_version(places->store, error)
                                          : fl_fail_memory(error);
}

void fl_places_free(fl_places *places) {
    fl_device_support_free(&places->devices);
    fl_arena_free(&places->arena);
    *places = (fl_places){0};
}

static bool scan_quietly(void *catalog, const char *path) {
    fl_scan(catalog, path, NULL);
    return true;
}

static bool scan_if_bundle(void *catalog, const char *path) {
    fl_str name = fl_str_of(path);
    bool is_bundle = fl_str_iends(name, ".dSYM") || fl_str_iends(name, ".dSYM.zip") ||
                     fl_str_iends(name, ".xcarchive") || fl_str_iends(name, "/dSYMs") ||
                     fl_str_iends(name, "js.map") || fl_str_iends(name, "bundle.map") ||
                     fl_str_iends(name, "/mapping.txt");
    return !is_bundle || scan_quietly(catalog, path);
}

void fl_search_for_bundles(const char *folder, fl_catalog *catalog) {
    fl_folder_visit(folder, scan_if_bundle, catalog, NULL);
}

/* These folders hold millions of files, so only the places of dSYMs are looked at. */
static void search_xcode_once(fl_places *places, fl_catalog *catalog) {
    static const char *const patterns[] = {
        "Archives/*/*.xcarchive/dSYMs", "DerivedData/*/Build/Products/*/*.dSYM",
        "DerivedData/*/Build/Products/*/*/*.dSYM",
        "DerivedData/*/Build/Intermediates*/ArchiveIntermediates/*/BuildProductsPath/*/*.dSYM"};
    if (places->has_searched_xcode) {
        return;
    }
    places->has_searched_xcode = true;
    for (size_t i = 0; i < FL_COUNT(patterns); i++) {
        fl_folder_glob(places->xcode, patterns[i], scan_quietly, catalog);
    }
}

static void search_system(fl_bytes build_id, fl_catalog *catalog, fl_buffer *path) {
    fl_buffer folders = {0};
    fl_put_debug_folders(&folders);
    for (fl_str rest = fl_buffer_str(&folders); rest.len;) {
        fl_build_id_path(path, fl_str_next_part(&rest, ':'), build_id);
        fl_scan_file_once(catalog, fl_buffer_cstring(path));
    }
    fl_buffer_free(&folders);
}

static void search_store(const char *store, fl_bytes id, fl_catalog *catalog, fl_buffer *path) {
    if (!*store || !id.len) {
        return;
    }
    fl_store_id_folder(path, store, id);
    fl_scan_store_folder(catalog, fl_buffer_cstring(path));
}

typedef struct {
    const char *store;
    fl_catalog *catalog;
    fl_buffer path;
} name_search;

static void search_for_id(void *context, fl_uuid id) {
    name_search *search = context;
    search_store(search->store, (fl_bytes){id.bytes, sizeof id.bytes}, search->catalog,
                 &search->path);
}

void fl_places_search_named(const fl_places *places, fl_str name, fl_catalog *catalog) {
    name_search search = {.store = places->store, .catalog = catalog};
    if (*places->store) {
        fl_store_visit_named(places->store, name, search_for_id, &search);
    }
    fl_buffer_free(&search.path);
}

void fl_places_search_source_bundle(const fl_places *places, fl_uuid id, fl_catalog *catalog) {
    fl_buffer path = {0};
    if (*places->store) {
        fl_store_original_path(&path, places->store, id, FL_ORIGINAL_SOURCE_BUNDLE);
        fl_scan_file_once(catalog, fl_buffer_cstring(&path));
    }
    fl_buffer_free(&path);
}

void fl_places_search(fl_places *places, const fl_image_query *query, fl_catalog *catalog) {
    fl_buffer path = {0};
    search_store(places->store, (fl_bytes){query->id.bytes, sizeof query->id.bytes}, catalog,
                 &path);
    if (query->is_elf) {
        uint8_t bytes[MAX_BUILD_ID_SIZE];
        fl_bytes build_id = fl_decode_hex(query->code_id, bytes, sizeof bytes);
        search_store(places->store, build_id, catalog, &path);
        search_system(build_id, catalog, &path);
    } else if (!fl_catalog_has_lines(catalog, query->id)) {
        search_xcode_once(places, catalog);
        fl_device_support_search(&places->devices, places->xcode, query->id, query->path, catalog);
    }
    fl_buffer_free(&path);
}
