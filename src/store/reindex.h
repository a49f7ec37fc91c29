/* Indexing an image again from the originals in the store, which may have arrived apart.
 *
 * Whoever stores an original looks here afterwards. So of two processes that each bring a part, at
 * least one sees both. */
#pragma once

#include "store/listing.h"

/* What an index has already been made with, so that it is not made again for these alone. */
typedef struct {
    bool binary, symbol_map;
} fl_used_extras;

/* `row` gives the id and the name, which a stored original has lost. It gets the outcome:
 * FL_ONLY_SEEN when the store has nothing to combine. */
bool fl_store_reindex(const char *store, fl_used_extras used, unsigned threads, fl_listing_row *row,
                      fl_error *error);

/* Notes that a stored plist leads from `id` to a BCSymbolMap. */
bool fl_store_note_map_user(const char *store, fl_uuid map_id, fl_uuid id, fl_error *error);
/* Replaces `path` with the folder of those notes. */
void fl_store_map_users_path(fl_buffer *path, const char *store, fl_uuid map_id);
/* Visits the ids that may need this BCSymbolMap. */
void fl_store_visit_map_users(const char *store, fl_uuid map_id, fl_id_visitor *visit,
                              void *context);
