#include "server/shared/sharing.h"

#include "base/clock.h"
#include "server/log.h"

#include <unistd.h>

enum { SHORTEST_REST_MS = 1000, LONGEST_REST_MS = 60 * 1000, LONGEST_PAUSE_MS = 500 };

fl_bucket *fl_open_bucket_of(const fl_settings *settings, fl_error *error) {
    return fl_bucket_open(&(fl_bucket_options){.endpoint = settings->s3.endpoint,
                                               .bucket = settings->s3.bucket,
                                               .region = settings->s3.region,
                                               .prefix = settings->s3.prefix,
                                               .access_key = settings->s3.access_key,
                                               .secret_key = settings->s3.secret_key},
                          error);
}

bool fl_bucket_is_resting(const fl_sharing *sharing) {
    return fl_now_ms() < sharing->bucket_rests_until;
}

/* However slowly the bucket fails, most of a worker's time is left for events. */
void fl_note_bucket_failure(fl_sharing *sharing, _Atomic uint64_t *rests_until, uint64_t began_ms,
                            const fl_error *error) {
    uint64_t now = fl_now_ms();
    *rests_until = now + fl_min(fl_max(4 * (now - began_ms), SHORTEST_REST_MS), LONGEST_REST_MS);
    sharing->failures++;
    fl_log(FL_LOG_WARN, "a shared file could not be had", FL_LOG_TEXT("error", error->message));
}

bool fl_try_bucket(fl_sharing *sharing, const char *name, const char *path) {
    if (fl_bucket_is_resting(sharing)) {
        return false;
    }
    uint64_t began_ms = fl_now_ms();
    fl_error error;
    fl_object_status status = fl_bucket_get_file(sharing->bucket, name, path, &error);
    if (status == FL_OBJECT_FAILED) {
        fl_note_bucket_failure(sharing, &sharing->bucket_rests_until, began_ms, &error);
    }
    sharing->downloads += status == FL_OBJECT_FOUND;
    return status == FL_OBJECT_FOUND;
}

fl_lock fl_await_turn(fl_sharing *sharing, const char *name) {
    fl_lock lock = fl_lock_named(sharing->registry, fl_str_of(name));
    bool is_held = false;
    fl_error ignored;
    for (uint64_t pause_ms = 10; !sharing->is_stopping && !sharing->has_lost_registry &&
                                 fl_lock_try(&lock, &is_held, &ignored) && !is_held;
         pause_ms = fl_min(2 * pause_ms, LONGEST_PAUSE_MS)) {
        usleep((useconds_t)pause_ms * 1000);
    }
    return lock;
}
