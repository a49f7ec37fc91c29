/* ClickHouse's answers. The first byte chooses what is done with the store, and each part after it
 * answers one query. Nothing is sent. */
#include "base/cursor.h"
#include "io/http_client.h"
#include "support/event_stores.h"
#include "support/parts.h"
#include "support/target.h"
#include "triage/events/clickhouse/schema.h"
#include "triage/events/clickhouse_events.h"

static fl_bytes answers;
static fl_arena arena;

// NOLINTNEXTLINE(*-reserved-identifier,cert-dcl*,*-identifier-naming)
fl_transfer_end __wrap_fl_transfer_run(const fl_transfer *transfer, int *status, fl_error *error) {
    (void)error;
    *status = 200;
    /* The store would wait for unfinished deletions, so it is told of none. */
    bool is_about_deletions = fl_str_find(transfer->body, "system.mutations") != FL_NOT_FOUND;
    if (!fl_str_ends(transfer->body, " FORMAT RowBinary")) {
        /* It does for the server's version too. */
        fl_put_decimal(transfer->answer, FL_CLICKHOUSE_SCHEMA_VERSION);
    } else if (!is_about_deletions) {
        fl_put_str(transfer->answer, fl_bytes_as_str(fuzz_next_part(&answers, &arena)));
    }
    return FL_TRANSFER_ANSWERED;
}

void fuzz(fl_bytes input) {
    fl_cursor cursor = fl_cursor_of(input);
    uint8_t choice = fl_read_u8(&cursor);
    answers = fl_read_bytes(&cursor, fl_cursor_left(&cursor));
    fl_event_store *store =
        fl_clickhouse_events_open(&(fl_clickhouse_options){.url = "http://unused.invalid"}, NULL);
    assert(store);
    fuzz_use_store(store, choice);
    store->close(store);
    fl_arena_free(&arena);
}
