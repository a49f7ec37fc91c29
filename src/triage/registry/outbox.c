#include "triage/registry/outbox.h"

#include "base/clock.h"
#include "triage/registry/issues.h"
#include "triage/registry/rows.h"

enum { MAX_WAITING_ALERTS = 1000 };

#define SELECT_WEBHOOKS                                                                            \
    "SELECT project, spike_threshold, last_attempt_ms, failures, due_ms, "                         \
    "(SELECT count(*) FROM alerts a WHERE a.project = w.project), url, secret, last_failure "      \
    "FROM webhooks w "

static bool read_webhook(void *item, const fl_sql_value *columns, fl_arena *arena) {
    fl_webhook *webhook = item;
    *webhook = (fl_webhook){.project = columns[0].number,
                            .spike_threshold = columns[1].number,
                            .last_attempt_ms = columns[2].number,
                            .failures = columns[3].number,
                            .due_ms = columns[4].number,
                            .waiting_count = columns[5].number};
    return fl_keep_text(&webhook->url, columns[6], arena) &&
           fl_keep_text(&webhook->secret, columns[7], arena) &&
           fl_keep_text(&webhook->last_failure, columns[8], arena);
}

bool fl_registry_webhooks(fl_registry *registry, fl_arena *arena, fl_webhooks *webhooks,
                          fl_error *error) {
    fl_sql *sql = fl_sql_begin(registry, FL_SQL_READ, error);
    webhooks->items = fl_read_rows(sql, FL_PLAIN_SQL(SELECT_WEBHOOKS "ORDER BY project"),
                                   read_webhook, sizeof *webhooks->items, arena, &webhooks->count);
    return fl_sql_end(sql, error);
}

bool fl_registry_webhook(fl_registry *registry, uint64_t project, fl_arena *arena,
                         fl_webhook *webhook, fl_error *error) {
    *webhook = (fl_webhook){0};
    fl_sql *sql = fl_sql_begin(registry, FL_SQL_READ, error);
    fl_read_row(sql, FL_SQL(SELECT_WEBHOOKS "WHERE project = $1", fl_sql_number(project)),
                read_webhook, webhook, arena);
    return fl_sql_end(sql, error);
}

bool fl_registry_set_webhook(fl_registry *registry, const fl_webhook *webhook, fl_error *error) {
    return fl_registry_change(
        registry,
        FL_SQL("INSERT INTO webhooks (project, url, secret, spike_threshold) "
               "VALUES ($1, $2, $3, $4) ON CONFLICT (project) DO UPDATE SET url = $2, secret = $3, "
               "spike_threshold = $4, last_attempt_ms = 0, last_failure = '', failures = 0, "
               "due_ms = 0",
               fl_sql_number(webhook->project), fl_sql_text(webhook->url),
               fl_sql_text(webhook->secret), fl_sql_number(webhook->spike_threshold)),
        NULL, error);
}

bool fl_registry_delete_webhook(fl_registry *registry, uint64_t project, fl_error *error) {
    return fl_registry_change(
        registry, FL_SQL("DELETE FROM webhooks WHERE project = $1", fl_sql_number(project)), NULL,
        error);
}

void fl_raise_alert(fl_sql *sql, const fl_alert *alert) {
    fl_sql_run(
        sql,
        FL_SQL("INSERT INTO alerts (project, kind, issue, release_name, event_count, created_ms) "
               "SELECT project, $2, $3, $4, $5, $6 FROM webhooks WHERE project = $1 "
               "AND (SELECT count(*) FROM alerts WHERE project = $1) < $7",
               fl_sql_number(alert->project), fl_sql_number(alert->kind),
               fl_sql_number(alert->issue), fl_sql_text(alert->release),
               fl_sql_number(alert->event_count), fl_sql_number(fl_wall_ms()),
               fl_sql_number(MAX_WAITING_ALERTS)));
}

bool fl_registry_raise_test(fl_registry *registry, uint64_t project, fl_error *error) {
    fl_sql *sql = fl_sql_begin(registry, FL_SQL_WRITE, error);
    fl_raise_alert(sql, &(fl_alert){.project = project, .kind = FL_ALERT_TEST});
    fl_sql_run(sql, FL_SQL("UPDATE webhooks SET due_ms = 0 WHERE project = $1 AND failures > 0",
                           fl_sql_number(project)));
    return fl_sql_end(sql, error);
}

bool fl_registry_raise_spike(fl_registry *registry, const fl_alert *alert, uint64_t quiet_since_ms,
                             fl_error *error) {
    fl_sql *sql = fl_sql_begin(registry, FL_SQL_WRITE, error);
    if (fl_sql_run(sql,
                   FL_SQL("UPDATE issues SET spiked_ms = $2 "
                          "WHERE id = $1 AND status = $3 AND spiked_ms < $4",
                          fl_sql_number(alert->issue), fl_sql_number(fl_wall_ms()),
                          fl_sql_number(FL_ISSUE_UNRESOLVED), fl_sql_number(quiet_since_ms)))) {
        fl_raise_alert(sql, alert);
    }
    return fl_sql_end(sql, error);
}

static bool read_alert(void *item, const fl_sql_value *columns, fl_arena *arena) {
    fl_alert *alert = item;
    *alert = (fl_alert){.id = columns[0].number,
                        .project = columns[1].number,
                        .kind = (fl_alert_kind)columns[2].number,
                        .issue = columns[3].number,
                        .event_count = columns[4].number,
                        .created_ms = columns[5].number};
    return fl_keep_text(&alert->release, columns[6], arena);
}

bool fl_registry_claim_alert(fl_registry *registry, const fl_webhook *webhook, uint64_t lease_ms,
                             fl_arena *arena, fl_alert *alert, fl_error *error) {
    *alert = (fl_alert){0};
    fl_sql_value project = fl_sql_number(webhook->project);
    fl_sql *sql = fl_sql_begin(registry, FL_SQL_WRITE, error);
    uint64_t now = fl_wall_ms();
    if (fl_sql_run(sql,
                   FL_SQL("UPDATE webhooks SET due_ms = $3 WHERE project = $1 AND due_ms <= $2 "
                          "AND url = $4 AND secret = $5 "
                          "AND EXISTS (SELECT 1 FROM alerts WHERE project = $1)",
                          project, fl_sql_number(now), fl_sql_number(now + lease_ms),
                          fl_sql_text(webhook->url), fl_sql_text(webhook->secret)))) {
        fl_read_row(sql,
                    FL_SQL("SELECT id, project, kind, issue, event_count, created_ms, release_name "
                           "FROM alerts WHERE project = $1 ORDER BY id LIMIT 1",
                           project),
                    read_alert, alert, arena);
    }
    return fl_sql_end(sql, error);
}

bool fl_registry_settle_alert(fl_registry *registry, const fl_webhook *webhook,
                              const fl_alert *alert, fl_alert_outcome outcome, fl_error *error) {
    fl_sql *sql = fl_sql_begin(registry, FL_SQL_WRITE, error);
    uint64_t now = fl_wall_ms();
    fl_sql_run(sql, FL_SQL("UPDATE webhooks SET last_attempt_ms = $2, due_ms = $3, "
                           "last_failure = $4, "
                           "failures = CASE WHEN $4 = '' THEN 0 ELSE failures + 1 END "
                           "WHERE project = $1 AND url = $5",
                           fl_sql_number(alert->project), fl_sql_number(now),
                           fl_sql_number(now + outcome.retry_ms), fl_sql_text(outcome.failure),
                           fl_sql_text(webhook->url)));
    if (!outcome.retry_ms) {
        fl_sql_run(sql, FL_SQL("DELETE FROM alerts WHERE id = $1", fl_sql_number(alert->id)));
    }
    return fl_sql_end(sql, error);
}
