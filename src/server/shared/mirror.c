#include "server/shared/mirror.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "server/log.h"
#include "server/shared/objects.h"
#include "store/remote/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHANGES_AT_ONCE = 2000, WARMED_INDEXES = 200, WARMED_SHARE_OF_CACHE = 4 };
enum { MAX_HOLDING_SIZE = 64 << 10 };

static const fl_cache_settings *cache_of(const fl_sharing *sharing) {
    return fl_fetcher_cache(sharing->fetcher);
}

/* Nothing here is synced: each start makes the mirror anew. */
static void make_parents(fl_buffer *path, size_t existing_length) {
    for (size_t at = existing_length + 1; at < path->len; at++) {
        if (path->data[at] == '/') {
            path->data[at] = '\0';
            mkdir(path->data, 0777);
            path->data[at] = '/';
        }
    }
}

static bool make_entry(const fl_sharing *sharing, const fl_shared_file *file, const char *path) {
    if (!fl_is_note(file->path)) {
        fl_cache_path cached =
            fl_cache_path_of(cache_of(sharing), FL_CACHE_INDEXES, file->digest.text);
        return symlink(cached.text, path) == 0;
    }
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    bool is_written = descriptor >= 0 && fl_write_all(descriptor, file->contents);
    return descriptor >= 0 && close(descriptor) == 0 && is_written;
}

static bool apply(const fl_sharing *sharing, const fl_shared_file *file, fl_error *error) {
    const char *store = sharing->server->settings.store;
    fl_buffer target = {0};
    fl_buffer scratch = {0};
    fl_printf(&target, "%s/%s", store, file->path);
    fl_store_new_scratch_path(&scratch, store);
    const char *path = fl_buffer_cstring(&target);
    const char *draft = fl_buffer_cstring(&scratch);
    make_parents(&target, strlen(store));
    bool ok = (*file->digest.text ? make_entry(sharing, file, draft) && rename(draft, path) == 0
                                  : unlink(path) == 0 || errno == ENOENT) ||
              fl_fail_errno(error, path);
    if (!ok) {
        unlink(draft);
    }
    fl_buffer_free(&target);
    fl_buffer_free(&scratch);
    return ok;
}

static bool apply_changes(fl_sharing *sharing, fl_error *error) {
    bool ok = true;
    for (bool has_more = true; ok && has_more && !sharing->is_stopping;) {
        fl_shared_files changes = {0};
        ok =
            fl_shared_changes(sharing->registry, sharing->serial, CHANGES_AT_ONCE, &changes, error);
        for (size_t i = 0; ok && i < changes.list.count; i++) {
            ok = apply(sharing, &changes.list.items[i], error);
            sharing->serial = ok ? changes.list.items[i].serial : sharing->serial;
        }
        has_more = changes.list.count;
        fl_shared_files_free(&changes);
    }
    return ok;
}

void fl_mirror_catch_up(fl_sharing *sharing, bool insists) {
    if (!insists && sharing->has_lost_registry && sharing->has_been_current) {
        return;
    }
    uint64_t looks_before = sharing->looks_begun;
    pthread_mutex_lock(&sharing->mirror_lock);
    /* A look that began while this thread waited serves it too. */
    if (sharing->looks_begun == looks_before) {
        sharing->looks_begun++;
        fl_error error;
        bool ok = apply_changes(sharing, &error);
        if (!ok && !sharing->has_lost_registry) {
            fl_log(FL_LOG_WARN, "the shared symbols cannot be followed",
                   FL_LOG_TEXT("error", error.message));
        }
        sharing->has_lost_registry = !ok;
        sharing->has_been_current = sharing->has_been_current || ok;
    }
    pthread_mutex_unlock(&sharing->mirror_lock);
}

static _Atomic uint64_t *rest_of(fl_sharing *sharing, const fl_digest *digest) {
    uint64_t hash = fl_str_hash(fl_str_of(digest->text));
    return &sharing->object_rests_until[hash % FL_COUNT(sharing->object_rests_until)];
}

static bool may_download(fl_sharing *sharing, const fl_digest *digest) {
    return !fl_bucket_is_resting(sharing) && fl_now_ms() >= *rest_of(sharing, digest);
}

static bool download(fl_sharing *sharing, fl_cache_claim *claim) {
    fl_cache_path draft = fl_cache_scratch_path(claim, "download");
    uint64_t began_ms = fl_now_ms();
    fl_error error;
    fl_object_status status = fl_object_download(sharing->bucket, &claim->key, draft.text, &error);
    if (status != FL_OBJECT_FOUND ||
        !fl_cache_move_in(claim, draft.text, FL_CACHE_INDEXES, &claim->key, &error)) {
        fl_note_bucket_failure(sharing,
                               status == FL_OBJECT_MISSING ? rest_of(sharing, &claim->key)
                                                           : &sharing->bucket_rests_until,
                               began_ms, &error);
        return false;
    }
    sharing->downloads++;
    fl_fetcher_note_cached(sharing->fetcher, claim->added_size);
    return true;
}

static bool have_cached(fl_sharing *sharing, const fl_digest *digest) {
    const fl_cache_settings *cache = cache_of(sharing);
    if (fl_cache_has(cache, FL_CACHE_INDEXES, digest)) {
        return true;
    }
    fl_cache_claim claim;
    if (!may_download(sharing, digest) || !fl_cache_claim_key(&claim, cache, digest, NULL)) {
        return false;
    }
    bool ok = fl_cache_has(cache, FL_CACHE_INDEXES, digest) ||
              (may_download(sharing, digest) && download(sharing, &claim));
    fl_cache_release(&claim);
    return ok;
}

void fl_mirror_fill(fl_sharing *sharing, const char *path) {
    fl_cache_path target;
    ssize_t length = readlink(path, target.text, sizeof target.text);
    if (length > 0) {
        fl_str name = fl_path_basename((fl_str){target.text, (size_t)length});
        fl_digest digest;
        snprintf(digest.text, sizeof digest.text, "%.*s", FL_STR_ARG(name));
        have_cached(sharing, &digest);
    }
}

bool fl_mirror_warm(fl_sharing *sharing) {
    fl_shared_files newest = {0};
    fl_error ignored;
    uint64_t room = cache_of(sharing)->max_size / WARMED_SHARE_OF_CACHE;
    bool ok = fl_shared_newest_indexes(sharing->registry, WARMED_INDEXES, &newest, &ignored);
    for (size_t i = 0; i < newest.list.count && newest.list.items[i].size <= room; i++) {
        room -= newest.list.items[i].size;
        have_cached(sharing, &newest.list.items[i].digest);
        ok = ok && !fl_bucket_is_resting(sharing);
    }
    fl_shared_files_free(&newest);
    return ok;
}

fl_holding fl_server_holding(const fl_server *server, fl_uuid id) {
    if (!server->sharing) {
        return fl_store_holding(server->settings.store, id);
    }
    fl_buffer path = {0};
    fl_buffer note = {0};
    fl_store_id_folder(&path, server->settings.store, (fl_bytes){id.bytes, sizeof id.bytes});
    fl_put(&path, "/" FL_HOLDING_FILE);
    fl_file_read(fl_buffer_cstring(&path), MAX_HOLDING_SIZE, &note, NULL);
    fl_holding holding = fl_holding_from_note(fl_buffer_str(&note));
    fl_buffer_free(&path);
    fl_buffer_free(&note);
    return holding;
}
