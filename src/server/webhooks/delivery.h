/* One attempt at sending an alert, and what follows from the answer. */
#pragma once

#include "server/inbox/inbox.h"
#include "triage/registry/outbox.h"

#include <stdatomic.h>

/* Sends the webhook's oldest alert, unless another process is at it. False is a failure of our
 * own, and not the receiver's. */
bool fl_deliver_alert(const fl_server *server, const fl_webhook *webhook,
                      const atomic_bool *is_cancelled, fl_arena *arena, fl_error *error);
