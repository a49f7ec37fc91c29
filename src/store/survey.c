#include "store/survey.h"

#include "base/file.h"
#include "store/layout.h"
#include "store/scan.h"
#include "store/script_packing.h"

static void scan(fl_listing *listing, fl_catalog *catalog, const char *path) {
    fl_error error;
    if (!fl_scan_expecting_files(catalog, path, &error)) {
        fl_listing_add(listing, (fl_listing_row){.path = path, .problem = error.message});
    }
}

bool fl_listing_gather(fl_listing *listing, fl_catalog *catalog, const char *const *paths,
                       size_t count, fl_catalog_entries *images) {
    for (size_t i = 0; i < count; i++) {
        scan(listing, catalog, paths[i]);
    }
    fl_set_scripts_apart(catalog, listing);
    for (size_t i = 0; i < catalog->entries.count; i++) {
        fl_catalog_entry *entry = catalog->entries.items[i];
        const fl_catalog_entry *best = fl_catalog_best(catalog, entry->identity.id);
        fl_catalog_seek_extras(catalog, entry);
        if ((!best || best == entry) && !fl_vec_push(images, entry)) {
            return false;
        }
    }
    return true;
}

fl_symbols *fl_listing_load(const fl_catalog_entry *entry, fl_load_options options,
                            fl_error *error) {
    if (!fl_catalog_entry_check(entry, error)) {
        return NULL;
    }
    fl_symbols *symbols = fl_catalog_entry_load(entry, options, error);
    if (!symbols) {
        fl_error_add_subject(error, entry->path);
    }
    return symbols;
}

/* A row with a problem points into `error`. */
static fl_listing_row examine(const fl_catalog_entry *entry, fl_zip_bookmark *bookmark,
                              fl_error *error) {
    fl_listing_row row = fl_listing_row_of(entry);
    fl_symbols *symbols = fl_listing_load(
        entry, (fl_load_options){.bookmark = bookmark, .stands_alone = true}, error);
    if (symbols) {
        row.quality = fl_quality_of_symbols(symbols);
    } else {
        row.problem = error->message;
    }
    fl_symbols_destroy(symbols);
    return row;
}

static void list_attachment(fl_listing *listing, const fl_attached_file *attachment,
                            fl_zip_bookmark *bookmark) {
    fl_original original;
    fl_error error;
    bool is_open = fl_original_open_attachment(&original, attachment, bookmark, &error);
    fl_listing_row row = fl_listing_row_of_attachment(&original, attachment->path);
    row.problem = is_open ? NULL : error.message;
    fl_listing_add(listing, row);
    fl_original_close(&original);
}

void fl_list_files(fl_listing *listing, const char *const *paths, size_t count) {
    fl_catalog catalog = {0};
    fl_zip_bookmark bookmark = {0};
    fl_error error;
    for (size_t i = 0; i < count; i++) {
        scan(listing, &catalog, paths[i]);
    }
    fl_set_scripts_apart(&catalog, listing);
    fl_pack_scripts(&catalog, listing, NULL, NULL);
    for (size_t i = 0; i < catalog.entries.count; i++) {
        fl_catalog_seek_extras(&catalog, catalog.entries.items[i]);
        fl_listing_add(listing, examine(catalog.entries.items[i], &bookmark, &error));
    }
    for (size_t i = 0; i < catalog.source_bundles.count + catalog.proguard_files.count; i++) {
        list_attachment(listing, fl_catalog_attachment(&catalog, i), &bookmark);
    }
    fl_zip_bookmark_close(&bookmark);
    fl_catalog_free(&catalog);
}

/* An ELF file may be filed under its whole build id, whose first bytes make its UUID. */
static bool is_folder_of(const char *folder, const fl_identity *identity) {
    fl_uuid id = fl_store_id_of_folder(folder);
    fl_uuid from_build_id = fl_uuid_from_build_id((fl_bytes){id.bytes, sizeof id.bytes}, false);
    return fl_uuid_eq(id, identity->id) ||
           (identity->format == FL_OBJECT_ELF && fl_uuid_eq(from_build_id, identity->id));
}

static void list_stored_mapping(fl_listing *listing, const char *folder) {
    fl_buffer path = {0};
    fl_printf(&path, "%s/%s", folder, fl_original_name(FL_ORIGINAL_PROGUARD));
    fl_attached_file file = {.kind = FL_ORIGINAL_PROGUARD,
                             .id = fl_store_id_of_folder(folder),
                             .path = fl_buffer_cstring(&path)};
    if (fl_is_file(file.path)) {
        list_attachment(listing, &file, NULL);
    }
    fl_buffer_free(&path);
}

static bool list_id_folder(void *context, const char *folder) {
    fl_listing *listing = context;
    fl_catalog catalog = {0};
    fl_error error;
    fl_listing_row best = {0};
    bool holds_own_image = false;
    fl_list_stored_script(listing, folder);
    list_stored_mapping(listing, folder);
    fl_scan_store_folder(&catalog, folder);
    for (size_t i = 0; i < catalog.entries.count; i++) {
        const fl_catalog_entry *entry = catalog.entries.items[i];
        fl_listing_row row = examine(entry, NULL, &error);
        /* A universal file brings other ids along. */
        bool is_own = is_folder_of(folder, &entry->identity);
        if (row.problem) {
            fl_listing_add(listing, row);
        } else if (!best.path || is_own > holds_own_image ||
                   (is_own && fl_quality_exceeds(&row.quality, &best.quality))) {
            best = row;
        }
        holds_own_image |= is_own && !row.problem;
    }
    if (best.path && !holds_own_image) {
        fl_error_set(&error, "%s: lies in the folder of another id, where it is never found",
                     best.path);
        best.problem = error.message;
    }
    if (best.path) {
        fl_listing_add(listing, best);
    }
    fl_catalog_free(&catalog);
    return !listing->out_of_memory;
}

bool fl_list_store(fl_listing *listing, const char *store, fl_error *error) {
    return fl_store_visit(store, list_id_folder, listing, error);
}
