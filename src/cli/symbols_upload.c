#include "cli/symbols_upload.h"

#include "base/file.h"
#include "base/sort.h"
#include "cli/progress.h"
#include "cli/symbols_listing.h"
#include "index/debug_id.h"
#include "indexer/writer.h"
#include "io/folder.h"
#include "io/parallel.h"
#include "store/script_packing.h"
#include "store/source_bundle_writer.h"
#include "store/survey.h"

#include <unistd.h>

enum { DEFAULT_THREADS = 4, WHOLE = 100 };

typedef struct upload upload;

typedef struct {
    upload *job;
    fl_zip_bookmark bookmark;
    uint64_t size, percent_sent; /* of the file that it is sending */
} sender;

struct upload {
    const fl_upload_request *request;
    fl_catalog catalog;
    fl_catalog_entries images;
    fl_holding *held; /* by the server at the start, for each image */
    sender senders[FL_MAX_THREADS];
    atomic_bool has_failed;

    pthread_mutex_t lock; /* guards the rest */
    fl_listing *listing;
    fl_progress progress;
    uint64_t percents_sent; /* of all images together */
    fl_error failure;
};

static void list(upload *job, fl_listing_row row) {
    pthread_mutex_lock(&job->lock);
    fl_listing_add(job->listing, row);
    pthread_mutex_unlock(&job->lock);
}

static void list_problem(upload *job, fl_listing_row row, const fl_error *error) {
    row.problem = error->message;
    list(job, row);
}

/* An image counts as far as its first file has come, which is its largest. */
static void advance(sender *s, uint64_t percent) {
    upload *job = s->job;
    if (percent > s->percent_sent && job->images.count) {
        pthread_mutex_lock(&job->lock);
        job->percents_sent += percent - s->percent_sent;
        s->percent_sent = percent;
        fl_progress_show(&job->progress, job->percents_sent / job->images.count);
        pthread_mutex_unlock(&job->lock);
    }
}

static void show_progress(void *context, uint64_t bytes_sent) {
    sender *s = context;
    advance(s, fl_min(bytes_sent * WHOLE / s->size, WHOLE));
}

/* Lists what the server says of the row's own id. False when it says nothing. */
static bool list_confirmation(upload *job, fl_listing_row row, fl_json reply) {
    FL_JSON_EACH (item, fl_json_get(reply, "symbols")) {
        fl_holding confirmed = fl_holding_from_json(item.value);
        if (fl_uuid_eq(confirmed.id, row.id)) {
            row.quality.contents = confirmed.quality.contents;
            row.outcome = fl_outcome_from_word(fl_json_text_at(item.value, "outcome"));
            list(job, row);
            return true;
        }
    }
    return false;
}

static void send_file(sender *s, fl_listing_row row, fl_str contents) {
    upload *job = s->job;
    fl_outgoing_file file = {row.name, contents, show_progress, s};
    fl_server_reply reply;
    fl_error error;
    s->size = contents.len;
    bool is_stored = fl_symbol_server_send(&job->request->server, &file, &reply, &error);
    if (!is_stored && reply.status != 413 && reply.status != 422) {
        pthread_mutex_lock(&job->lock);
        job->failure = error;
        job->has_failed = true;
        pthread_mutex_unlock(&job->lock);
    } else if (!is_stored || !list_confirmation(job, row, reply.root)) {
        if (is_stored) {
            fl_error_set(&error, "the server did not confirm its UUID");
        }
        fl_error_add_subject(&error, row.path);
        list_problem(job, row, &error);
    }
    fl_json_destroy(reply.document);
}

static bool send_index(sender *s, fl_listing_row row, const fl_plan *plan, fl_error *error) {
    fl_buffer path = {0};
    fl_bytes index = {0};
    bool ok = fl_make_temporary_folder(&path, NULL, error);
    if (ok) {
        size_t folder_length = path.len;
        fl_put(&path, "/index");
        ok = fl_index_write(plan, fl_buffer_cstring(&path), 1, &(fl_index_summary){0}, error) &&
             fl_file_map(fl_buffer_cstring(&path), &index, error);
        path.len = folder_length;
        fl_remove_tree(fl_buffer_cstring(&path));
    }
    if (ok) {
        send_file(s, row, fl_bytes_as_str(index));
    }
    fl_file_unmap(&index);
    fl_buffer_free(&path);
    return ok;
}

static bool send_sources(sender *s, fl_listing_row row, const fl_plan *plan, fl_error *error) {
    fl_buffer bundle = {0};
    bool ok = fl_source_bundle_make(plan, &bundle, error);
    row.is_attachment = true;
    row.kind = FL_ORIGINAL_SOURCE_BUNDLE;
    row.quality = (fl_quality){0};
    if (ok && bundle.len) {
        send_file(s, row, fl_buffer_str(&bundle));
    } else if (ok) {
        row.outcome = FL_SKIPPED;
        list(s->job, row);
    }
    fl_buffer_free(&bundle);
    return ok;
}

/* The server reads no file but the one that it gets, so what needs others is indexed here. */
static bool needs_files_that_stay_here(const fl_symbols *symbols) {
    return symbols->plan.debug_map.functions.count || symbols->supplement.object.format ||
           symbols->separate_debug_file.object.format;
}

static bool send_symbols(sender *s, fl_listing_row row, const fl_catalog_entry *entry,
                         const fl_symbols *symbols, fl_error *error) {
    const fl_holding *held = &s->job->held[row.order];
    const fl_debug_file *file = &symbols->file;
    bool is_best = entry == s->job->images.items[row.order];
    bool sends_index = entry->where.cache || (is_best && needs_files_that_stay_here(symbols));
    bool is_there = fl_ages_agree(held->age, row.age) &&
                    fl_holding_covers(held, row.quality.contents) && fl_entry_is_original(entry) &&
                    held->original_sizes[fl_original_kind_of(&file->object)] == file->image.len;
    if (is_there) {
        row.outcome = FL_KEPT;
        row.quality = held->quality;
        list(s->job, row);
    } else if (file->image.len) {
        send_file(s, row, fl_bytes_as_str(file->image));
    }
    bool sends_sources = s->job->request->makes_source_bundles && is_best && !file->is_index &&
                         (symbols->identity.features & FL_HAS_DEBUG_INFO);
    return (is_there || !sends_index || send_index(s, row, &symbols->plan, error)) &&
           (!sends_sources || send_sources(s, row, &symbols->plan, error));
}

static void send_entry(sender *s, size_t index, const fl_catalog_entry *entry) {
    fl_listing_row row = fl_listing_row_of(entry);
    fl_error error;
    row.order = index;
    fl_symbols *symbols =
        fl_listing_load(entry, (fl_load_options){.bookmark = &s->bookmark}, &error);
    if (!symbols) {
        list_problem(s->job, row, &error);
        return;
    }
    row.quality = fl_quality_of_symbols(symbols);
    if (!send_symbols(s, row, entry, symbols, &error)) {
        fl_error_add_subject(&error, entry->path);
        list_problem(s->job, row, &error);
    }
    fl_symbols_destroy(symbols);
}

static void send_image(void *context, unsigned worker, size_t index) {
    upload *job = context;
    sender *s = &job->senders[worker];
    s->job = job;
    s->percent_sent = 0;
    for (const fl_catalog_entry *entry = job->images.items[index]; entry && !job->has_failed;
         entry = entry->next_best) {
        send_entry(s, index, entry);
    }
    advance(s, WHOLE);
}

static bool send_script(void *context, fl_listing_row row, const fl_script_label *label,
                        fl_str bundle) {
    (void)label;
    sender *s = context;
    send_file(s, row, bundle);
    return !s->job->has_failed;
}

static void send_attachments(upload *job) {
    sender s = {.job = job, .percent_sent = WHOLE};
    for (size_t i = 0; i < fl_catalog_attachment_count(&job->catalog) && !job->has_failed; i++) {
        const fl_attached_file *attachment = fl_catalog_attachment(&job->catalog, i);
        fl_original original;
        fl_error error;
        bool is_open = fl_original_open_attachment(&original, attachment, &s.bookmark, &error);
        fl_listing_row row = fl_listing_row_of_attachment(&original, attachment->path);
        if (is_open) {
            send_file(&s, row, fl_bytes_as_str(original.contents));
        } else {
            list_problem(job, row, &error);
        }
        fl_original_close(&original);
    }
    fl_pack_scripts(&job->catalog, job->listing, send_script, &s);
    fl_zip_bookmark_close(&s.bookmark);
}

static bool send_all(upload *job, fl_error *error) {
    const fl_upload_request *request = job->request;
    if (fl_listing_gather(job->listing, &job->catalog, request->paths, request->path_count,
                          &job->images)) {
        job->held = calloc(job->images.count + 1, sizeof *job->held);
    }
    if (!job->held) {
        return fl_fail_memory(error);
    }
    for (size_t i = 0; i < job->images.count; i++) {
        job->held[i].id = job->images.items[i]->identity.id;
    }
    if (!fl_symbol_server_query(&request->server, job->held, job->images.count, error)) {
        return false;
    }
    /* Maps go first, so that a dSYM is indexed with its names. */
    send_attachments(job);
    unsigned threads = request->threads ? request->threads : DEFAULT_THREADS;
    fl_parallel_for(job->images.count, fl_thread_count(threads, job->images.count), send_image,
                    job);
    return (fl_vec_sort(&job->listing->rows) || fl_fail_memory(error)) &&
           (!job->has_failed || fl_fail(error, "%s", job->failure.message));
}

bool fl_upload_files(const fl_upload_request *request, fl_listing *listing, fl_error *error) {
    upload job = {
        .request = request, .listing = listing, .progress = fl_progress_start(WHOLE, "% sent")};
    pthread_mutex_init(&job.lock, NULL);
    bool ok = send_all(&job, error);
    fl_progress_hide(&job.progress);
    for (size_t i = 0; i < FL_COUNT(job.senders); i++) {
        fl_zip_bookmark_close(&job.senders[i].bookmark);
    }
    pthread_mutex_destroy(&job.lock);
    free(job.held);
    fl_vec_free(&job.images);
    fl_catalog_free(&job.catalog);
    return ok;
}
