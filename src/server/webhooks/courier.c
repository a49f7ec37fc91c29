#include "server/webhooks/courier.h"

#include "base/clock.h"
#include "server/log.h"
#include "server/webhooks/senders.h"
#include "server/webhooks/spikes.h"
#include "triage/work/chore.h"

enum { ROUND_INTERVAL_MS = 250, SPIKE_INTERVAL_MS = 5000, PAUSE_AFTER_FAILURE_MS = 5000 };

struct fl_courier {
    const fl_server *server;
    fl_chore chore;
    _Atomic uint64_t spikes_due_ms;
    uint64_t resume_ms;
    fl_senders senders;
};

static bool visit(fl_courier *self, const fl_webhook *webhook, bool looks_for_spikes,
                  fl_error *error) {
    fl_arena arena = {0};
    bool ok = !looks_for_spikes || !webhook->spike_threshold ||
              fl_raise_spikes(self->server->inbox, webhook, &arena, error);
    if (ok && webhook->waiting_count && webhook->due_ms <= fl_wall_ms()) {
        ok = fl_senders_start(&self->senders, webhook->project, error);
    }
    fl_arena_free(&arena);
    return ok;
}

static void make_round(void *context) {
    fl_courier *self = context;
    uint64_t now_ms = fl_now_ms();
    if (now_ms < self->resume_ms) {
        return;
    }
    bool looks_for_spikes = self->spikes_due_ms <= now_ms;
    if (looks_for_spikes) {
        self->spikes_due_ms = now_ms + SPIKE_INTERVAL_MS;
    }
    fl_arena arena = {0};
    fl_webhooks webhooks = {0};
    fl_error error;
    bool ok = fl_senders_collect(&self->senders, &error) &&
              fl_registry_webhooks(self->server->inbox->registry, &arena, &webhooks, &error);
    for (size_t i = 0; ok && i < webhooks.count && !self->senders.is_stopping; i++) {
        ok = visit(self, &webhooks.items[i], looks_for_spikes, &error);
    }
    if (!ok) {
        fl_log(FL_LOG_ERROR, "alerts cannot be sent", FL_LOG_TEXT("error", error.message));
        self->resume_ms = fl_now_ms() + PAUSE_AFTER_FAILURE_MS;
    }
    fl_arena_free(&arena);
}

fl_courier *fl_courier_start(const fl_server *server, fl_error *error) {
    fl_courier *self = calloc(1, sizeof *self);
    if (!self) {
        fl_fail_memory(error);
        return NULL;
    }
    self->server = server;
    self->senders.server = server;
    self->senders.chore = &self->chore;
    self->chore = fl_chore_of(make_round, self, ROUND_INTERVAL_MS);
    if (!fl_chore_start(&self->chore, error)) {
        free(self);
        return NULL;
    }
    return self;
}

void fl_courier_prompt(fl_courier *courier) {
    courier->spikes_due_ms = 0;
    fl_chore_prompt(&courier->chore);
}

void fl_courier_stop(fl_courier *courier) {
    courier->senders.is_stopping = true;
    fl_chore_stop(&courier->chore);
    fl_senders_stop(&courier->senders);
}
