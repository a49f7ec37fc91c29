#include "server/webhooks/senders.h"

#include "server/webhooks/delivery.h"

static void *send_oldest_alert(void *context) {
    fl_sender *self = context;
    const fl_server *server = self->all->server;
    fl_arena arena = {0};
    fl_webhook webhook;
    self->ok = fl_registry_webhook(server->inbox->registry, self->project, &arena, &webhook,
                                   &self->error) &&
               (!webhook.project ||
                fl_deliver_alert(server, &webhook, &self->all->is_stopping, &arena, &self->error));
    fl_arena_free(&arena);
    self->is_done = true;
    fl_chore_prompt(self->all->chore);
    return NULL;
}

static fl_sender *sender_for(fl_senders *senders, uint64_t project) {
    for (size_t i = 0; i < FL_MAX_SENDERS; i++) {
        if (senders->items[i].project == project) {
            return &senders->items[i];
        }
    }
    return NULL;
}

bool fl_senders_start(fl_senders *senders, uint64_t project, fl_error *error) {
    fl_sender *sender = sender_for(senders, project) ? NULL : sender_for(senders, 0);
    if (!sender) {
        return true;
    }
    *sender = (fl_sender){.all = senders, .project = project};
    if (!fl_threads_start(&sender->thread, 1, send_oldest_alert, sender, error)) {
        fl_threads_join(&sender->thread);
        sender->project = 0;
        return false;
    }
    return true;
}

bool fl_senders_collect(fl_senders *senders, fl_error *error) {
    bool ok = true;
    for (size_t i = 0; i < FL_MAX_SENDERS; i++) {
        fl_sender *sender = &senders->items[i];
        if (sender->project && sender->is_done) {
            fl_threads_join(&sender->thread);
            sender->project = 0;
            ok = ok && (sender->ok || fl_fail(error, "%s", sender->error.message));
        }
    }
    return ok;
}

void fl_senders_stop(fl_senders *senders) {
    senders->is_stopping = true;
    for (size_t i = 0; i < FL_MAX_SENDERS; i++) {
        fl_threads_join(&senders->items[i].thread);
    }
}
