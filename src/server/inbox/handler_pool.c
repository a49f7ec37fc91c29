#include "server/inbox/handler_pool.h"

#include "io/threads.h"
#include "server/http/answer.h"

enum { MAX_WAITING = 1024 };

typedef struct {
    fl_http_request *request;
    fl_inbox_handler *handler;
} call;

struct fl_handler_pool {
    fl_server *server;
    fl_threads threads;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    call waiting[MAX_WAITING];
    size_t first, count;
    bool is_stopping;
};

static call next_call(fl_handler_pool *pool) {
    call next = pool->waiting[pool->first];
    pool->first = (pool->first + 1) % MAX_WAITING;
    pool->count--;
    return next;
}

static void *serve(void *context) {
    fl_handler_pool *pool = context;
    pthread_mutex_lock(&pool->lock);
    while (!pool->is_stopping) {
        if (!pool->count) {
            pthread_cond_wait(&pool->changed, &pool->lock);
            continue;
        }
        call next = next_call(pool);
        pthread_mutex_unlock(&pool->lock);
        fl_arena arena = {0};
        next.handler(pool->server, next.request, &arena);
        fl_arena_free(&arena);
        pthread_mutex_lock(&pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

fl_handler_pool *fl_handler_pool_start(fl_server *server, size_t thread_count, fl_error *error) {
    fl_handler_pool *pool = calloc(1, sizeof *pool);
    if (!pool) {
        fl_fail_memory(error);
        return NULL;
    }
    pool->server = server;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
    if (!fl_threads_start(&pool->threads, thread_count, serve, pool, error)) {
        fl_handler_pool_destroy(pool);
        return NULL;
    }
    return pool;
}

void fl_handler_pool_destroy(fl_handler_pool *pool) {
    if (!pool) {
        return;
    }
    pthread_mutex_lock(&pool->lock);
    pool->is_stopping = true;
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
    fl_threads_join(&pool->threads);
    while (pool->count) {
        fl_http_fail(next_call(pool).request, 503, "the server is stopping");
    }
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

void fl_handler_pool_submit(fl_handler_pool *pool, fl_http_request *request,
                            fl_inbox_handler *handler) {
    fl_http_defer(request);
    pthread_mutex_lock(&pool->lock);
    bool has_room = pool->count < MAX_WAITING;
    if (has_room) {
        pool->waiting[(pool->first + pool->count++) % MAX_WAITING] = (call){request, handler};
        pthread_cond_signal(&pool->changed);
    }
    pthread_mutex_unlock(&pool->lock);
    if (!has_room) {
        fl_http_fail(request, 503, "more than the limit of %d requests wait for the inbox",
                     MAX_WAITING);
    }
}

void fl_inbox_defer(fl_server *server, fl_http_request *request, fl_inbox_handler *handler) {
    fl_handler_pool_submit(server->inbox->pool, request, handler);
}
