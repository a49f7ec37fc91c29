#include "server/inbox/following.h"

#include "server/inbox/part.h"
#include "server/log.h"
#include "server/shared/loose.h"
#include "server/shared/mirror.h"
#include "server/shared/objects.h"

enum { FOLLOWING_INTERVAL_MS = 1000, WARMING_INTERVAL_MS = 10 * 1000 };
enum { SWEEPING_INTERVAL_MS = 60 * 60 * 1000 };

static void follow(void *context) {
    fl_sharing *sharing = context;
    fl_mirror_catch_up(sharing, true);
    uint64_t serial = sharing->serial;
    if (serial != sharing->announced_serial) {
        sharing->announced_serial = serial;
        fl_inbox_note_symbols(sharing->server);
    }
}

static void warm(void *context) {
    fl_sharing *sharing = context;
    sharing->is_warm = sharing->is_warm || fl_mirror_warm(sharing);
}

static void sweep(void *context) {
    fl_sharing *sharing = context;
    fl_digest digest;
    fl_error error;
    while (!sharing->is_stopping && fl_loose_claim(sharing->registry, &digest, NULL) &&
           *digest.text) {
        if (!fl_object_delete(sharing->bucket, &digest, &error) ||
            !fl_loose_forget(sharing->registry, &digest, &error)) {
            fl_log(FL_LOG_WARN, "an unused object could not be deleted",
                   FL_LOG_TEXT("error", error.message));
            return;
        }
    }
}

static void stop_following(fl_server *server) {
    fl_sharing *sharing = server->sharing;
    if (sharing) {
        sharing->is_stopping = true;
        fl_bucket_cancel(sharing->bucket);
        fl_chore_stop(&sharing->following);
        fl_chore_stop(&sharing->warming);
        fl_chore_stop(&sharing->sweeping);
    }
}

static bool start_following(fl_server *server, fl_error *error) {
    fl_sharing *sharing = server->sharing;
    if (!sharing) {
        return true;
    }
    sharing->following = fl_chore_of(follow, sharing, FOLLOWING_INTERVAL_MS);
    sharing->warming = fl_chore_of(warm, sharing, WARMING_INTERVAL_MS);
    sharing->sweeping = fl_chore_of(sweep, sharing, SWEEPING_INTERVAL_MS);
    bool ok =
        fl_chore_start(&sharing->following, error) &&
        (!(server->settings.roles & FL_NODE_WORKER) ||
         (fl_chore_start(&sharing->warming, error) && fl_chore_start(&sharing->sweeping, error)));
    if (!ok) {
        stop_following(server);
    }
    return ok;
}

const fl_server_part fl_following_part = {.start = start_following, .stop = stop_following};
