/* The debug files that have been seen, by id. A file is opened when it is first needed.
 *
 * The owner guards the catalog itself. Entries never move, and opening one is thread-safe. */
#pragma once

#include "store/scripts/shelf.h"
#include "store/symbol_maps.h"
#include "store/symbols.h"

typedef struct fl_catalog_entry fl_catalog_entry;
struct fl_catalog_entry {
    fl_identity identity;
    const char *path; /* continues through archives */
    fl_whereabouts where;
    size_t symbol_count;
    bool is_index;
    bool was_rejected;           /* when it was added; unlike `problem`, this needs no lock */
    bool was_given;              /* by the user, not found in the fallback places */
    fl_catalog_entry *next_best; /* with the same id */
    bool was_compared;           /* with what the fallback places hold for this id */

    bool has_sought_extras;
    const fl_catalog_entry *binary;
    const fl_attached_file *symbol_map;

    pthread_mutex_t lock;
    fl_symbols *symbols;
    char *problem; /* why it cannot be used, after its path */
};

typedef struct {
    FL_VEC(fl_catalog_entry *) entries;
    fl_map best_by_id;
    fl_map first_by_name;
    fl_map seen_files, seen_caches;
    FL_VEC(fl_bytes) mappings;      /* that entries point into */
    FL_VEC(fl_dyld_cache *) caches; /* likewise */
    fl_symbol_maps symbol_maps;
    fl_attachments source_bundles, proguard_files;
    fl_script_shelf scripts; /* see scripts/gather.h, as for the next two */
    size_t gathered_bundles;
    uint64_t bundled_script_size;
    /* Of what is used from all archives together. A limit of 0 leaves only each archive's own. */
    uint64_t unpacked_size, max_unpacked_size;
    fl_arena arena;
} fl_catalog;

void fl_catalog_free(fl_catalog *catalog);

/* Copies what it keeps. `cause` says why the file cannot be used, or is NULL.
 * NULL when out of memory. */
fl_catalog_entry *fl_catalog_add(fl_catalog *catalog, const char *path, const fl_debug_file *file,
                                 fl_whereabouts where, const fl_error *cause);

/* False when out of memory. */
bool fl_catalog_add_source_bundle(fl_catalog *catalog, const char *path, fl_whereabouts where);

/* The source bundles, the mappings, and then the maps and plists. */
size_t fl_catalog_attachment_count(const fl_catalog *catalog);
const fl_attached_file *fl_catalog_attachment(const fl_catalog *catalog, size_t index);

/* The entry with the most to say about an id, or NULL. */
fl_catalog_entry *fl_catalog_best(const fl_catalog *catalog, fl_uuid id);

/* Some entry for an image of this name, or NULL. Only for messages: a name proves nothing. */
fl_catalog_entry *fl_catalog_named(const fl_catalog *catalog, fl_str name);

/* Notes the files that say more about the entry's image. Call it before the entry is opened. */
void fl_catalog_seek_extras(fl_catalog *catalog, fl_catalog_entry *entry);

/* The entry keeps the result. Errors name the file. */
fl_symbols *fl_catalog_entry_open(fl_catalog_entry *entry, fl_error *error);

typedef struct {
    fl_zip_bookmark *bookmark;      /* or NULL */
    bool stands_alone, is_confined; /* as in fl_extra_files */
} fl_load_options;

/* False for an entry that was rejected, or has no id. Errors name the file. */
bool fl_catalog_entry_check(const fl_catalog_entry *entry, fl_error *error);

/* Reads only the headers. Close the file whatever the result. Errors give the cause only. */
bool fl_catalog_entry_open_file(const fl_catalog_entry *entry, fl_zip_bookmark *bookmark,
                                fl_debug_file *file, fl_error *error);

/* For one pass over many entries: the caller destroys the result. Errors give the cause only. */
fl_symbols *fl_catalog_entry_load(const fl_catalog_entry *entry, fl_load_options options,
                                  fl_error *cause);

/* A Breakpad file's features are those of its two ends, and its records may be in any order. */
static inline bool fl_entry_may_unwind(const fl_catalog_entry *entry) {
    return !entry->is_index && !entry->was_rejected &&
           (entry->identity.features & FL_HAS_UNWIND_INFO ||
            entry->identity.format == FL_OBJECT_BREAKPAD);
}

/* Whether a file with this id has debug information, and is not known to be damaged. */
bool fl_catalog_has_lines(const fl_catalog *catalog, fl_uuid id);
