#include "store/remote/cached_file.h"

#include "base/file.h"
#include "base/path.h"
#include "index/reader.h"
#include "io/unpack.h"
#include "store/remote/download.h"
#include "store/unwind_file.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define REFUSED_MARK "refused: "
#define ABSENT_MARK "absent"
#define INSPECTED_MARK "inspected: "

enum { MAX_INSPECTION_SIZE = 1024 };

typedef struct {
    const fl_channel *channel;
    const fl_file_request *request;
    const fl_cache_settings *cache;
    fl_digest key, derived_key;        /* of the download, and of what is made from it */
    fl_digest miss_key, malformed_key; /* other credentials may fare better */
    fl_cache_claim claim;
    fl_cached_file *file;
} lookup;

static bool settle(lookup *l, fl_download_status status, fl_str details) {
    l->file->status = status;
    fl_error_set(&l->file->details, "%.*s", FL_STR_ARG(details));
    return true;
}

static bool settle_with(lookup *l, fl_cache_layer layer, const fl_digest *key) {
    l->file->path = fl_cache_path_of(l->cache, layer, key->text);
    return settle(l, FL_DOWNLOAD_OK, FL_NO_STR);
}

static fl_cache_layer miss_layer(const lookup *l) {
    return l->channel->source->is_public ? FL_CACHE_PUBLIC_MISSES : FL_CACHE_MISSES;
}

/* A folder is looked at every time, so a file that arrives or changes is seen at once. */
static fl_download_status put_file_stamp(lookup *l, fl_buffer *text) {
    if (l->channel->source->owner == FL_REQUESTS_SOURCE &&
        !l->channel->context->settings.requests_may_read_files) {
        fl_error_set(&l->file->details, "a request's source may not read the server's files");
        return FL_DOWNLOAD_NO_PERMISSION;
    }
    struct stat status;
    if (stat(l->request->address, &status) != 0) {
        bool is_refused = errno == EACCES;
        const char *absence =
            fl_is_folder(l->channel->source->root) ? "" : "the source's folder is not there";
        fl_error_set(&l->file->details, "%s", is_refused ? strerror(EACCES) : absence);
        return is_refused ? FL_DOWNLOAD_NO_PERMISSION : FL_DOWNLOAD_NOT_FOUND;
    }
    fl_printf(text, "%ju %jd %jd", (uintmax_t)status.st_ino, (intmax_t)status.st_size,
              (intmax_t)status.st_mtime);
    return S_ISREG(status.st_mode) ? FL_DOWNLOAD_OK : FL_DOWNLOAD_NOT_FOUND;
}

static bool digest(const fl_buffer *text, const char *suffix, fl_digest *key, fl_error *cause) {
    fl_buffer all = {0};
    fl_put_str(&all, fl_buffer_str(text));
    fl_put(&all, suffix);
    bool ok = text->failed || all.failed ? fl_fail_memory(cause)
                                         : fl_digest_of(FL_SHA256, fl_buffer_str(&all), key, cause);
    fl_buffer_free(&all);
    return ok;
}

static fl_download_status make_keys(lookup *l) {
    const fl_source *source = l->channel->source;
    const fl_file_request *r = l->request;
    fl_error *cause = &l->file->details;
    fl_buffer text = {0};
    fl_printf(&text, "%s %s%c%zu ", source->holdings.text, r->location, 0, r->scope.len);
    fl_put_str(&text, r->scope);
    fl_download_status status =
        source->type == FL_SOURCE_FILESYSTEM ? put_file_stamp(l, &text) : FL_DOWNLOAD_OK;
    if (status == FL_DOWNLOAD_OK) {
        bool ok = digest(&text, "", &l->key, cause) &&
                  digest(&text, source->identity.text, &l->miss_key, cause);
        /* Another release may make a better index, or read a file that this one cannot. */
        fl_printf(&text, " " FL_VERSION " %d %d %s %s", FL_INDEX_VERSION, r->want,
                  fl_uuid_format(r->id, FL_UUID_PLAIN).text,
                  fl_path_basename(fl_str_of(r->companion)).ptr);
        ok = ok && digest(&text, "", &l->derived_key, cause) &&
             digest(&text, source->identity.text, &l->malformed_key, cause);
        status = ok ? FL_DOWNLOAD_OK : FL_DOWNLOAD_ERROR;
    }
    fl_buffer_free(&text);
    return status;
}

static bool recall_inspection(lookup *l, fl_buffer *text) {
    bool is_known = fl_cache_read(l->cache, FL_CACHE_OFFERS, &l->derived_key, text);
    fl_str found = fl_buffer_str(text);
    is_known = is_known && fl_str_eat(&found, INSPECTED_MARK);
    if (is_known && found.len) {
        fl_put_str(&l->file->text, found);
    }
    return is_known;
}

static bool recall_success(lookup *l, fl_buffer *text) {
    uint64_t features = 0;
    switch (l->request->want) {
    case FL_WANT_INDEX:
    case FL_WANT_UNWIND:
        if (!fl_cache_read(l->cache, FL_CACHE_OFFERS, &l->derived_key, text) ||
            !fl_str_to_number(fl_buffer_str(text), &features)) {
            return false;
        }
        l->file->features = (unsigned)features;
        return fl_cache_has(l->cache, FL_CACHE_INDEXES, &l->derived_key) &&
               settle_with(l, FL_CACHE_INDEXES, &l->derived_key);
    case FL_WANT_SUPPLEMENT_ID:
        return recall_inspection(l, text) && settle(l, FL_DOWNLOAD_OK, FL_NO_STR);
    case FL_WANT_BUNDLE:
    case FL_WANT_FILE:
        return (l->request->want == FL_WANT_FILE || recall_inspection(l, text)) &&
               fl_cache_has(l->cache, FL_CACHE_DOWNLOADS, &l->key) &&
               settle_with(l, FL_CACHE_DOWNLOADS, &l->key);
    default:
        return fl_cache_read(l->cache, FL_CACHE_LISTINGS, &l->key, &l->file->text) &&
               l->file->text.len && settle_with(l, FL_CACHE_LISTINGS, &l->key);
    }
}

static bool recall_failure(lookup *l, fl_buffer *text) {
    if (fl_cache_read(l->cache, miss_layer(l), &l->miss_key, text) && text->len) {
        fl_str details = fl_buffer_str(text);
        return fl_str_eat(&details, REFUSED_MARK) ? settle(l, FL_DOWNLOAD_NO_PERMISSION, details)
                                                  : settle(l, FL_DOWNLOAD_NOT_FOUND, FL_NO_STR);
    }
    return fl_cache_read(l->cache, FL_CACHE_MALFORMED, &l->malformed_key, text) && text->len &&
           settle(l, FL_DOWNLOAD_MALFORMED, fl_buffer_str(text));
}

static bool recall(lookup *l) {
    fl_buffer text = {0};
    bool is_known = recall_success(l, &text) || recall_failure(l, &text);
    fl_buffer_free(&text);
    l->channel->context->cache_hits += is_known;
    return is_known;
}

static fl_download_status convert(lookup *l, fl_conversion conversion) {
    const fl_fetcher_settings *settings = &l->channel->context->settings;
    conversion.max_size = settings->max_download_size;
    switch (settings->convert(settings->convert_context, &conversion, &l->file->details)) {
    case FL_CONVERTED:
        return FL_DOWNLOAD_OK;
    case FL_CONVERSION_MALFORMED:
        return FL_DOWNLOAD_MALFORMED;
    default:
        return FL_DOWNLOAD_ERROR;
    }
}

static bool is_packed(const char *path) {
    fl_bytes contents = {0};
    bool is = fl_file_map(path, &contents, NULL) && fl_is_packed(contents);
    fl_file_unmap(&contents);
    return is;
}

static fl_download_status download(lookup *l) {
    fl_error *cause = &l->file->details;
    fl_cache_path path = fl_cache_scratch_path(&l->claim, "download");
    fl_download_status status = fl_download_file(l->channel, l->request->address, path.text, cause);
    l->channel->context->downloads += status == FL_DOWNLOAD_OK;
    if (status == FL_DOWNLOAD_OK && is_packed(path.text)) {
        status = convert(l, (fl_conversion){FL_UNPACK, .input = path.text, .output = path.text});
    }
    if (status == FL_DOWNLOAD_OK &&
        !fl_cache_move_in(&l->claim, path.text, FL_CACHE_DOWNLOADS, &l->key, cause)) {
        status = FL_DOWNLOAD_ERROR;
    }
    unlink(path.text);
    return status;
}

static bool read_features(lookup *l, fl_bytes contents) {
    if (l->request->want == FL_WANT_UNWIND) {
        fl_unwind_tables tables;
        fl_unwind_file_read(contents, &tables);
        l->file->features = fl_has_unwind_tables(&tables) ? FL_HAS_UNWIND_INFO : 0;
        return true;
    }
    fl_index index = {0};
    bool ok = fl_index_open(contents, &index, &l->file->details);
    l->file->features = index.identity.features;
    return ok;
}

static bool read_features_at(lookup *l, const char *path) {
    fl_bytes contents = {0};
    bool ok = fl_file_map(path, &contents, &l->file->details) && read_features(l, contents);
    fl_file_unmap(&contents);
    return ok;
}

static bool keep_index(lookup *l, const char *path) {
    fl_error *cause = &l->file->details;
    bool ok = read_features_at(l, path);
    char offer[16];
    snprintf(offer, sizeof offer, "%u", l->file->features);
    return ok && fl_cache_move_in(&l->claim, path, FL_CACHE_INDEXES, &l->derived_key, cause) &&
           fl_cache_write(&l->claim, FL_CACHE_OFFERS, &l->derived_key, fl_str_of(offer), cause) &&
           settle_with(l, FL_CACHE_INDEXES, &l->derived_key);
}

static bool keep_inspection(lookup *l, const char *path) {
    fl_error *cause = &l->file->details;
    fl_buffer text = {0};
    fl_put(&text, INSPECTED_MARK);
    bool ok =
        fl_file_read(path, MAX_INSPECTION_SIZE, &text, cause) &&
        fl_cache_write(&l->claim, FL_CACHE_OFFERS, &l->derived_key, fl_buffer_str(&text), cause) &&
        (recall_inspection(l, &text) || fl_fail(cause, "the cache was emptied meanwhile"));
    fl_buffer_free(&text);
    unlink(path);
    return ok;
}

static fl_download_status have_download(lookup *l) {
    fl_download_status status =
        fl_cache_has(l->cache, FL_CACHE_DOWNLOADS, &l->key) ? FL_DOWNLOAD_OK : download(l);
    if (status == FL_DOWNLOAD_OK) {
        settle_with(l, FL_CACHE_DOWNLOADS, &l->key);
    }
    return status;
}

static bool make_derived(void *work) {
    static const fl_conversion_step steps[] = {[FL_WANT_INDEX] = FL_MAKE_INDEX,
                                               [FL_WANT_UNWIND] = FL_MAKE_UNWIND_FILE,
                                               [FL_WANT_BUNDLE] = FL_CHECK_BUNDLE,
                                               [FL_WANT_SUPPLEMENT_ID] = FL_NAME_SUPPLEMENT};
    lookup *l = work;
    const fl_file_request *r = l->request;
    l->file->status = have_download(l);
    if (l->file->status != FL_DOWNLOAD_OK) {
        return false;
    }
    fl_cache_path input = l->file->path;
    fl_cache_path output = fl_cache_scratch_path(&l->claim, "derived");
    l->channel->context->conversions += r->want == FL_WANT_INDEX;
    l->file->status = convert(l, (fl_conversion){.step = steps[r->want],
                                                 .input = input.text,
                                                 .output = output.text,
                                                 .id = r->id,
                                                 .companion = r->companion});
    if (l->file->status == FL_DOWNLOAD_MALFORMED) {
        unlink(input.text); /* the next try should see what the source has by then */
    }
    return l->file->status == FL_DOWNLOAD_OK;
}

static bool accepts_derived(void *work, const char *path) {
    lookup *l = work;
    bool is_sound = l->request->want != FL_WANT_INDEX || read_features_at(l, path);
    l->file->details = (fl_error){0};
    return is_sound;
}

static fl_download_status derive(lookup *l) {
    const fl_fetcher_settings *settings = &l->channel->context->settings;
    fl_want want = l->request->want;
    fl_cache_path output = fl_cache_scratch_path(&l->claim, "derived");
    /* A folder is each machine's own, and a bundle is needed itself. */
    if (settings->share && l->channel->source->type != FL_SOURCE_FILESYSTEM &&
        want != FL_WANT_BUNDLE) {
        settings->share(
            settings->share_context,
            &(fl_derivation){l->derived_key.text, output.text, make_derived, l, accepts_derived});
    } else {
        make_derived(l);
    }
    if (l->file->status != FL_DOWNLOAD_OK) {
        return l->file->status;
    }
    bool is_file = want == FL_WANT_INDEX || want == FL_WANT_UNWIND;
    bool is_kept = (is_file ? keep_index : keep_inspection)(l, output.text);
    return is_kept ? FL_DOWNLOAD_OK : FL_DOWNLOAD_ERROR;
}

static fl_download_status obtain(lookup *l) {
    fl_cached_file *file = l->file;
    if (l->request->want == FL_WANT_LISTING) {
        fl_download_status status =
            fl_download_text(l->channel, l->request->address, &file->text, &file->details);
        if (status == FL_DOWNLOAD_OK) {
            fl_cache_write(&l->claim, FL_CACHE_LISTINGS, &l->key, fl_buffer_str(&file->text), NULL);
        }
        return status;
    }
    return l->request->want == FL_WANT_FILE ? have_download(l) : derive(l);
}

/* Errors and timeouts are not written down: they pass. */
static void remember(lookup *l) {
    fl_cached_file *file = l->file;
    fl_error note;
    if (file->status == FL_DOWNLOAD_NOT_FOUND) {
        l->channel->context->misses++;
        settle(l, FL_DOWNLOAD_NOT_FOUND, FL_NO_STR);
        fl_cache_write(&l->claim, miss_layer(l), &l->miss_key, FL_STR(ABSENT_MARK), NULL);
        return;
    }
    l->channel->context->failures += file->status != FL_DOWNLOAD_OK;
    if (file->status == FL_DOWNLOAD_NO_PERMISSION) {
        fl_error_set(&note, REFUSED_MARK "%s", file->details.message);
        fl_cache_write(&l->claim, miss_layer(l), &l->miss_key, fl_str_of(note.message), NULL);
    } else if (file->status == FL_DOWNLOAD_MALFORMED) {
        fl_cache_write(&l->claim, FL_CACHE_MALFORMED, &l->malformed_key,
                       fl_str_of(file->details.message), NULL);
    }
}

bool fl_cached_file_get(const fl_channel *channel, const fl_file_request *request,
                        fl_cached_file *file) {
    *file = (fl_cached_file){0};
    /* A folder may be on a network too. */
    if (!channel->state && channel->source->type == FL_SOURCE_FILESYSTEM) {
        return false;
    }
    lookup l = {.channel = channel,
                .request = request,
                .cache = &channel->context->settings.cache,
                .file = file};
    file->status = make_keys(&l);
    if (file->status != FL_DOWNLOAD_OK || recall(&l)) {
        return true;
    }
    if (!channel->state) {
        return false;
    }
    if (!fl_cache_claim_key(&l.claim, l.cache, &l.key, &file->details)) {
        file->status = FL_DOWNLOAD_ERROR;
        return true;
    }
    if (!recall(&l)) {
        file->status = obtain(&l);
        remember(&l);
    }
    channel->context->added_size += l.claim.added_size;
    fl_cache_release(&l.claim);
    return true;
}
