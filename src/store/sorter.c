#include "store/sorter.h"

#include "base/file.h"
#include "base/sort.h"
#include "io/parallel.h"
#include "store/source_bundle_writer.h"
#include "store/survey.h"

typedef struct {
    const fl_sort_request *request;
    fl_catalog catalog;
    fl_catalog_entries images;
    fl_zip_bookmark bookmarks[FL_MAX_THREADS];

    pthread_mutex_t lock; /* guards the rest */
    fl_listing *listing;
    fl_buffer ids;
    fl_map seen_ids;
    fl_error failure;
} sorter;

static void list_problem(sorter *s, uint64_t order, const char *path, const fl_error *error) {
    pthread_mutex_lock(&s->lock);
    fl_listing_add(s->listing,
                   (fl_listing_row){.order = order, .path = path, .problem = error->message});
    pthread_mutex_unlock(&s->lock);
}

static void note_id(sorter *s, const fl_identity *identity) {
    uint64_t key = fl_uuid_hash(identity->id);
    if (!fl_map_get(&s->seen_ids, key)) {
        s->ids.failed |= !fl_map_put(&s->seen_ids, key, 1);
        fl_put_unified_id(&s->ids, identity);
        fl_put_char(&s->ids, '\n');
    }
}

static void put(sorter *s, uint64_t order, const fl_original *original) {
    const fl_identity *identity = &original->identity;
    fl_buffer path = {0};
    fl_error error;
    bool was_there = false;
    bool ok = fl_unified_put(&s->request->folder, original, &was_there, &error);
    fl_unified_path(&path, &s->request->folder, identity, original->kind);
    pthread_mutex_lock(&s->lock);
    if (ok) {
        note_id(s, identity);
        fl_listing_add(s->listing, (fl_listing_row){.order = order,
                                                    .id = identity->id,
                                                    .arch = identity->arch,
                                                    .name = identity->name,
                                                    .path = fl_buffer_cstring(&path),
                                                    .kind = original->kind,
                                                    .outcome = was_there ? FL_KEPT : FL_ADDED});
    } else {
        s->failure = error;
    }
    pthread_mutex_unlock(&s->lock);
    fl_buffer_free(&path);
}

static bool has_source_bundle(const sorter *s, const fl_identity *identity) {
    fl_buffer path = {0};
    fl_unified_path(&path, &s->request->folder, identity, FL_ORIGINAL_SOURCE_BUNDLE);
    bool is_there = fl_is_file(fl_buffer_cstring(&path));
    fl_buffer_free(&path);
    return is_there;
}

/* Takes over the image's file. */
static bool put_sources(sorter *s, uint64_t order, const char *path, fl_original *image,
                        fl_error *error) {
    fl_symbols *symbols = fl_symbols_create(&image->file, &(fl_extra_files){0}, path, error);
    image->file = (fl_debug_file){0};
    fl_buffer bundle = {0};
    bool ok = symbols && fl_source_bundle_make(&symbols->plan, &bundle, error);
    if (ok && bundle.len) {
        put(s, order,
            &(fl_original){.kind = FL_ORIGINAL_SOURCE_BUNDLE,
                           .identity = image->identity,
                           .contents = fl_str_as_bytes(fl_buffer_str(&bundle))});
    }
    fl_buffer_free(&bundle);
    fl_symbols_destroy(symbols);
    return ok || fl_fail_in(error, path);
}

static bool sort_entry(sorter *s, unsigned worker, uint64_t order, const fl_catalog_entry *entry,
                       fl_error *error) {
    if (!entry->was_rejected && !fl_entry_is_original(entry)) {
        return fl_fail(error, "%s: the unified layout has no place for %s: use `symbols add`",
                       entry->is_index ? entry->path : "dyld shared cache",
                       entry->is_index ? "an index" : "its libraries");
    }
    fl_original original;
    bool ok = fl_original_open_image(&original, entry, &s->bookmarks[worker], error);
    if (ok) {
        put(s, order, &original);
    }
    if (ok && s->request->makes_source_bundles &&
        (original.identity.features & FL_HAS_DEBUG_INFO) &&
        !has_source_bundle(s, &original.identity)) {
        ok = put_sources(s, order, entry->path, &original, error);
    }
    fl_original_close(&original);
    return ok;
}

/* The best of an id's files goes first, and so takes the place that they share. */
static void sort_image(void *context, unsigned worker, size_t index) {
    sorter *s = context;
    for (const fl_catalog_entry *entry = s->images.items[index]; entry; entry = entry->next_best) {
        fl_error error;
        if (!sort_entry(s, worker, index, entry, &error)) {
            list_problem(s, index, entry->path, &error);
        }
    }
}

static void sort_attachment(sorter *s, const fl_attached_file *attachment) {
    fl_original original;
    fl_error error;
    if (!fl_original_open_attachment(&original, attachment, &s->bookmarks[0], &error)) {
        list_problem(s, 0, attachment->path, &error);
    } else {
        put(s, 0, &original);
    }
    fl_original_close(&original);
}

static bool sort_all(sorter *s, fl_error *error) {
    const fl_sort_request *request = s->request;
    if (!fl_listing_gather(s->listing, &s->catalog, request->paths, request->path_count,
                           &s->images)) {
        return fl_fail_memory(error);
    }
    for (size_t i = 0; i < fl_catalog_attachment_count(&s->catalog); i++) {
        sort_attachment(s, fl_catalog_attachment(&s->catalog, i));
    }
    fl_parallel_for(s->images.count, fl_thread_count(0, s->images.count), sort_image, s);
    if (s->ids.failed || !fl_vec_sort(&s->listing->rows)) {
        return fl_fail_memory(error);
    }
    if (s->failure.message[0]) {
        return fl_fail(error, "%s", s->failure.message);
    }
    return !request->folder.bundle_id || !s->ids.len ||
           fl_unified_put_bundle(&request->folder, fl_buffer_str(&s->ids), error);
}

bool fl_sort_files(const fl_sort_request *request, fl_listing *listing, fl_error *error) {
    sorter s = {.request = request, .listing = listing};
    pthread_mutex_init(&s.lock, NULL);
    bool ok = sort_all(&s, error);
    for (size_t i = 0; i < FL_COUNT(s.bookmarks); i++) {
        fl_zip_bookmark_close(&s.bookmarks[i]);
    }
    pthread_mutex_destroy(&s.lock);
    fl_buffer_free(&s.ids);
    fl_map_free(&s.seen_ids);
    fl_vec_free(&s.images);
    fl_catalog_free(&s.catalog);
    return ok;
}
