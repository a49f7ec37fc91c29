/* The contents of the shared store's files, which lie in the bucket under their digests. */
#pragma once

#include "io/s3/bucket.h"
#include "server/shared/catalog.h"
#include "store/holding.h"

/* Checks what it gets. A damaged object counts as missing, and leaves no file. */
fl_object_status fl_object_download(fl_bucket *bucket, const fl_digest *digest, const char *path,
                                    fl_error *error);

bool fl_object_delete(fl_bucket *bucket, const fl_digest *digest, fl_error *error);

/* Adds the file at `path` in `store` to `changes`, and sends its contents to the bucket, unless it
 * equals `held`, which may be NULL. */
bool fl_offer_file(fl_registry *registry, fl_bucket *bucket, const char *store, const char *path,
                   const fl_shared_file *held, fl_shared_files *changes, fl_error *error);

/* Likewise, for the note that describes an id's folder. */
bool fl_offer_holding(const fl_holding *holding, fl_shared_files *changes, fl_error *error);
fl_holding fl_holding_from_note(fl_str note);

/* Visits the files below a folder of a store, by their paths within the store. False when the
 * visitor stops, or the folder cannot be read. */
bool fl_visit_store_files(const char *store, const char *folder, fl_path_visitor *visit,
                          void *context, fl_error *error);
/* Likewise, for the notes outside the ids' folders. */
bool fl_visit_store_links(const char *store, fl_path_visitor *visit, void *context,
                          fl_error *error);

/* A path that starts with the store's, without that. */
static inline const char *fl_within_store(const char *store, const char *path) {
    return path + strlen(store) + 1;
}
