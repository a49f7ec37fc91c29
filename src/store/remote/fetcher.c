#include "store/remote/fetcher.h"

#include "base/clock.h"
#include "store/remote/filters.h"
#include "store/remote/janitor.h"
#include "store/remote/lanes.h"
#include "store/remote/verdict.h"

/* Images times sources, in one call. */
enum { MAX_SEARCHES = 16384 };

struct fl_fetcher {
    fl_fetch_context context;
    fl_lanes lanes;
    fl_janitor janitor;
    fl_arena arena;
};

fl_fetcher *fl_fetcher_create(const fl_fetcher_settings *settings) {
    fl_fetcher *fetcher = calloc(1, sizeof *fetcher);
    if (!fetcher) {
        return NULL;
    }
    fl_fetcher_settings *own = &fetcher->context.settings;
    *own = *settings;
    own->cache.folder = fl_arena_str(&fetcher->arena, fl_str_of(own->cache.folder)).ptr;
    own->allowed_networks = fl_arena_str(&fetcher->arena, fl_str_of(own->allowed_networks)).ptr;
    fl_lanes_init(&fetcher->lanes, &fetcher->context);
    if (!own->cache.folder || !own->allowed_networks ||
        !fl_janitor_start(&fetcher->janitor, &fetcher->context)) {
        fl_arena_free(&fetcher->arena);
        free(fetcher);
        return NULL;
    }
    return fetcher;
}

void fl_fetcher_stop(fl_fetcher *fetcher) {
    pthread_mutex_lock(&fetcher->lanes.lock);
    fetcher->context.is_stopping = true;
    pthread_cond_broadcast(&fetcher->lanes.progress);
    pthread_mutex_unlock(&fetcher->lanes.lock);
}

void fl_fetcher_destroy(fl_fetcher *fetcher) {
    if (fetcher) {
        fl_fetcher_stop(fetcher);
        fl_lanes_free(&fetcher->lanes);
        fl_janitor_finish(&fetcher->janitor);
        fl_arena_free(&fetcher->arena);
        free(fetcher);
    }
}

/* Stores a job for each source that covers the image. False when one could not be had. */
static bool search_all(fl_fetcher *fetcher, const fl_fetch_request *request, fl_search_goal goal,
                       bool may_start, fl_search_job **jobs) {
    goal.wants_bundle = request->wants_bundles;
    for (size_t i = 0; i < request->sources->list.count; i++) {
        const fl_source *source = &request->sources->list.items[i];
        goal.scope = source->is_public ? FL_NO_STR : fl_str_or(request->scope, FL_STR("global"));
        if (fl_source_covers(source, &goal.image)) {
            jobs[i] = fl_lanes_search(&fetcher->lanes, source, &goal, may_start);
            if (!jobs[i]) {
                return false;
            }
        }
    }
    return true;
}

static void wait_for_verdict(fl_fetcher *fetcher, fl_search_job *const *jobs, size_t count,
                             uint64_t deadline) {
    while (!fetcher->context.is_stopping) {
        uint64_t now = fl_now_ms();
        uint64_t end = fl_min(fl_verdict_time(jobs, count), deadline);
        if (end <= now) {
            break;
        }
        fl_wait_ms(&fetcher->lanes.progress, &fetcher->lanes.lock, end - now);
    }
}

static void release_all(fl_search_job *const *jobs, size_t count) {
    for (size_t i = 0; i < count; i++) {
        fl_job_release(jobs[i]);
    }
}

bool fl_fetcher_peek(fl_fetcher *fetcher, const fl_fetch_request *request,
                     const fl_remote_image *image, fl_fetch_result *result) {
    size_t count = request->sources->list.count;
    fl_search_job *jobs[FL_MAX_SOURCES] = {0};
    bool is_known = search_all(fetcher, request, (fl_search_goal){.image = *image}, false, jobs);
    pthread_mutex_lock(&fetcher->lanes.lock);
    is_known = is_known && fl_verdict_time(jobs, count) <= fl_now_ms() &&
               fl_verdict(jobs, request->sources, request->arena, result);
    release_all(jobs, count);
    pthread_mutex_unlock(&fetcher->lanes.lock);
    return is_known;
}

static bool fetch(fl_fetcher *fetcher, const fl_fetch_request *request, fl_search_goal goal,
                  const fl_remote_image *images, size_t count, unsigned seconds,
                  fl_fetch_result *results) {
    uint64_t deadline = fl_now_ms() + seconds * UINT64_C(1000);
    size_t width = request->sources->list.count;
    while (count * width > MAX_SEARCHES) {
        results[--count] = (fl_fetch_result){.status = FL_FETCH_FAILED};
    }
    fl_search_job **jobs = (fl_search_job **)calloc(count * width + 1, sizeof *jobs);
    if (!jobs) {
        return false;
    }
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        goal.image = images[i];
        ok = search_all(fetcher, request, goal, true, jobs + i * width);
    }
    pthread_mutex_lock(&fetcher->lanes.lock);
    for (size_t i = 0; ok && i < count; i++) {
        wait_for_verdict(fetcher, jobs + i * width, width, deadline);
    }
    for (size_t i = 0; ok && i < count; i++) {
        ok = fl_verdict(jobs + i * width, request->sources, request->arena, &results[i]);
    }
    release_all(jobs, count * width);
    pthread_mutex_unlock(&fetcher->lanes.lock);
    free((void *)jobs);
    return ok;
}

bool fl_fetcher_fetch(fl_fetcher *fetcher, const fl_fetch_request *request,
                      const fl_remote_image *images, size_t count, unsigned seconds,
                      fl_fetch_result *results) {
    return fetch(fetcher, request, (fl_search_goal){0}, images, count, seconds, results);
}

const char *fl_fetcher_fetch_file(fl_fetcher *fetcher, const fl_fetch_request *request,
                                  fl_file_type type, const fl_remote_image *image,
                                  unsigned seconds) {
    fl_search_goal goal = {.wants_raw_file = true, .raw_type = type};
    fl_fetch_result result;
    return fetch(fetcher, request, goal, image, 1, seconds, &result) ? result.index_path : NULL;
}

const fl_cache_settings *fl_fetcher_cache(const fl_fetcher *fetcher) {
    return &fetcher->context.settings.cache;
}

void fl_fetcher_note_cached(fl_fetcher *fetcher, uint64_t size) {
    fetcher->context.added_size += size;
}

fl_fetcher_counts fl_fetcher_count(fl_fetcher *fetcher) {
    const fl_fetch_context *c = &fetcher->context;
    pthread_mutex_lock(&fetcher->lanes.lock);
    const size_t *unfinished = fetcher->lanes.unfinished;
    uint64_t under_way = unfinished[FL_OPERATORS_SOURCE] + unfinished[FL_REQUESTS_SOURCE];
    pthread_mutex_unlock(&fetcher->lanes.lock);
    return (fl_fetcher_counts){.cache_hits = c->cache_hits,
                               .downloads = c->downloads,
                               .downloaded_bytes = c->downloaded_bytes,
                               .misses = c->misses,
                               .failures = c->failures,
                               .conversions = c->conversions,
                               .evictions = fetcher->janitor.evictions,
                               .cache_bytes = fetcher->janitor.kept_size + c->added_size,
                               .fetches_under_way = under_way};
}
