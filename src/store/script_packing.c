#include "store/script_packing.h"

#include "base/file.h"
#include "io/digest.h"
#include "store/deposit.h"
#include "store/scan_scripts.h"
#include "store/scripts/bundle.h"
#include "store/scripts/stored.h"
#include "store/scripts/url.h"

#include <inttypes.h>

enum { KEPT_PATH_STEPS = 3 };

static void list_problem(fl_listing *listing, const char *path, const fl_error *error) {
    fl_listing_add(listing, (fl_listing_row){.path = path, .problem = error->message});
}

void fl_set_scripts_apart(fl_catalog *catalog, fl_listing *listing) {
    listing->out_of_memory |= !fl_catalog_gather_scripts(catalog);
    fl_attachments *bundles = &catalog->source_bundles;
    size_t kept = 0;
    for (size_t i = 0; i < bundles->count; i++) {
        fl_attached_file bundle = bundles->items[i];
        if (bundle.kind != FL_ORIGINAL_SOURCE_MAP) {
            bundles->items[kept++] = bundle;
        } else if (!catalog->scripts.scripts.count) {
            fl_error error;
            fl_error_set(&error, "%s: holds scripts, but no source map", bundle.path);
            list_problem(listing, bundle.path, &error);
        }
    }
    catalog->gathered_bundles = bundles->count = kept;
}

/* The folders nearest to a file tell it from its namesakes; the others are only this machine's. */
static fl_str end_of_path(fl_str path) {
    fl_str rest = path;
    for (int step = 0; step < KEPT_PATH_STEPS; step++) {
        size_t slash = fl_str_find_last_char(rest, '/');
        if (slash == FL_NOT_FOUND) {
            return path;
        }
        rest = fl_str_take(rest, slash);
    }
    return fl_str_drop(path, rest.len + 1);
}

static bool digest_as_id(fl_str code, fl_str map, fl_uuid *id, fl_error *error) {
    fl_hasher hasher;
    if (!fl_hasher_start(&hasher, FL_SHA256, error)) {
        return false;
    }
    fl_hasher_add(&hasher, code);
    fl_hasher_add(&hasher, map);
    fl_digest digest = fl_hasher_finish(&hasher);
    fl_decode_hex(fl_str_of(digest.text), id->bytes, sizeof id->bytes);
    return true;
}

static bool check(const fl_script *script, fl_str map, fl_error *error) {
    fl_sourcemap *parsed = fl_script_parse(script, FL_NO_STR, map, error);
    if (parsed) {
        fl_sourcemap_close(parsed);
    }
    return parsed;
}

/* `bundle` is NULL when only the label is wanted. */
static bool pack(const fl_script *script, fl_script_label *label, fl_buffer *bundle,
                 fl_error *error) {
    fl_buffer code = {0};
    fl_buffer map = {0};
    *label = script->label;
    if (!fl_script_map_holder(script)->member.name.len) {
        label->url = end_of_path(label->url);
    }
    bool ok = fl_script_read(script, &code, &map, error) &&
              check(script, fl_buffer_str(&map), error) &&
              (!bundle ||
               fl_make_artifact_bundle(label, script->code ? script->code->link : FL_NO_STR,
                                       fl_buffer_str(&code), fl_buffer_str(&map), bundle, error)) &&
              (fl_uuid_is_set(label->id) ||
               digest_as_id(fl_buffer_str(&code), fl_buffer_str(&map), &label->id, error));
    fl_buffer_free(&code);
    fl_buffer_free(&map);
    return ok;
}

static bool is_within_limit(const fl_catalog *catalog, const char *path, fl_error *error) {
    uint64_t limit = catalog->max_unpacked_size;
    return !limit || catalog->bundled_script_size <= limit ||
           fl_fail(error, "%s: unpacks to more than the limit of %" PRIu64 " bytes", path, limit);
}

static fl_listing_row row_of(const fl_script *script) {
    return (fl_listing_row){.name = fl_url_file_name(script->label.url),
                            .path = fl_script_map_holder(script)->file.path,
                            .is_attachment = true,
                            .kind = FL_ORIGINAL_SOURCE_MAP};
}

void fl_pack_scripts(const fl_catalog *catalog, fl_listing *listing,
                     fl_packed_script_visitor *visit, void *context) {
    bool goes_on = true;
    for (size_t i = 0; goes_on && i < catalog->scripts.scripts.count; i++) {
        const fl_script *script = catalog->scripts.scripts.items[i];
        fl_listing_row row = row_of(script);
        fl_script_label label = {0};
        fl_buffer bundle = {0};
        fl_error error;
        bool ok = is_within_limit(catalog, row.path, &error) &&
                  pack(script, &label, visit ? &bundle : NULL, &error);
        row.id = label.id;
        if (!ok) {
            list_problem(listing, row.path, &error);
        } else if (visit) {
            goes_on = visit(context, row, &label, fl_buffer_str(&bundle));
        } else {
            fl_listing_add(listing, row);
        }
        fl_buffer_free(&bundle);
    }
}

typedef struct {
    const char *store;
    fl_listing *listing;
} import;

static bool keep(void *context, fl_listing_row row, const fl_script_label *label, fl_str bundle) {
    const import *job = context;
    fl_error error;
    if (!fl_store_keep(job->store, row.id, row.kind, fl_str_as_bytes(bundle), FL_REPLACE_ANY,
                       &row.outcome, &error) ||
        !fl_store_link_script(job->store, label, &error)) {
        fl_error_add_subject(&error, row.path);
        row.problem = error.message;
    }
    fl_listing_add(job->listing, row);
    return true;
}

void fl_import_scripts(const char *store, const fl_catalog *catalog, fl_listing *listing) {
    fl_pack_scripts(catalog, listing, keep, &(import){store, listing});
}

void fl_list_stored_script(fl_listing *listing, const char *folder) {
    fl_buffer buffer = {0};
    fl_script_shelf shelf = {0};
    fl_printf(&buffer, "%s/%s", folder, fl_original_name(FL_ORIGINAL_SOURCE_MAP));
    const char *path = fl_buffer_cstring(&buffer);
    fl_script_shelf_add_bundle(&shelf, &(fl_attached_file){.path = path});
    if (shelf.scripts.count) {
        fl_listing_row row = row_of(shelf.scripts.items[0]);
        row.id = fl_store_id_of_folder(folder);
        fl_listing_add(listing, row);
    } else if (fl_is_file(path)) {
        fl_error error;
        fl_error_set(&error, "%s: damaged", path);
        list_problem(listing, path, &error);
    }
    fl_script_shelf_free(&shelf);
    fl_buffer_free(&buffer);
}
