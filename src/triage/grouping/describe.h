/* From what was sent to what the inbox keeps: reading, symbolication, grouping and the page. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "store/provider.h"
#include "triage/event.h"
#include "triage/grouping/sent.h"

typedef enum { FL_DETAIL_ALWAYS, FL_DETAIL_UNLESS_REPEATABLE } fl_detail_wish;

/* A zeroed one is empty. It may be used again, which ends the life of what it held. */
typedef struct {
    /* All but `project`, `id`, `received_ms`, `detail` and `original`. `occurred_ms` is 0 when the
     * report has no date. Its text is in the arena, valid UTF-8 on one line, and of bounded size.
     */
    fl_event event;
    /* JSON, not yet packed; docs/grouping.md has its fields. One that is repeatable can be made
     * later from the same Sentry event and the store alone. */
    fl_buffer detail;
    fl_arena arena;
} fl_description;

/* If the provider is left awaiting a fetch, the description is made from the symbols at hand.
 * Errors give the cause only. Free the description whatever the result. */
bool fl_describe(fl_provider *provider, fl_sent sent, fl_detail_wish wish,
                 fl_description *description, fl_error *error);
void fl_description_free(fl_description *description);
