#include "store/import_attachments.h"

#include "store/deposit.h"
#include "store/holding.h"
#include "store/mappings.h"
#include "store/reindex.h"

typedef struct {
    const fl_import_request *request;
    fl_listing *listing;
    fl_zip_bookmark bookmark;
    fl_listing_row row; /* of the current attachment */
} import;

static void reveal_names(void *context, fl_uuid id) {
    import *job = context;
    fl_holding held = fl_store_holding(job->request->store, id);
    fl_listing_row row = {.id = id, .name = fl_str_of(held.name), .path = job->row.path};
    fl_error error;
    if (!fl_store_reindex(job->request->store, (fl_used_extras){.binary = true},
                          job->request->threads, &row, &error)) {
        fl_error_add_subject(&error, row.path);
        row.problem = error.message;
    }
    if (row.problem || fl_changed_the_store(row.outcome)) {
        fl_listing_add(job->listing, row);
    }
}

static bool keep(import *job, const fl_original *original, fl_error *error) {
    const char *store = job->request->store;
    fl_uuid id = original->identity.id;
    bool is_plist = original->kind == FL_ORIGINAL_UUID_MAP;
    if ((is_plist && !fl_store_note_map_user(store, original->map_id, id, error)) ||
        !fl_store_keep(store, id, original->kind, original->contents, FL_REPLACE_ANY,
                       &job->row.outcome, error) ||
        (original->kind == FL_ORIGINAL_PROGUARD &&
         !fl_store_link_mapping(store, id, fl_bytes_as_str(original->contents), error))) {
        return fl_fail_in(error, job->row.path);
    }
    fl_listing_add(job->listing, job->row);
    if (is_plist) {
        reveal_names(job, id);
    } else if (original->kind == FL_ORIGINAL_SYMBOL_MAP) {
        fl_store_visit_map_users(store, id, reveal_names, job);
    }
    return true;
}

static void import_attachment(import *job, const fl_attached_file *attachment) {
    fl_original original;
    fl_error error;
    bool is_open = fl_original_open_attachment(&original, attachment, &job->bookmark, &error);
    job->row = fl_listing_row_of_attachment(&original, attachment->path);
    if (!is_open || !keep(job, &original, &error)) {
        fl_listing_add(job->listing,
                       (fl_listing_row){.path = attachment->path, .problem = error.message});
    }
    fl_original_close(&original);
}

void fl_import_attachments(const fl_import_request *request, const fl_catalog *catalog,
                           fl_listing *listing) {
import job = {.request = request, .listing = listing };
    for (size_t i = 0; i < fl_catalog_attachment_count(catalog); i++) {
        const fl_attached_file *attachment = fl_catalog_attachment(catalog, i);
        /* A map that is not kept has done its work once the index is written. */
        if (request->keeps_originals || attachment->kind == FL_ORIGINAL_SOURCE_BUNDLE ||
            attachment->kind == FL_ORIGINAL_PROGUARD) {
            import_attachment(&job, attachment);
        }
    }
    fl_zip_bookmark_close(&job.bookmark);
}
