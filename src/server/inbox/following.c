#include "server/inbox/following.h"

#include "server/inbox/part.h"
#include "server/shared/mirror.h"

enum { FOLLOWING_INTERVAL_MS = 1000, WARMING_INTERVAL_MS = 10 * 1000 };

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

static void stop_following(fl_server *server) {
    fl_sharing *sharing = server->sharing;
    if (sharing) {
        sharing->is_stopping = true;
        fl_bucket_cancel(sharing->bucket);
        fl_chore_stop(&sharing->following);
        fl_chore_stop(&sharing->warming);
    }
}

static bool start_following(fl_server *server, fl_error *error) {
    fl_sharing *sharing = server->sharing;
    if (!sharing) {
        return true;
    }
    sharing->following = fl_chore_of(follow, sharing, FOLLOWING_INTERVAL_MS);
    sharing->warming = fl_chore_of(warm, sharing, WARMING_INTERVAL_MS);
    bool ok =
        fl_chore_start(&sharing->following, error) &&
        (!(server->settings.roles & FL_NODE_WORKER) || fl_chore_start(&sharing->warming, error));
    if (!ok) {
        stop_following(server);
    }
    return ok;
}

const fl_server_part fl_following_part = {.start = start_following, .stop = stop_following};
