/* A count is replaced only by a row of the same group and week. When an event is read again and
 * differs in those, the reading of the lower version is withdrawn by a row of no weight. */
#pragma once

#include "triage/events/clickhouse/client.h"

/* Appends to `rows` the withdrawals that writing these events with these versions calls for. No
 * two have the same id. */
bool fl_put_withdrawals(fl_buffer *rows, fl_clickhouse *client, const fl_event *events,
                        const uint64_t *versions, size_t count, fl_error *error);
