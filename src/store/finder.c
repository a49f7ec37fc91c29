#include "store/finder.h"

#include "index/debug_id.h"
#include "store/ages.h"
#include "store/scan.h"
#include "store/scan_scripts.h"
#include "store/scripts/stored.h"

void fl_finder_free(fl_finder *finder) {
    fl_bundle_shelf_free(&finder->source_bundles);
    fl_unwind_shelf_free(&finder->unwind_tables);
    fl_mapping_shelf_free(&finder->mappings);
    fl_loans_return(&finder->loans);
    fl_open_files_free(&finder->stored_files);
    fl_catalog_free(&finder->catalog);
    fl_places_free(&finder->places);
    pthread_mutex_destroy(&finder->lock);
}

static void mark_as_given(fl_catalog *catalog, size_t first) {
    for (size_t i = first; i < catalog->entries.count; i++) {
        catalog->entries.items[i]->was_given = true;
    }
}

bool fl_finder_add_path(fl_finder *finder, const char *path, fl_error *error) {
    pthread_mutex_lock(&finder->lock);
    size_t first = finder->catalog.entries.count;
    bool ok = fl_scan(&finder->catalog, path, error);
    finder->given_mapping_count = finder->catalog.proguard_files.count;
    mark_as_given(&finder->catalog, first);
    pthread_mutex_unlock(&finder->lock);
    return ok;
}

void fl_finder_add_bundles_in(fl_finder *finder, const char *folder) {
    pthread_mutex_lock(&finder->lock);
    size_t first = finder->catalog.entries.count;
    const fl_script_shelf *scripts = &finder->catalog.scripts;
    size_t artifact = scripts->unpaired.count;
    fl_search_for_bundles(folder, &finder->catalog);
    while (artifact < scripts->unpaired.count) {
        scripts->unpaired.items[artifact++]->is_incidental = true;
    }
    mark_as_given(&finder->catalog, first);
    pthread_mutex_unlock(&finder->lock);
}

bool fl_finder_use_places(fl_finder *finder, const char *store, fl_error *error) {
    pthread_mutex_lock(&finder->lock);
    fl_places_free(&finder->places);
    bool ok = finder->uses_places = fl_places_init(&finder->places, store, error);
    pthread_mutex_unlock(&finder->lock);
    return ok;
}

/* The first from this one on that is not of another age. */
static fl_catalog_entry *fitting(fl_catalog_entry *entry, const fl_image_query *query) {
    while (entry && !fl_ages_agree(entry->identity.age, query->age)) {
        entry = entry->next_best;
    }
    return entry;
}

static fl_catalog_entry *best_entry(fl_finder *finder, const fl_image_query *query) {
    fl_catalog_entry *best = fitting(fl_catalog_best(&finder->catalog, query->id), query);
    bool is_settled =
        best && (best->was_compared || fl_catalog_has_lines(&finder->catalog, query->id));
    if (finder->uses_places && !is_settled && fl_uuid_is_set(query->id)) {
        fl_places_search(&finder->places, query, &finder->catalog);
        best = fitting(fl_catalog_best(&finder->catalog, query->id), query);
        if (best) {
            best->was_compared = true;
        }
    }
    return best;
}

static fl_source_bundle *source_bundle_of(fl_finder *finder, fl_uuid id) {
    if (finder->omits_source_bundles || !fl_uuid_is_set(id)) {
        return NULL;
    }
    fl_source_bundle *bundle = fl_bundle_shelf_find(&finder->source_bundles, &finder->catalog, id);
    if (bundle || !finder->uses_places) {
        return bundle;
    }
    fl_places_search_source_bundle(&finder->places, id, &finder->catalog);
    return fl_bundle_shelf_find(&finder->source_bundles, &finder->catalog, id);
}

static fl_finding find(fl_provider *self, const fl_image_query *query,
                       const fl_remote_image *remote) {
    (void)remote;
    fl_finder *finder = (fl_finder *)self;
    fl_finding finding = {0};
    pthread_mutex_lock(&finder->lock);
    for (fl_catalog_entry *entry = best_entry(finder, query); entry && !finding.symbols;
         entry = fitting(entry->next_best, query)) {
        fl_catalog_seek_extras(&finder->catalog, entry);
        /* Opening can take a while, and other threads may want other files. */
        pthread_mutex_unlock(&finder->lock);
        finding.symbols = fl_catalog_entry_open(entry, NULL);
        finding.unusable = finding.unusable || finding.symbols ? finding.unusable : entry;
        pthread_mutex_lock(&finder->lock);
    }
    finding.is_malformed = finding.unusable;
    finding.bundle = source_bundle_of(finder, query->id);
    if (!finding.symbols && !finding.unusable) {
        fl_catalog_entry *other_age = fl_catalog_best(&finder->catalog, query->id);
        finding.namesake = other_age ? other_age : fl_catalog_named(&finder->catalog, query->name);
    }
    pthread_mutex_unlock(&finder->lock);
    return finding;
}

static fl_unwind_finding find_unwind(fl_provider *self, const fl_image_query *query,
                                     const fl_remote_image *remote) {
    (void)remote;
    fl_finder *finder = (fl_finder *)self;
    fl_unwind_finding finding = {0};
    pthread_mutex_lock(&finder->lock);
    for (const fl_catalog_entry *entry = best_entry(finder, query); entry;
         entry = fitting(entry->next_best, query)) {
        fl_unwind_shelf_add_entry(&finder->unwind_tables, entry, &finding.tables);
    }
    if (finder->uses_places && fl_store_may_have_age(finder->places.store, query->id, query->age)) {
        fl_unwind_shelf_add_stored(&finder->unwind_tables, finder->places.store, query->id,
                                   &finding.tables);
    }
    pthread_mutex_unlock(&finder->lock);
    return finding;
}

static bool has_build(fl_symbols *const *found, size_t count, fl_uuid id) {
    for (size_t i = 0; i < count; i++) {
        if (fl_uuid_eq(found[i]->identity.id, id)) {
            return true;
        }
    }
    return false;
}

static size_t open_named(fl_catalog *catalog, fl_str name, bool only_given, fl_symbols **found,
                         size_t capacity) {
    size_t count = 0;
    bool is_known = fl_catalog_named(catalog, name);
    for (size_t i = 0; is_known && i < catalog->entries.count && count < capacity; i++) {
        fl_catalog_entry *entry = catalog->entries.items[i];
        if ((entry->was_given || !only_given) && fl_str_eq(entry->identity.name, name) &&
            !has_build(found, count, entry->identity.id)) {
            fl_catalog_entry *best = fl_catalog_best(catalog, entry->identity.id);
            best = best ? best : entry;
            fl_catalog_seek_extras(catalog, best);
            found[count] = fl_catalog_entry_open(best, NULL);
            count += found[count] != NULL;
        }
    }
    return count;
}

/* The store is asked only when no path that was given has the name. */
static size_t find_named(fl_provider *self, fl_str name, fl_symbols **found, size_t capacity) {
    fl_finder *finder = (fl_finder *)self;
    pthread_mutex_lock(&finder->lock);
    size_t count = open_named(&finder->catalog, name, true, found, capacity);
    if (!count && finder->uses_places) {
        fl_places_search_named(&finder->places, name, &finder->catalog);
        count = open_named(&finder->catalog, name, false, found, capacity);
    }
    pthread_mutex_unlock(&finder->lock);
    return count;
}

static fl_script_finding find_script(fl_provider *self, const fl_script_query *query) {
    fl_finder *finder = (fl_finder *)self;
    pthread_mutex_lock(&finder->lock);
    fl_catalog_gather_scripts(&finder->catalog);
    fl_script_finding finding = fl_script_shelf_find(&finder->catalog.scripts, query);
    if (!finding.script && !finding.rival && finder->uses_places && *finder->places.store) {
        finding = fl_store_find_script(finder->places.store, &finder->loans, &query->label);
    }
    pthread_mutex_unlock(&finder->lock);
    return finding;
}

static fl_mapping_finding find_mapping(fl_provider *self, fl_uuid id) {
    fl_finder *finder = (fl_finder *)self;
    fl_mapping_finding finding = {0};
    pthread_mutex_lock(&finder->lock);
    if (fl_uuid_is_set(id)) {
        finding = fl_mapping_shelf_find(&finder->mappings, &finder->catalog, id);
        if (!finding.path && finder->uses_places && *finder->places.store) {
            finding = fl_store_find_mapping(finder->places.store, &finder->loans, id);
        }
    }
    if (!finding.mapping && !finding.is_malformed) {
        finding = fl_mapping_shelf_guess(&finder->mappings, &finder->catalog,
                                         finder->given_mapping_count);
    }
    pthread_mutex_unlock(&finder->lock);
    return finding;
}

void fl_finder_init(fl_finder *finder) {
    *finder = (fl_finder){.provider = {.find = find,
                                       .find_unwind = find_unwind,
                                       .find_named = find_named,
                                       .find_script = find_script,
                                       .find_mapping = find_mapping},
                          .loans.set = &finder->stored_files};
    fl_open_files_init(&finder->stored_files);
    pthread_mutex_init(&finder->lock, NULL);
}
