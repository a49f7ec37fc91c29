/* Exact counts of distinct users, for groups and for releases. */
#include "triage/events/sqlite/scan.h"

typedef FL_VEC(uint32_t) user_list;

/* Sorts users into buckets, and afterwards counts each bucket's distinct ones. */
typedef struct {
    fl_scan *scan;
    user_list *buckets;
    size_t bucket_count;
    uint32_t *last_bucket; /* of each user, from 1 */
    uint64_t all;
} census;

static census start_census(fl_scan *scan, size_t bucket_count) {
    user_list *buckets = fl_scan_array(scan, &scan->terms.arena, bucket_count, sizeof *buckets);
    return (census){.scan = scan,
                    .buckets = buckets,
                    .bucket_count = buckets ? bucket_count : 0,
                    .last_bucket = fl_term_table(&scan->terms, FL_COLUMN_USER, sizeof(uint32_t))};
}

FL_INLINE void add_user(census *users, size_t bucket, uint64_t user) {
    if (user && users->last_bucket[user] != bucket + 1) {
        users->all += !users->last_bucket[user];
        users->last_bucket[user] = (uint32_t)bucket + 1;
        fl_require_memory(users->scan->sql, fl_vec_push(&users->buckets[bucket], (uint32_t)user));
    }
}

/* Once for each bucket, which it frees. */
static uint64_t count_bucket(census *users, size_t bucket) {
    if (bucket >= users->bucket_count) {
        return 0;
    }
    user_list *list = &users->buckets[bucket];
    uint32_t counted = (uint32_t)(users->bucket_count + bucket + 1);
    uint64_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        count += users->last_bucket[list->items[i]] != counted;
        users->last_bucket[list->items[i]] = counted;
    }
    fl_vec_free(list);
    return count;
}

bool fl_events_users(fl_event_store *self, const fl_event_filter *filter, uint64_t *each,
                     uint64_t *all, fl_error *error) {
    fl_scan scan;
    fl_scan_begin(&scan, self, filter, FL_EVENT_BLOCKS, error);
    bool is_by_group = each && filter->group_count;
    size_t bucket_count = is_by_group ? filter->group_count : 1;
    census users = start_census(&scan, bucket_count);
    const size_t *sets = is_by_group ? filter->group_sets : NULL;
    const uint32_t *places = scan.conditions.group_places;
    while (fl_scan_next(&scan, FL_WITH(USER))) {
        for (size_t i = 0; i < scan.rows.count; i++) {
            size_t place = is_by_group ? places[fl_scan_at(&scan, FL_COLUMN_GROUP, i)] - 1 : 0;
            add_user(&users, sets ? sets[place] : place, fl_scan_at(&scan, FL_COLUMN_USER, i));
        }
    }
    for (size_t bucket = 0; bucket < bucket_count; bucket++) {
        uint64_t count = count_bucket(&users, bucket);
        if (is_by_group) {
            each[bucket] = count;
        }
    }
    if (all) {
        *all = users.all;
    }
    return fl_scan_end(&scan, error);
}

typedef struct {
    fl_release_health *by_term;
    census users, crashed_users;
} health_count;

static void add_sessions(health_count *count, const fl_scan *scan) {
    for (size_t i = 0; i < scan->rows.count; i++) {
        uint64_t release = fl_scan_at(scan, FL_COLUMN_RELEASE, i);
        uint64_t user = fl_scan_at(scan, FL_COLUMN_USER, i);
        count->by_term[release].sessions += fl_scan_at(scan, FL_COLUMN_WEIGHT, i);
        count->by_term[release].crashed_sessions += fl_scan_at(scan, FL_COLUMN_CRASHED, i);
        add_user(&count->users, release, user);
        if (fl_scan_at(scan, FL_COLUMN_HAS_CRASHED, i)) {
            add_user(&count->crashed_users, release, user);
        }
    }
}

bool fl_events_health(fl_event_store *self, const fl_event_filter *filter, fl_arena *arena,
                      fl_health *health, fl_error *error) {
    const fl_event_filter of_sessions = {.project = filter->project,
                                         .since_ms = filter->since_ms,
                                         .until_ms = filter->until_ms,
                                         .release = filter->release,
                                         .environment = filter->environment};
    fl_scan scan;
    fl_scan_begin(&scan, self, &of_sessions, FL_SESSION_BLOCKS, error);
    size_t limit = fl_term_limit(scan.sql, FL_COLUMN_RELEASE);
    health_count count = {fl_scan_array(&scan, arena, limit, sizeof(fl_release_health)),
                          start_census(&scan, limit), start_census(&scan, limit)};
    while (fl_scan_next(&scan, FL_WITH(RELEASE) | FL_WITH(USER) | FL_WITH(WEIGHT) |
                                   FL_WITH(CRASHED) | FL_WITH(HAS_CRASHED))) {
        add_sessions(&count, &scan);
    }
    *health = (fl_health){
        .items = count.by_term,
        .total = {FL_NO_STR, .users = count.users.all, .crashed_users = count.crashed_users.all}};
    for (size_t term = 0; count.by_term && term < limit; term++) {
        fl_release_health release = count.by_term[term];
        release.users = count_bucket(&count.users, term);
        release.crashed_users = count_bucket(&count.crashed_users, term);
        if (release.sessions) {
            release.release = fl_term_name(scan.sql, FL_COLUMN_RELEASE, term, arena);
            health->items[health->count++] = release;
            health->total.sessions += release.sessions;
            health->total.crashed_sessions += release.crashed_sessions;
        }
    }
    return fl_scan_end(&scan, error);
}
