/* The store's folders and its format version. docs/store.md specifies them. Errors name the path.
 */
#pragma once

#include "base/buffer.h"
#include "base/uuid.h"
#include "io/folder.h"

#define FL_STORE_INDEX_NAME "index"
#define FL_STORE_SCRATCH_FOLDER "incoming"

enum { FL_STORE_VERSION = 1 };

/* The files that may lie beside an index, as they were given. */
typedef enum {
    FL_ORIGINAL_EXECUTABLE, /* has the code; if it was not stripped, the debug information too */
    FL_ORIGINAL_DEBUG_INFO,
    FL_ORIGINAL_SOURCE_BUNDLE,
    FL_ORIGINAL_UUID_MAP,
    FL_ORIGINAL_SYMBOL_MAP,
    FL_ORIGINAL_BREAKPAD,
    FL_ORIGINAL_SOURCE_MAP, /* with its script, as an artifact bundle */
    FL_ORIGINAL_PROGUARD,
    FL_ORIGINAL_PROGUARD_LINK, /* under a mapping's R8 id: its UUID, as text */
    FL_ORIGINAL_KIND_COUNT
} fl_original_kind;

/* Its file's name, which is that of the unified layout. */
const char *fl_original_name(fl_original_kind kind);

/* Appends `chosen` or, when that is NULL, the user's store. That is nothing without a home folder.
 */
void fl_put_store_path(fl_buffer *out, const char *chosen);

/* Refuses a store that a later release has written. One that is not there yet passes. */
bool fl_store_check_version(const char *store, fl_error *error);

/* Makes the store ready for writing. Safe with several processes at once. */
bool fl_store_prepare(const char *store, fl_error *error);

/* These replace `path`. */
void fl_store_id_folder(fl_buffer *path, const char *store, fl_bytes id);
void fl_store_index_path(fl_buffer *path, const char *store, fl_uuid id);
void fl_store_unwind_path(fl_buffer *path, const char *store, fl_uuid id);
void fl_store_original_path(fl_buffer *path, const char *store, fl_uuid id, fl_original_kind kind);
void fl_store_new_scratch_path(fl_buffer *path, const char *store);

/* The first 16 bytes of the id that a folder is named after. */
fl_uuid fl_store_id_of_folder(const char *folder);

/* Makes what was renamed into a folder outlast a loss of power. */
void fl_sync_folder(const char *path);

/* Makes a folder and those above it, so that they outlast a loss of power. */
bool fl_make_folders(const char *path, fl_error *error);

/* Visits each id's folder, in the order of the ids. */
bool fl_store_visit(const char *store, fl_path_visitor *visit, void *context, fl_error *error);

/* The ids of the images with a name, for reports that give no id. Other names' ids may be among
 * those visited. */
typedef void fl_id_visitor(void *context, fl_uuid id);
const char *fl_store_name_folder(fl_buffer *path, const char *store, fl_str name);
bool fl_store_note_name(const char *store, fl_str name, fl_uuid id, fl_error *error);
void fl_store_visit_named(const char *store, fl_str name, fl_id_visitor *visit, void *context);
