/* Sending a run's records to a Sentry server. The program has crashed by then, so we do it. */
#pragma once

#include "base/buffer.h"
#include "wire/injection.h"

typedef struct {
    const char *dsn, *folder;
    const char *app_version; /* or NULL */

    const fl_injected_delivery *delivery;
    uint64_t start_ms; /* since 1970 */
    uint64_t due_ms;   /* on fl_now_ms's clock; 0 when nothing new waits */
    size_t record_count;
} fl_outbox;

/* Checks the DSN, and makes the folder. `library` is the injected one, which has the SDK's own code
 * for sending. It would start the SDK here too if the environment were already set for that. */
bool fl_outbox_open(fl_outbox *outbox, const char *library, fl_error *error);

/* Call this often, with the number of records that have been put in the folder so far. */
void fl_outbox_tend(fl_outbox *outbox, size_t record_count);

/* Sends the rest, and the run's session. Warns and is false if records stay in the folder. */
bool fl_outbox_close(const fl_outbox *outbox, const char *program, bool has_exited);
