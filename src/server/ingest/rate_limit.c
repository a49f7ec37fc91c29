#include "server/ingest/rate_limit.h"

#include "base/clock.h"

enum { MINUTE_MS = 60000 };

uint64_t fl_rate_limit_count(fl_rate_limit *limit, uint64_t project) {
    pthread_mutex_lock(&limit->lock);
    uint64_t now = fl_now_ms();
    if (now >= limit->minute_ends_ms) {
        fl_map_free(&limit->counts);
        limit->minute_ends_ms = now + MINUTE_MS;
    }
    uint64_t count = fl_map_get(&limit->counts, project) + 1;
    (void)fl_map_put(&limit->counts, project, count);
    uint64_t wait_ms = count > limit->per_minute ? limit->minute_ends_ms - now : 0;
    pthread_mutex_unlock(&limit->lock);
    return (wait_ms + 999) / 1000;
}
