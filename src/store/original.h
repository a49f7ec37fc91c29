/* One file of the unified layout, opened from wherever a scan found it: one architecture of a debug
 * file, or an attachment. */
#pragma once

#include "store/catalog.h"
#include "store/source_bundle.h"

typedef struct {
    fl_original_kind kind;
    fl_identity identity;
    fl_bytes contents;

    fl_debug_file file;       /* of an attachment, only the mapping */
    fl_source_bundle *bundle; /* of a source bundle */
    fl_uuid map_id;           /* of a plist: the BCSymbolMap that it leads to */
} fl_original;

/* An index is none, nor is a library in a shared cache. */
static inline bool fl_entry_is_original(const fl_catalog_entry *entry) {
    return !entry->is_index && !entry->where.cache;
}

fl_original_kind fl_original_kind_of(const fl_object *object);

/* Close the original whatever the result. `bookmark` may be NULL. Errors name the file. */
bool fl_original_open_image(fl_original *original, const fl_catalog_entry *entry,
                            fl_zip_bookmark *bookmark, fl_error *error);
bool fl_original_open_attachment(fl_original *original, const fl_attached_file *attachment,
                                 fl_zip_bookmark *bookmark, fl_error *error);
void fl_original_close(fl_original *original);
