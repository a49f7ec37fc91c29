#include "server/admission.h"

#include "server/inbox/handler_pool.h"
#include "server/tokens.h"
#include "triage/work/chore.h"

enum { THREADS = 2, ADMIN_TOKEN_INTERVAL_MS = 1000 };

typedef struct fl_admission {
    fl_handler_pool *pool;
    fl_chore admin_token;
} fl_admission;

/* Readiness reports a registry that is away. */
static void learn_admin_token(void *tokens) {
    fl_tokens_learn_admin(tokens, NULL);
}

static void stop(fl_server *server) {
    if (server->admission) {
        fl_handler_pool_destroy(server->admission->pool);
        fl_chore_stop(&server->admission->admin_token);
        free(server->admission);
        server->admission = NULL;
    }
}

static bool start(fl_server *server, fl_error *error) {
    if (!server->settings.postgres.url) {
        return true;
    }
    fl_admission *self = server->admission = malloc(sizeof *self);
    if (!self) {
        return fl_fail_memory(error);
    }
    fl_tokens_share(server->tokens, server->inbox->registry);
    *self = (fl_admission){
        .pool = fl_handler_pool_start(server, THREADS, error),
        .admin_token = fl_chore_of(learn_admin_token, server->tokens, ADMIN_TOKEN_INTERVAL_MS)};
    bool ok = self->pool && fl_chore_start(&self->admin_token, error);
    if (!ok) {
        stop(server);
    }
    return ok;
}

void fl_defer_admission(fl_server *server, fl_http_request *request, fl_inbox_handler *decide) {
    fl_handler_pool_submit(server->admission->pool, request, decide);
}

const fl_server_part fl_admission_part = {.start = start, .stop = stop};
