#include "server/migrate/inventory.h"

#include <inttypes.h>

enum { PAGE_SIZE = 1000 };

typedef struct {
    fl_event_store *store;
    fl_event_filter filter;
    uint64_t *of;
    fl_arena arena;
    fl_error *error;
} stocktaking;

static bool take_counts(stocktaking *job) {
    fl_event_store *store = job->store;
    fl_group_totals groups;
    fl_health health;
    if (!store->group_totals(store, &job->filter, &job->arena, &groups, job->error) ||
        !store->users(store, &job->filter, NULL, &job->of[FL_STOCK_USERS], job->error) ||
        !store->health(store, &job->filter, &job->arena, &health, job->error)) {
        return false;
    }
    for (size_t i = 0; i < groups.count; i++) {
        job->of[FL_STOCK_COUNTED_EVENTS] += groups.items[i].count;
        job->of[FL_STOCK_GROUPS] += fl_str_hash(FL_BYTES_OF(groups.items[i])); /* in any order */
    }
    job->of[FL_STOCK_SESSIONS] = health.total.sessions;
    job->of[FL_STOCK_CRASHED_SESSIONS] = health.total.crashed_sessions;
    job->of[FL_STOCK_SESSION_USERS] = health.total.users;
    job->of[FL_STOCK_CRASHED_USERS] = health.total.crashed_users;
    return true;
}

static void note(stocktaking *job, fl_stock stock, fl_str bytes) {
    job->of[stock] = fl_checksum_with(job->of[stock], bytes);
}

static bool take_sample(stocktaking *job, fl_uuid id) {
    fl_event_store *store = job->store;
    uint64_t project = job->filter.project;
    fl_event_list found;
    fl_attachment_list attachments;
    if (!store->event(store, project, id, &job->arena, &found, job->error) ||
        !store->attachments(store, project, id, 0, &job->arena, &attachments, job->error)) {
        return false;
    }
    if (found.count) {
        note(job, FL_STOCK_SAMPLES, fl_bytes_as_str(found.items->original));
        note(job, FL_STOCK_SAMPLES, fl_bytes_as_str(found.items->detail));
    }
    for (size_t i = 0; i < attachments.count; i++) {
        note(job, FL_STOCK_SAMPLES, attachments.items[i].name);
        note(job, FL_STOCK_SAMPLES, fl_bytes_as_str(attachments.items[i].contents));
    }
    return true;
}

/* The first event of each page is read whole. */
static bool take_events(stocktaking *job, bool wants_failures) {
    fl_event_page page = {.limit = PAGE_SIZE, .wants_failures = wants_failures};
    for (fl_event_list events = {.count = PAGE_SIZE}; events.count == PAGE_SIZE;) {
        fl_arena_reset(&job->arena);
        if (!job->store->list(job->store, &job->filter, page, &job->arena, &events, job->error) ||
            (events.count && !take_sample(job, events.items->id))) {
            return false;
        }
        job->of[FL_STOCK_KEPT_EVENTS] += events.count;
        for (size_t i = 0; i < events.count; i++) {
            page.after = (fl_event_position){events.items[i].received_ms, events.items[i].id};
            note(job, FL_STOCK_EVENT_LIST, FL_BYTES_OF(page.after));
            note(job, FL_STOCK_EVENT_LIST, FL_BYTES_OF(events.items[i].group));
        }
    }
    return true;
}

bool fl_inventory_take(fl_event_store *store, uint64_t project, fl_inventory *inventory,
                       fl_error *error) {
    *inventory = (fl_inventory){.project = project};
    stocktaking job = {store, {.project = project}, inventory->of, .error = error};
    bool ok = take_counts(&job) && take_events(&job, false) && take_events(&job, true);
    fl_arena_free(&job.arena);
    return ok;
}

bool fl_inventory_is_empty(const fl_inventory *inventory) {
    return !inventory->of[FL_STOCK_COUNTED_EVENTS] && !inventory->of[FL_STOCK_KEPT_EVENTS] &&
           !inventory->of[FL_STOCK_SESSIONS];
}

bool fl_inventory_compare(const fl_inventory *source, const fl_inventory *copy,
                          bool may_have_more_sessions, fl_error *error) {
    static const char *const names[] = {
        [FL_STOCK_COUNTED_EVENTS] = "the number of counted events",
        [FL_STOCK_KEPT_EVENTS] = "the number of kept events",
        [FL_STOCK_USERS] = "the number of users",
        [FL_STOCK_GROUPS] = "the checksum of the issues' counts",
        [FL_STOCK_EVENT_LIST] = "the checksum of the list of events",
        [FL_STOCK_SAMPLES] = "the checksum of a sample of events and attachments",
        [FL_STOCK_SESSIONS] = "the number of sessions",
        [FL_STOCK_CRASHED_SESSIONS] = "the number of crashed sessions",
        [FL_STOCK_SESSION_USERS] = "the number of users with a session",
        [FL_STOCK_CRASHED_USERS] = "the number of users with a crashed session"};
    for (size_t i = 0; i < FL_STOCK_COUNT; i++) {
        bool may_be_more = may_have_more_sessions && i >= FL_STOCK_SESSIONS;
        if (copy->of[i] < source->of[i] || (copy->of[i] > source->of[i] && !may_be_more)) {
            return fl_fail(error,
                           "project %" PRIu64 ": %s is %" PRIu64 " in the cluster and %" PRIu64
                           " in the data folder. Is a worker running?",
                           source->project, names[i], copy->of[i], source->of[i]);
        }
    }
    return true;
}
