#include "store/catalog.h"

#include "base/file.h"

/* Keeps the cost of adding an entry constant, however many copies of a file an archive holds. */
enum { MAX_RANKED_COPIES = 64 };

void fl_catalog_free(fl_catalog *catalog) {
    for (size_t i = 0; i < catalog->entries.count; i++) {
        fl_catalog_entry *entry = catalog->entries.items[i];
        fl_symbols_destroy(entry->symbols);
        free(entry->problem);
        pthread_mutex_destroy(&entry->lock);
    }
    for (size_t i = 0; i < catalog->mappings.count; i++) {
        fl_file_unmap(&catalog->mappings.items[i]);
    }
    for (size_t i = 0; i < catalog->caches.count; i++) {
        fl_dyld_cache_close(catalog->caches.items[i]);
    }
    fl_vec_free(&catalog->caches);
    fl_map_free(&catalog->seen_caches);
    fl_vec_free(&catalog->entries);
    fl_vec_free(&catalog->source_bundles);
    fl_vec_free(&catalog->proguard_files);
    fl_vec_free(&catalog->mappings);
    fl_map_free(&catalog->best_by_id);
    fl_map_free(&catalog->first_by_name);
    fl_map_free(&catalog->seen_files);
    fl_symbol_maps_free(&catalog->symbol_maps);
    fl_script_shelf_free(&catalog->scripts);
    fl_arena_free(&catalog->arena);
}

static unsigned worth(const fl_catalog_entry *entry) {
    unsigned features = entry->identity.features;
    /* A debug map's object files may have gone, or changed. */
    unsigned lines = features & FL_HAS_DEBUG_MAP ? 8 : features & FL_HAS_DEBUG_INFO ? 16 : 0;
    /* A Breakpad file says no more than the native one that it was made from, and often less. */
    bool is_derived = lines && entry->identity.format == FL_OBJECT_BREAKPAD;
    return (is_derived ? 12 : lines) | (features & FL_HAS_SYMBOLS ? 4 : 0) |
           (entry->is_index ? 2 : 0) | (entry->where.zip_member ? 0 : 1);
}

static bool outranks(const fl_catalog_entry *a, const fl_catalog_entry *b) {
    bool has_lines = (a->identity.features | b->identity.features) & FL_HAS_DEBUG_INFO;
    /* A stripped file has symbols too. */
    if (!has_lines && a->symbol_count != b->symbol_count) {
        return a->symbol_count > b->symbol_count;
    }
    return worth(a) > worth(b);
}

static bool link_by_id(fl_catalog *catalog, fl_catalog_entry *entry) {
    fl_catalog_entry *best = fl_catalog_best(catalog, entry->identity.id);
    fl_catalog_entry **link = &best;
    for (int rank = 0; *link && rank < MAX_RANKED_COPIES && !outranks(entry, *link); rank++) {
        link = &(*link)->next_best;
    }
    entry->next_best = *link;
    *link = entry;
    return fl_map_put(&catalog->best_by_id, fl_uuid_hash(entry->identity.id), (uintptr_t)best);
}

static void note_problem(fl_catalog_entry *entry, fl_error cause) {
    fl_error_add_subject(&cause, entry->path);
    entry->problem = strdup(cause.message);
}

fl_catalog_entry *fl_catalog_add(fl_catalog *catalog, const char *path, const fl_debug_file *file,
                                 fl_whereabouts where, const fl_error *cause) {
    fl_catalog_entry *entry = fl_arena_alloc(&catalog->arena, 1, sizeof *entry);
    if (!entry) {
        return NULL;
    }
    const fl_identity *identity = &file->identity;
    /* Counting a cached image's symbols would mean opening it. With the local ones, it has all. */
    *entry =
        (fl_catalog_entry){.identity = *identity,
                           .symbol_count = where.cache ? SIZE_MAX - !where.cache->locals.names.len
                                                       : fl_debug_file_symbol_count(file),
                           .is_index = file->is_index,
                           .was_rejected = cause,
                           .where = where};
    entry->path = fl_arena_str(&catalog->arena, fl_str_of(path)).ptr;
    entry->identity.name = fl_arena_str(&catalog->arena, identity->name);
    entry->identity.build_id = (fl_bytes){0};
    if (!entry->path || !entry->identity.name.ptr || !fl_vec_push(&catalog->entries, entry)) {
        return NULL;
    }
    pthread_mutex_init(&entry->lock, NULL);
    if (cause) {
        note_problem(entry, *cause);
    }
    bool linked =
        (!fl_uuid_is_set(identity->id) || link_by_id(catalog, entry)) &&
        (fl_catalog_named(catalog, identity->name) ||
         fl_map_put(&catalog->first_by_name, fl_str_hash(identity->name), (uintptr_t)entry));
    return linked ? entry : NULL;
}

bool fl_catalog_add_source_bundle(fl_catalog *catalog, const char *path, fl_whereabouts where) {
    fl_attached_file bundle = {.kind = FL_ORIGINAL_SOURCE_BUNDLE,
                               .path = fl_arena_str(&catalog->arena, fl_str_of(path)).ptr,
                               .where = where};
    return bundle.path && fl_vec_push(&catalog->source_bundles, bundle);
}

size_t fl_catalog_attachment_count(const fl_catalog *catalog) {
    return catalog->source_bundles.count + catalog->proguard_files.count +
           catalog->symbol_maps.seen.count;
}

const fl_attached_file *fl_catalog_attachment(const fl_catalog *catalog, size_t index) {
    const fl_attachments *bundles = &catalog->source_bundles;
    const fl_attachments *mappings = &catalog->proguard_files;
    if (index < bundles->count) {
        return &bundles->items[index];
    }
    index -= bundles->count;
    return index < mappings->count ? &mappings->items[index]
                                   : &catalog->symbol_maps.seen.items[index - mappings->count];
}

fl_catalog_entry *fl_catalog_best(const fl_catalog *catalog, fl_uuid id) {
    fl_catalog_entry *entry = fl_map_get_pointer(&catalog->best_by_id, fl_uuid_hash(id));
    return entry && fl_uuid_eq(entry->identity.id, id) ? entry : NULL;
}

bool fl_catalog_has_lines(const fl_catalog *catalog, fl_uuid id) {
    const fl_catalog_entry *entry = fl_catalog_best(catalog, id);
    while (entry && entry->was_rejected) {
        entry = entry->next_best;
    }
    return entry &&
           (entry->identity.features & (FL_HAS_DEBUG_INFO | FL_HAS_DEBUG_MAP)) == FL_HAS_DEBUG_INFO;
}

fl_catalog_entry *fl_catalog_named(const fl_catalog *catalog, fl_str name) {
    fl_catalog_entry *entry = fl_map_get_pointer(&catalog->first_by_name, fl_str_hash(name));
    return entry && fl_str_eq(entry->identity.name, name) ? entry : NULL;
}

static bool is_binary_of(const fl_catalog_entry *other, const fl_catalog_entry *dsym) {
    return !other->is_index && !other->was_rejected &&
           fl_is_binary_of(&other->identity, &dsym->identity);
}

void fl_catalog_seek_extras(fl_catalog *catalog, fl_catalog_entry *entry) {
    if (entry->has_sought_extras || entry->is_index || entry->where.cache ||
        entry->identity.format != FL_OBJECT_MACHO) {
        return;
    }
    entry->has_sought_extras = true;
    entry->symbol_map = fl_symbol_maps_find(&catalog->symbol_maps, entry->identity.id, entry->path);
    if (entry->identity.features & FL_HAS_DEBUG_INFO) {
        const fl_catalog_entry *other = entry->next_best;
        for (int rank = 0; other && !entry->binary && rank < MAX_RANKED_COPIES; rank++) {
            entry->binary = is_binary_of(other, entry) ? other : NULL;
            other = other->next_best;
        }
    }
}

bool fl_catalog_entry_check(const fl_catalog_entry *entry, fl_error *error) {
    if (entry->was_rejected) {
        return fl_fail(error, "%s", entry->problem ? entry->problem : "out of memory");
    }
    return fl_uuid_is_set(entry->identity.id) ||
           fl_fail(error, "%s: has no UUID or build id, so no report can be matched to it",
                   entry->path);
}

bool fl_catalog_entry_open_file(const fl_catalog_entry *entry, fl_zip_bookmark *bookmark,
                                fl_debug_file *file, fl_error *error) {
    const fl_whereabouts *where = &entry->where;
    if (where->cache) {
        return fl_debug_file_open_cached(file, where->cache, where->slice, entry->identity.name,
                                         error) &&
               (fl_uuid_eq(file->identity.id, entry->identity.id) ||
                fl_fail(error, "damaged: the cache lists it under another UUID"));
    }
    fl_bytes mapping;
    if (!fl_whereabouts_map(where, entry->path, bookmark, &mapping, error)) {
        return false;
    }
    fl_slices slices = {0};
    bool ok = fl_object_slices(mapping.len ? mapping : where->bytes, &slices, error) &&
              fl_debug_file_open(file, slices.items[where->slice], entry->identity.name, error) &&
              fl_debug_file_check(file, error) &&
              (fl_uuid_eq(file->identity.id, entry->identity.id) ||
               fl_fail(error, "was replaced by another build after it was found"));
    file->mapping = mapping;
    return ok;
}

/* The image can do without any that fail to open. */
static void open_extras(const fl_catalog_entry *entry, fl_extra_files *extras) {
    if (entry->binary && !fl_catalog_entry_open_file(entry->binary, NULL, &extras->binary, NULL)) {
        fl_debug_file_close(&extras->binary);
    }
    if (entry->symbol_map) {
        fl_whereabouts_map(&entry->symbol_map->where, entry->symbol_map->path, NULL,
                           &extras->symbol_map, NULL);
    }
}

fl_symbols *fl_catalog_entry_load(const fl_catalog_entry *entry, fl_load_options options,
                                  fl_error *cause) {
    fl_debug_file file = {0};
    if (!fl_catalog_entry_open_file(entry, options.bookmark, &file, cause)) {
        fl_debug_file_close(&file);
        return NULL;
    }
    fl_extra_files extras = {.stands_alone = options.stands_alone || entry->where.cache,
                             .is_confined = options.is_confined};
    open_extras(entry, &extras);
    return fl_symbols_create(&file, &extras, entry->path, cause);
}

fl_symbols *fl_catalog_entry_open(fl_catalog_entry *entry, fl_error *error) {
    pthread_mutex_lock(&entry->lock);
    if (!entry->symbols && !entry->problem) {
        fl_error cause;
        entry->symbols = fl_catalog_entry_load(entry, (fl_load_options){0}, &cause);
        if (!entry->symbols) {
            note_problem(entry, cause);
        }
    }
    fl_symbols *symbols = entry->symbols;
    if (!symbols) {
        fl_error_set(error, "%s", entry->problem ? entry->problem : "out of memory");
    }
    pthread_mutex_unlock(&entry->lock);
    return symbols;
}
