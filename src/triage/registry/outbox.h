/* Each project's webhook, and the alerts that wait to be sent to it, in order. An alert is written
 * in the transaction that causes it, so none is lost. */
#pragma once

#include "triage/registry/registry.h"

/* These numbers are stored. */
typedef enum {
    FL_ALERT_NEW_ISSUE = 1,
    FL_ALERT_REGRESSION = 2,
    FL_ALERT_SPIKE = 3,
    FL_ALERT_TEST = 4
} fl_alert_kind;

typedef struct {
    uint64_t id, project;
    fl_alert_kind kind;
    uint64_t issue;
    fl_str release;
    uint64_t event_count; /* of a spike */
    uint64_t created_ms;
} fl_alert;

typedef struct {
    uint64_t project;
    fl_str url, secret;
    uint64_t spike_threshold; /* 0 for no spike alerts */

    uint64_t last_attempt_ms;
    fl_str last_failure; /* empty if that attempt succeeded */
    uint64_t failures;   /* in a row */
    uint64_t due_ms;     /* of the next attempt */
    uint64_t waiting_count;
} fl_webhook;

typedef struct {
    fl_webhook *items;
    size_t count;
} fl_webhooks;

bool fl_registry_webhooks(fl_registry *registry, fl_arena *arena, fl_webhooks *webhooks,
                          fl_error *error);
bool fl_registry_webhook(fl_registry *registry, uint64_t project, fl_arena *arena,
                         fl_webhook *webhook, fl_error *error);
/* Takes the first four members. Alerts that wait go to the new address, at once. */
bool fl_registry_set_webhook(fl_registry *registry, const fl_webhook *webhook, fl_error *error);
bool fl_registry_delete_webhook(fl_registry *registry, uint64_t project, fl_error *error);

/* Does nothing for a project that has no webhook, or too many alerts waiting. */
void fl_raise_alert(fl_sql *sql, const fl_alert *alert);
bool fl_registry_raise_test(fl_registry *registry, uint64_t project, fl_error *error);
/* Only for an unresolved issue whose last spike was before `quiet_since_ms`. */
bool fl_registry_raise_spike(fl_registry *registry, const fl_alert *alert, uint64_t quiet_since_ms,
                             fl_error *error);

/* The webhook's oldest alert, if an attempt is due and the webhook is as it was read. Nobody else
 * gets one until it is settled, or until `lease_ms` have passed. */
bool fl_registry_claim_alert(fl_registry *registry, const fl_webhook *webhook, uint64_t lease_ms,
                             fl_arena *arena, fl_alert *alert, fl_error *error);

typedef struct {
    fl_str failure;    /* empty when it was delivered */
    uint64_t retry_ms; /* how soon to try again; 0 when the alert is done with */
} fl_alert_outcome;

/* A webhook that has been given another address meanwhile is not held to the outcome. */
bool fl_registry_settle_alert(fl_registry *registry, const fl_webhook *webhook,
                              const fl_alert *alert, fl_alert_outcome outcome, fl_error *error);
