/* Putting an index or an original into the store. Safe with several threads and processes at once.
 */
#pragma once

#include "store/listing.h"

/* Indexes the image, or copies it if it is an index, and stores the result unless the store's is as
 * good. Sets the row's outcome and quality. The store must have been prepared. */
bool fl_store_deposit(const char *store, const fl_symbols *symbols, unsigned threads,
                      fl_listing_row *row, fl_error *error);

/* Adds the file's unwind tables to those stored for its image. */
bool fl_store_deposit_unwind(const char *store, const fl_debug_file *file, fl_outcome *outcome,
                             fl_error *error);

typedef enum { FL_REPLACE_SMALLER, FL_REPLACE_ANY } fl_replacement;

/* Stores an original. One with the same bytes is never replaced. */
bool fl_store_keep(const char *store, fl_uuid id, fl_original_kind kind, fl_bytes contents,
                   fl_replacement replacement, fl_outcome *outcome, fl_error *error);
