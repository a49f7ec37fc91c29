/* Issues that suddenly have many more events than they had. */
#pragma once

#include "server/inbox/inbox.h"
#include "triage/registry/outbox.h"

/* Raises an alert for each such issue of the webhook's project. */
bool fl_raise_spikes(const fl_inbox *inbox, const fl_webhook *webhook, fl_arena *arena,
                     fl_error *error);
