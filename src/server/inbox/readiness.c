#include "server/inbox/readiness.h"

#include "base/clock.h"
#include "base/json_writer.h"
#include "server/http/answer.h"
#include "server/log.h"
#include "server/metrics.h"
#include "triage/events/clickhouse_events.h"
#include "triage/work/chore.h"

#include <stdatomic.h>

enum { INTERVAL_MS = 1000, MAX_BACK_ENDS = 3 };

typedef enum { NOT_YET_ASKED, REACHED, AWAY } reach;

typedef struct {
    const char *name;
    bool (*ask)(const fl_inbox *inbox, fl_error *error);
    unsigned needed_by; /* roles */
} back_end;

typedef struct {
    const back_end *of;
    const fl_inbox *inbox;
    fl_chore chore;
    _Atomic reach state;
} watch;

struct fl_readiness {
    watch watches[MAX_BACK_ENDS];
    size_t count;
    _Atomic uint64_t keys_expire_ms;
};

static bool ask_registry(const fl_inbox *inbox, fl_error *error) {
    fl_sql *sql = fl_sql_begin(inbox->registry, FL_SQL_READ, error);
    fl_sql_first_number(sql, FL_PLAIN_SQL("SELECT 1"));
    return fl_sql_end(sql, error);
}

static bool ask_queue(const fl_inbox *inbox, fl_error *error) {
    return !inbox->queue->check || inbox->queue->check(inbox->queue, error);
}

static bool ask_event_store(const fl_inbox *inbox, fl_error *error) {
    return fl_clickhouse_events_check(inbox->events, error);
}

/* An ingest node has a copy of the keys, and the dashboard reads no queue. */
static const back_end postgres = {"postgres", ask_registry, FL_NODE_WORKER | FL_NODE_WEB};
static const back_end kafka = {"kafka", ask_queue, FL_NODE_INGEST | FL_NODE_WORKER};
static const back_end clickhouse = {"clickhouse", ask_event_store, FL_NODE_WORKER | FL_NODE_WEB};

static void look(void *context) {
    watch *self = context;
    fl_error error;
    reach before = self->state;
    if (self->of->ask(self->inbox, &error)) {
        self->state = REACHED;
        if (before != REACHED) {
            fl_log(FL_LOG_INFO, "a back end answers", FL_LOG_TEXT("name", self->of->name));
        }
    } else if (before != AWAY) {
        self->state = AWAY;
        fl_log(FL_LOG_WARN, "waiting for a back end", FL_LOG_TEXT("name", self->of->name),
               FL_LOG_TEXT("error", error.message));
    }
}

static bool start_watch(fl_readiness *self, const back_end *of, const fl_inbox *inbox,
                        fl_error *error) {
    watch *added = &self->watches[self->count++];
    added->of = of;
    added->inbox = inbox;
    added->chore = fl_chore_of(look, added, INTERVAL_MS);
    return fl_chore_start(&added->chore, error);
}

fl_readiness *fl_readiness_start(const fl_server *server, fl_error *error) {
    const fl_settings *settings = &server->settings;
    const fl_inbox *inbox = server->inbox;
    fl_readiness *self = calloc(1, sizeof *self);
    if (!self) {
        fl_fail_memory(error);
        return NULL;
    }
    if ((!settings->postgres.url || start_watch(self, &postgres, inbox, error)) &&
        (!settings->kafka.brokers || start_watch(self, &kafka, inbox, error)) &&
        (!settings->clickhouse.url || !inbox->events ||
         start_watch(self, &clickhouse, inbox, error))) {
        return self;
    }
    fl_readiness_destroy(self);
    return NULL;
}

void fl_readiness_destroy(fl_readiness *readiness) {
    for (size_t i = 0; readiness && i < readiness->count; i++) {
        fl_chore_stop(&readiness->watches[i].chore);
    }
    free(readiness);
}

void fl_readiness_note_keys(fl_readiness *readiness, uint64_t expire_ms) {
    readiness->keys_expire_ms = expire_ms;
}

static bool lacks_keys(const fl_readiness *self, const fl_settings *settings) {
    return settings->postgres.url && (settings->roles & FL_NODE_INGEST) &&
           fl_now_ms() >= self->keys_expire_ms;
}

void fl_handle_ready(fl_server *server, fl_http_request *request) {
    const fl_readiness *self = server->inbox->readiness;
    bool is_ready = !lacks_keys(self, &server->settings);
    fl_buffer out = {0};
    fl_json_open(&out, NULL, '{');
    fl_json_open(&out, "back_ends", '{');
    for (size_t i = 0; i < self->count; i++) {
        const back_end *of = self->watches[i].of;
        reach state = self->watches[i].state;
        fl_json_put_bool(&out, of->name, state == REACHED);
        is_ready = is_ready && (state == REACHED || !(server->settings.roles & of->needed_by));
    }
    fl_json_close(&out, '}');
    fl_json_put_bool(&out, "ready", is_ready);
    fl_json_close(&out, '}');
    fl_json_end_line(&out);
    fl_http_answer_json(request, is_ready ? 200 : 503, &out);
}

void fl_readiness_put_metrics(const fl_readiness *readiness, fl_buffer *out) {
    const char *name = "back_end_up";
    if (readiness->count) {
        fl_put_metric_heading(out, name, "gauge", "1 when it answered the last time it was asked.");
    }
    for (size_t i = 0; i < readiness->count; i++) {
        const watch *each = &readiness->watches[i];
        fl_put_sample(out, name, "name", each->of->name, each->state == REACHED);
    }
}
