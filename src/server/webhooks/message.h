/* The JSON that a webhook is sent. */
#pragma once

#include "server/inbox/inbox.h"
#include "triage/registry/outbox.h"

bool fl_put_alert_message(fl_buffer *out, const fl_server *server, const fl_alert *alert,
                          fl_arena *arena, fl_error *error);
