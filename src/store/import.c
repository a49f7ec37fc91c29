#include "store/import.h"

#include "base/sort.h"
#include "io/parallel.h"
#include "store/ages.h"
#include "store/deposit.h"
#include "store/import_attachments.h"
#include "store/reindex.h"
#include "store/script_packing.h"
#include "store/survey.h"

/* An image with this many shards gets all threads. Such images take turns, which bounds memory. */
enum { LARGE_IMAGE_SHARDS = 256 };

typedef struct {
    const fl_import_request *request;
    fl_catalog catalog;
    fl_catalog_entries images;
    fl_zip_bookmark bookmarks[FL_MAX_THREADS];
    pthread_mutex_t large_image_turn;

    pthread_mutex_t lock; /* guards the rest */
    fl_listing *listing;
    size_t done;
} import;

static bool is_from_device(const fl_catalog_entry *entry) {
    return entry->where.cache || fl_str_find(fl_str_of(entry->path), "/Symbols/") != FL_NOT_FOUND;
}

/* Apple's system libraries are many, and all have frame pointers. So has all of its arm64 code,
 * of which a dSYM describes little: that is worth a further file only beside the original. */
static bool is_worth_unwinding(const import *job, const fl_catalog_entry *entry) {
    const fl_identity *identity = &entry->identity;
    bool adds_little = identity->features & FL_HAS_DEBUG_INFO && !job->request->keeps_originals &&
                       fl_arch_traits_of(identity->arch)->family == FL_ARCH_ARM64;
    return fl_entry_may_unwind(entry) &&
           !(identity->format == FL_OBJECT_MACHO && (adds_little || is_from_device(entry)));
}

/* Pasted stacks name the user's own images; a system library has a build for every release. */
static bool is_worth_finding_by_name(const fl_catalog_entry *entry, const fl_listing_row *row) {
    return row->quality.contents != FL_HOLDS_NOTHING &&
           (row->quality.contents == FL_HOLDS_LINES || !is_from_device(entry));
}

/* A file that improved the index is the better one. Otherwise, the larger has been stripped less.
 */
static bool keep_original(const char *store, const fl_debug_file *file, fl_listing_row *row,
                          fl_error *error) {
    fl_replacement replacement =
        fl_changed_the_store(row->outcome) ? FL_REPLACE_ANY : FL_REPLACE_SMALLER;
    fl_outcome outcome = FL_KEPT;
    bool ok = fl_store_keep(store, row->id, fl_original_kind_of(&file->object), file->image,
                            replacement, &outcome, error);
    row->outcome = row->outcome == FL_SKIPPED ? outcome : row->outcome;
    return ok;
}

/* A file that names no function may still have tables. */
static bool keep_unwind(const char *store, const fl_debug_file *file, fl_listing_row *row,
                        fl_error *error) {
    fl_outcome outcome = FL_SKIPPED;
    bool ok = fl_store_deposit_unwind(store, file, &outcome, error);
    row->outcome = row->outcome == FL_SKIPPED ? outcome : row->outcome;
    return ok;
}

static bool import_entry(import *job, unsigned worker, const fl_catalog_entry *entry,
                         fl_listing_row *row, fl_error *error) {
    const fl_import_request *request = job->request;
    fl_load_options options = {.bookmark = &job->bookmarks[worker],
                               .is_confined = request->keeps_originals};
    fl_symbols *symbols = fl_listing_load(entry, options, error);
    if (!symbols) {
        return false;
    }
    bool is_large = symbols->plan.shards.count >= LARGE_IMAGE_SHARDS || job->images.count == 1;
    if (is_large) {
        pthread_mutex_lock(&job->large_image_turn);
    }
    bool ok =
        fl_store_make_way(request->store, &entry->identity, error) &&
        fl_store_deposit(request->store, symbols, is_large ? request->threads : 1, row, error);
    if (is_large) {
        pthread_mutex_unlock(&job->large_image_turn);
    }
    ok = ok && (!request->keeps_originals || !fl_entry_is_original(entry) ||
                keep_original(request->store, &symbols->file, row, error));
    ok = ok && (!is_worth_unwinding(job, entry) ||
                keep_unwind(request->store, &symbols->file, row, error));
    fl_symbols_destroy(symbols);
    ok = ok && (!is_worth_finding_by_name(entry, row) ||
                fl_store_note_name(request->store, row->name, row->id, error));
    return ok || fl_fail_in(error, entry->path);
}

static bool import_unwind(import *job, unsigned worker, const fl_catalog_entry *entry,
                          fl_listing_row *row, fl_error *error) {
    fl_debug_file file = {0};
    bool ok = fl_catalog_entry_open_file(entry, &job->bookmarks[worker], &file, error) &&
              keep_unwind(job->request->store, &file, row, error);
    fl_debug_file_close(&file);
    return ok || fl_fail_in(error, entry->path);
}

static void list(import *job, fl_listing_row row) {
    pthread_mutex_lock(&job->lock);
    fl_listing_add(job->listing, row);
    pthread_mutex_unlock(&job->lock);
}

static void show_progress(const import *job) {
    if (job->request->show_progress) {
        job->request->show_progress(job->request->context, job->done, job->images.count);
    }
}

static bool needs_no_other_file(const fl_listing_row *row) {
    return row->quality.contents == FL_HOLDS_LINES && !row->quality.damaged_units &&
           !row->quality.has_hidden_names;
}

/* Several files with one id make one row, about the last that changed the store. */
static fl_listing_row combine(fl_listing_row earlier, fl_listing_row later) {
    if (earlier.outcome == FL_ONLY_SEEN || earlier.outcome == FL_SKIPPED ||
        later.age > earlier.age) {
        return later;
    }
    if (!fl_changed_the_store(later.outcome) || later.quality.contents < earlier.quality.contents) {
        return earlier;
    }
    later.outcome = earlier.outcome == FL_ADDED ? FL_ADDED : later.outcome;
    return later;
}

static void join_stored_originals(import *job, const fl_catalog_entry *best,
                                  fl_listing_row *result) {
    fl_listing_row row = *result;
    fl_error error;
    fl_used_extras used = {.binary = best->binary, .symbol_map = best->symbol_map};
    pthread_mutex_lock(&job->large_image_turn);
    bool ok = fl_store_reindex(job->request->store, used, job->request->threads, &row, &error);
    pthread_mutex_unlock(&job->large_image_turn);
    if (ok) {
        *result = combine(*result, row);
    } else {
        fl_error_add_subject(&error, row.path);
        row.problem = error.message;
        list(job, row);
    }
}

/* Headers do not tell which of an id's files has the most names, so each is tried. */
static void import_image(void *context, unsigned worker, size_t index) {
    import *job = context;
    fl_listing_row result = {0};
    for (const fl_catalog_entry *entry = job->images.items[index]; entry;
         entry = entry->next_best) {
        bool is_indexed = needs_no_other_file(&result) && result.age == entry->identity.age &&
                          !entry->was_rejected && !job->request->keeps_originals;
        if (is_indexed && !is_worth_unwinding(job, entry)) {
            continue;
        }
        fl_listing_row row = fl_listing_row_of(entry);
        fl_error error;
        row.order = index;
        if ((is_indexed ? import_unwind : import_entry)(job, worker, entry, &row, &error)) {
            result = combine(result, row);
        } else {
            row.problem = error.message;
            list(job, row);
        }
    }
    if (result.outcome != FL_ONLY_SEEN) {
        if (job->request->keeps_originals) {
            join_stored_originals(job, job->images.items[index], &result);
        }
        list(job, result);
    }
    pthread_mutex_lock(&job->lock);
    job->done++;
    show_progress(job);
    pthread_mutex_unlock(&job->lock);
}

bool fl_store_import(const fl_import_request *request, fl_listing *listing, fl_error *error) {
    if (!fl_store_prepare(request->store, error)) {
        return false;
    }
import job = {.request = request, .listing = listing };
    job.catalog.max_unpacked_size = request->max_unpacked_size;
    pthread_mutex_init(&job.lock, NULL);
    pthread_mutex_init(&job.large_image_turn, NULL);
    bool ok =
        fl_listing_gather(listing, &job.catalog, request->paths, request->path_count, &job.images);
    if (ok) {
        fl_import_attachments(request, &job.catalog, listing);
        fl_import_scripts(request->store, &job.catalog, listing);
        show_progress(&job);
        fl_parallel_for(job.images.count, fl_thread_count(request->threads, job.images.count),
                        import_image, &job);
    }
    for (size_t i = 0; i < FL_COUNT(job.bookmarks); i++) {
        fl_zip_bookmark_close(&job.bookmarks[i]);
    }
    pthread_mutex_destroy(&job.lock);
    pthread_mutex_destroy(&job.large_image_turn);
    fl_vec_free(&job.images);
    fl_catalog_free(&job.catalog);
    return (ok && fl_vec_sort(&listing->rows)) || fl_fail_memory(error);
}
