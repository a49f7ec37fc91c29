/* Sentry's source bundles: the text of an image's source files, by the paths that its debug
 * information recorded. One is "SYSB", a version, and a zip of the files and their manifest. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/map.h"
#include "index/identity.h"
#include "io/json.h"
#include "io/zip_directory.h"

#define FL_SOURCE_BUNDLE_MAGIC "SYSB"
#define FL_SOURCE_BUNDLE_MANIFEST "manifest.json"

enum { FL_SOURCE_BUNDLE_VERSION = 2, FL_MAX_SOURCE_FILE_SIZE = 10 << 20 };

typedef struct fl_source_bundle fl_source_bundle;

/* Needs only the first 4 bytes. */
bool fl_source_bundle_has_magic(fl_bytes file);

void fl_put_source_bundle_header(fl_buffer *out);

/* What any bundle is made of. A zeroed one is empty. */
typedef struct {
    fl_zip_members members;
    fl_map members_by_name;
    fl_json_document *document;
    fl_json manifest;
} fl_bundle_contents;

/* Borrows `file`. Free the contents whatever the result. Errors give the cause only. */
bool fl_bundle_contents_read(fl_bundle_contents *contents, fl_bytes file, fl_error *error);
void fl_bundle_contents_free(fl_bundle_contents *contents);

static inline const fl_zip_member *fl_bundle_member(const fl_bundle_contents *contents,
                                                    fl_str name) {
    return fl_map_get_pointer(&contents->members_by_name, fl_str_hash(name));
}

/* Reads the manifest, so keep the result for as long as it is of use. Errors name the file. */
fl_source_bundle *fl_source_bundle_open(const char *path, fl_error *error);
/* Borrows `file`. Errors give the cause only. */
fl_source_bundle *fl_source_bundle_open_bytes(fl_bytes file, fl_error *error);
void fl_source_bundle_close(fl_source_bundle *bundle);

/* The image's id, architecture, name and, as `build_id`, its code id. Any may be missing. */
const fl_identity *fl_source_bundle_identity(const fl_source_bundle *bundle);

/* A file's text; empty when the bundle lacks it, or it is damaged or too large. Thread-safe.
 * The first few megabytes that are asked for stay unpacked in the bundle, and later files go to
 * `arena`, so the text lasts only as long as both. */
fl_str fl_source_bundle_text(fl_source_bundle *bundle, fl_str path, fl_arena *arena);
