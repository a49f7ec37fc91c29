/* Deletion goes in short transactions, so that others can write in between and the log stays small.
 * One that is cut short leaves counts that agree with the events, and can be asked for again. */
#include "triage/events/sqlite/block.h"
#include "triage/events/sqlite/store.h"
#include "triage/events/sqlite/sweep.h"
#include "triage/events/sqlite/terms.h"
#include "triage/sql/sqlite.h"

typedef struct {
    uint64_t project;
    bool is_whole_project;
    fl_str release;
    uint64_t last_block, event_count;
} deletion;

/* Gives whether there may be more to do. */
typedef bool deletion_step(fl_sql *sql, deletion *job);

static uint64_t release_term(fl_sql *sql, const deletion *job) {
    return fl_term_find(&(fl_terms){.sql = sql}, FL_COLUMN_RELEASE, job->release);
}

static void delete_rows(fl_block *block, deletion *job) {
    uint64_t release = release_term(block->sql, job);
    bool is_removed[FL_BLOCK_ROWS] = {0};
    bool has_changed = false;
    for (size_t row = 0; row < block->row_count; row++) {
        is_removed[row] =
            job->is_whole_project || fl_block_at(block, FL_COLUMN_RELEASE, row) == release;
        has_changed |= is_removed[row];
        uint64_t event = fl_block_at(block, FL_COLUMN_EVENT, row);
        if (is_removed[row] && event) {
            job->event_count += fl_sql_run(
                block->sql, FL_SQL("DELETE FROM events WHERE number = $1", fl_sql_number(event)));
        }
    }
    if (has_changed) {
        fl_block_remove_rows(block, is_removed);
        fl_block_save(block, 0);
    }
}

static bool delete_from_next_block(fl_sql *sql, deletion *job) {
    job->last_block = fl_sql_first_number(
        sql, FL_SQL("SELECT min(number) FROM blocks WHERE number > $1 AND +project = $2",
                    fl_sql_number(job->last_block), fl_sql_number(job->project)));
    fl_block block = {.sql = sql};
    if (job->last_block && fl_block_load_whole(&block, job->last_block)) {
        delete_rows(&block, job);
    }
    fl_block_free(&block);
    return job->last_block != 0;
}

static bool delete_failures(fl_sql *sql, deletion *job) {
    uint64_t count = fl_sql_run(
        sql, FL_SQL("DELETE FROM events WHERE number IN (SELECT number FROM failures JOIN readings"
                    " USING (number) WHERE project = $1 AND ($2 OR release = $3) LIMIT 1000)",
                    fl_sql_number(job->project), fl_sql_number(job->is_whole_project),
                    fl_sql_text(job->release)));
    job->event_count += count;
    return count != 0;
}

static bool delete_sessions(fl_sql *sql, deletion *job) {
    return fl_sql_run(sql, FL_SQL("DELETE FROM sessions WHERE number IN (SELECT number FROM"
                                  " sessions WHERE project = $1 AND ($2 OR release_term = $3)"
                                  " LIMIT 20000)",
                                  fl_sql_number(job->project), fl_sql_number(job->is_whole_project),
                                  fl_sql_number(fl_min(release_term(sql, job), INT64_MAX))));
}

/* Those whose event never came. */
static bool delete_lone_attachments(fl_sql *sql, deletion *job) {
    return job->is_whole_project &&
           fl_sql_run(sql, FL_SQL("DELETE FROM attachments WHERE number IN"
                                  " (SELECT number FROM attachments WHERE project = $1 LIMIT 1000)",
                                  fl_sql_number(job->project)));
}

static bool run_deletion(fl_database *database, deletion *job, fl_error *error) {
    static deletion_step *const steps[] = {delete_from_next_block, delete_failures, delete_sessions,
                                           delete_lone_attachments};
    for (size_t step = 0; step < FL_COUNT(steps);) {
        fl_sql *sql = fl_sql_begin(database, FL_SQL_WRITE, error);
        step += !steps[step](sql, job);
        if (!fl_sql_end(sql, error)) {
            return false;
        }
    }
    return fl_sweep_terms(database, error) && fl_sqlite_shrink(database, error);
}

bool fl_events_delete_release(fl_event_store *self, uint64_t project, fl_str release,
                              uint64_t *event_count, fl_error *error) {
    deletion job = {.project = project, .release = release};
    bool ok = run_deletion(fl_events_database(self), &job, error);
    *event_count = job.event_count;
    return ok;
}

bool fl_events_delete_project(fl_event_store *self, uint64_t project, fl_error *error) {
    deletion job = {.project = project, .is_whole_project = true};
    return run_deletion(fl_events_database(self), &job, error);
}
