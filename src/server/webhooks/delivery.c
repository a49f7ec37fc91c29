#include "server/webhooks/delivery.h"

#include "base/clock.h"
#include "io/digest.h"
#include "io/http_client.h"
#include "server/dashboard/periods.h"
#include "server/log.h"
#include "server/webhooks/message.h"

#include <stdio.h>

enum {
    ATTEMPT_SECONDS = 10,
    LEASE_MS = 2 * ATTEMPT_SECONDS * 1000,
    FIRST_RETRY_MS = 1000,
    MAX_DOUBLINGS = 9,
    MAX_ANSWER_SIZE = 1 << 20
};

/* Gives the answer's status, or 0 for none. Anything but a 2xx sets `failure`. */
static int post(const fl_webhook *webhook, fl_str body, const atomic_bool *is_cancelled,
                fl_error *failure) {
    fl_digest digest;
    if (!fl_hmac_sha256(webhook->secret, body, &digest, failure)) {
        return 0;
    }
    char signature[128];
    snprintf(signature, sizeof signature, "X-Faultline-Signature: sha256=%s", digest.text);
    const char *headers[] = {"Content-Type: application/json", signature};
    fl_transfer transfer = {.url = webhook->url.ptr,
                            .headers = headers,
                            .header_count = FL_COUNT(headers),
                            .body = body,
                            .max_size = MAX_ANSWER_SIZE,
                            .total_seconds = ATTEMPT_SECONDS,
                            .is_cancelled = is_cancelled};
    int status = 0;
    if (fl_transfer_run(&transfer, &status, failure) == FL_TRANSFER_ANSWERED && status / 100 != 2) {
        fl_error_set(failure, "the answer was HTTP %d%s", status,
                     status / 100 == 3 ? ", and redirects are not followed" : "");
    }
    return status;
}

/* A refusal of the message itself would be repeated, and would hold up those behind it. */
static uint64_t retry_delay(const fl_webhook *webhook, const fl_alert *alert, int status) {
    bool is_refused = status == 400 || status == 413 || status == 422;
    bool is_stale = alert->created_ms + FL_DAY_MS < fl_wall_ms();
    return is_refused || is_stale || alert->kind == FL_ALERT_TEST
               ? 0
               : (uint64_t)FIRST_RETRY_MS << fl_min(webhook->failures, MAX_DOUBLINGS);
}

static bool attempt(const fl_server *server, const fl_webhook *webhook, const fl_alert *alert,
                    fl_str body, const atomic_bool *is_cancelled, fl_error *error) {
    fl_error failure;
    int status = post(webhook, body, is_cancelled, &failure);
    fl_alert_outcome outcome = {.failure = FL_NO_STR};
    if (status / 100 != 2) {
        outcome =
            (fl_alert_outcome){fl_str_of(failure.message), retry_delay(webhook, alert, status)};
        /* Not the URL, which is often a secret. */
        fl_log(FL_LOG_WARN,
               outcome.retry_ms ? "an alert will be sent again" : "an alert was dropped",
               FL_LOG_NUMBER("project", alert->project), FL_LOG_STR("cause", outcome.failure));
    }
    return fl_registry_settle_alert(server->inbox->registry, webhook, alert, outcome, error);
}

bool fl_deliver_alert(const fl_server *server, const fl_webhook *webhook,
                      const atomic_bool *is_cancelled, fl_arena *arena, fl_error *error) {
    fl_alert alert;
    fl_buffer body = {0};
    bool ok =
        fl_registry_claim_alert(server->inbox->registry, webhook, LEASE_MS, arena, &alert, error) &&
        (!alert.id ||
         (fl_put_alert_message(&body, server, &alert, arena, error) &&
          attempt(server, webhook, &alert, fl_buffer_str(&body), is_cancelled, error)));
    fl_buffer_free(&body);
    return ok;
}
