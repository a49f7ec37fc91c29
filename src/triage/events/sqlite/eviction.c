/* Eviction goes in short transactions, each of which needs little room in the log. */
#include "triage/events/sqlite/block.h"
#include "triage/events/sqlite/store.h"
#include "triage/events/sqlite/sweep.h"
#include "triage/sql/sqlite.h"

enum {
    EVENTS_PER_STEP = 128,
    SESSIONS_PER_STEP = 256,
    /* How long a session's updates are known to be of the same one. */
    SESSION_MEMORY_MS = 7 * 24 * 3600 * 1000,
    SESSION_SIZE = 80,
    /* Counts and remembered sessions may each take this part of the cap, or at least this much. */
    SHARES_OF_CAP = 4,
    LEAST_SHARE = 4 << 20
};

typedef struct {
    fl_retention retention;
    uint64_t now_ms;
    bool has_dropped_counts;
} eviction;

static uint64_t before(const eviction *job, uint64_t age_ms) {
    return age_ms && age_ms < job->now_ms ? job->now_ms - age_ms : 0;
}

static uint64_t excess_bytes(fl_sql *sql, const eviction *job) {
    uint64_t pages = fl_sql_first_number(sql, FL_PLAIN_SQL("PRAGMA page_count")) -
                     fl_sql_first_number(sql, FL_PLAIN_SQL("PRAGMA freelist_count"));
    uint64_t used = pages * fl_sql_first_number(sql, FL_PLAIN_SQL("PRAGMA page_size"));
    uint64_t cap = job->retention.max_bytes;
    return cap && used > cap ? used - cap : 0;
}

static bool is_over_share(const eviction *job, uint64_t size) {
    return size > fl_max(job->retention.max_bytes / SHARES_OF_CAP, LEAST_SHARE);
}

static bool forget_sessions(fl_sql *sql, uint64_t before_ms) {
    return fl_sql_run(sql, FL_SQL("DELETE FROM sessions WHERE received_ms < $1 AND number <"
                                  " (SELECT min(number) + $2 FROM sessions)",
                                  fl_sql_number(before_ms), fl_sql_number(SESSIONS_PER_STEP)));
}

static bool forget_excess_sessions(fl_sql *sql, const eviction *job) {
    uint64_t count = fl_sql_first_number(
        sql, FL_PLAIN_SQL("SELECT (SELECT max(number) FROM sessions) - min(number) FROM sessions"));
    return is_over_share(job, count * SESSION_SIZE) && forget_sessions(sql, INT64_MAX);
}

typedef struct {
    uint64_t before_ms, excess;
    struct {
        uint64_t number;
        bool is_attachment;
    } items[EVENTS_PER_STEP];
    size_t count;
} victims;

static bool choose_victim(void *context, const fl_sql_value *row) {
    victims *chosen = context;
    if (chosen->excess || row[0].number < chosen->before_ms) {
        chosen->excess -= fl_min(chosen->excess, row[3].number);
        chosen->items[chosen->count].number = row[1].number;
        chosen->items[chosen->count++].is_attachment = row[2].number;
    }
    return true;
}

static bool evict_oldest(fl_sql *sql, uint64_t before_ms, uint64_t excess) {
    /* An event's share of the pages may be twice its size. The next step takes what is left. */
    victims chosen = {.before_ms = before_ms, .excess = (excess + 1) / 2};
    fl_sql_each(sql,
                FL_SQL("SELECT received_ms, number, 0, size FROM events UNION ALL"
                       " SELECT received_ms, number, 1, length(contents) FROM attachments"
                       " ORDER BY received_ms LIMIT $1",
                       fl_sql_number(EVENTS_PER_STEP)),
                choose_victim, &chosen);
    for (size_t i = 0; i < chosen.count; i++) {
        fl_sql_run(sql, FL_SQL(chosen.items[i].is_attachment
                                   ? "DELETE FROM attachments WHERE number = $1"
                                   : "DELETE FROM events WHERE number = $1",
                               fl_sql_number(chosen.items[i].number)));
    }
    return chosen.count != 0;
}

/* Events and sessions refer to their block's terms, so they go before it does. */
static bool drop_excess_counts(fl_sql *sql, eviction *job) {
    uint64_t size =
        fl_sql_first_number(sql, FL_PLAIN_SQL("SELECT sum(size + term_size) FROM blocks"));
    /* A sweep must follow, so once begun this goes on to well below the share. */
    if (!is_over_share(job, job->has_dropped_counts ? size + size / 4 : size)) {
        return false;
    }
    uint64_t last_ms =
        fl_sql_first_number(sql, FL_PLAIN_SQL("SELECT min(last_received_ms) FROM blocks"));
    if (!evict_oldest(sql, last_ms + 1, 0) && !forget_sessions(sql, last_ms + 1)) {
        uint64_t block = fl_sql_first_number(
            sql, FL_SQL("SELECT min(number) FROM blocks WHERE last_received_ms = $1",
                        fl_sql_number(last_ms)));
        fl_block_delete(sql, block);
        job->has_dropped_counts = true;
    }
    return true;
}

/* Gives whether there may be more to do. */
static bool evict_some(fl_sql *sql, eviction *job) {
    if (job->has_dropped_counts) {
        return drop_excess_counts(sql, job);
    }
    uint64_t excess = excess_bytes(sql, job);
    return forget_sessions(sql, before(job, SESSION_MEMORY_MS)) ||
           (excess && (forget_excess_sessions(sql, job) || drop_excess_counts(sql, job))) ||
           evict_oldest(sql, before(job, job->retention.max_age_ms), excess);
}

static bool evict(fl_database *database, eviction *job, fl_error *error) {
    for (bool has_more = true; has_more;) {
        fl_sql *sql = fl_sql_begin(database, FL_SQL_WRITE, error);
        has_more = evict_some(sql, job);
        if (!fl_sql_end(sql, error)) {
            return false;
        }
    }
    return true;
}

bool fl_events_trim(fl_event_store *self, fl_retention retention, uint64_t now_ms,
                    fl_error *error) {
    fl_database *database = fl_events_database(self);
    eviction job = {.retention = retention, .now_ms = now_ms};
    bool ok = evict(database, &job, error);
    while (ok && job.has_dropped_counts) {
        job.has_dropped_counts = false;
        ok = fl_sweep_terms(database, error) && evict(database, &job, error);
    }
    /* After a failure too, since what it frees may make room for the next try. */
    return fl_sqlite_shrink(database, ok ? error : NULL) && ok;
}
