#include "server/shared/derived.h"

#include "base/clock.h"
#include "server/shared/sharing.h"

#include <stdio.h>

static void upload(fl_sharing *sharing, const char *name, const char *path) {
    uint64_t began_ms = fl_now_ms();
    fl_error error;
    if (!fl_bucket_is_resting(sharing) &&
        !fl_bucket_put_file(sharing->bucket, name, path, &error)) {
        fl_note_bucket_failure(sharing, &sharing->bucket_rests_until, began_ms, &error);
    }
}

void fl_share_derived(void *context, const fl_derivation *derivation) {
    fl_sharing *sharing = context;
    if (fl_bucket_is_resting(sharing)) {
        derivation->make(derivation->work);
        return;
    }
    char name[96];
    snprintf(name, sizeof name, "derived/v1/%s", derivation->key);
    fl_lock turn = fl_await_turn(sharing, name);
    bool is_had = fl_try_bucket(sharing, name, derivation->path) &&
                  derivation->accepts(derivation->work, derivation->path);
    if (!is_had && derivation->make(derivation->work)) {
        upload(sharing, name, derivation->path);
    }
    fl_lock_release(&turn);
}
