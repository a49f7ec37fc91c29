/* The list of the shared store's files, in PostgreSQL. docs/shared-symbols.md describes it. */
#pragma once

#include "base/vec.h"
#include "io/digest.h"
#include "triage/registry/registry.h"

/* Beside an index: what fl_put_holding_json says, so that listing an id takes no download. */
#define FL_HOLDING_FILE "holding"

typedef struct {
    const char *path; /* within a store */
    fl_digest digest; /* SHA-256; empty for a file that has been removed */
    uint64_t size;
    fl_str contents; /* of a note */
    uint64_t serial; /* grows with each change to the list */
} fl_shared_file;

/* A zeroed one is empty. */
typedef struct {
    FL_VEC(fl_shared_file) list;
    fl_arena arena;
} fl_shared_files;

void fl_shared_files_free(fl_shared_files *files);

/* Notes are the small files that lead to others. They are in the list, and not in the bucket. */
bool fl_is_note(const char *path);

/* A folder as it was read. */
typedef struct {
    const char *path;
    uint64_t serial; /* of its last change, or 0 */
} fl_folder_version;

/* These three append to `files`. */
bool fl_shared_changes(fl_registry *registry, uint64_t after_serial, size_t limit,
                       fl_shared_files *files, fl_error *error);
bool fl_shared_newest_indexes(fl_registry *registry, size_t limit, fl_shared_files *files,
                              fl_error *error);
/* Sets the folder's serial. */
bool fl_shared_folder(fl_registry *registry, fl_folder_version *folder, fl_shared_files *files,
                      fl_error *error);

typedef struct {
    const fl_folder_version *read;
    size_t read_count;
    const fl_shared_files *files;

    bool is_outdated; /* a folder that was read has changed since, and so nothing was written */
    uint64_t changed_count;
} fl_shared_commit;

bool fl_shared_write(fl_registry *registry, fl_shared_commit *commit, fl_error *error);
