#include "server/ingest/delivery.h"

#include "base/clock.h"
#include "base/path.h"
#include "server/http/answer.h"
#include "triage/packing.h"

#include <stdatomic.h>

typedef struct {
    fl_delivery delivery;
    fl_http_request *request;
    atomic_size_t awaited;
    atomic_bool has_failed;
    fl_error failure; /* the first */
} transit;

/* Packing reserves room for the worst case, and a zip makes thousands of parcels. */
static void give_back_room(fl_buffer *storage) {
    char *fitted = storage->failed ? NULL : realloc(storage->data, storage->len);
    if (fitted) {
        *storage = (fl_buffer){.data = fitted, .len = storage->len, .capacity = storage->len};
    }
}

void fl_delivery_add(fl_delivery *delivery, fl_message message, fl_str contents) {
    fl_buffer storage = {0};
    fl_put_str(&storage, message.name);
    fl_put_packed(&storage, contents);
    give_back_room(&storage);
    fl_str stored = fl_buffer_str(&storage);
    message.body = fl_str_as_bytes(fl_str_drop(stored, message.name.len));
    message.name = fl_str_take(stored, message.name.len);
    message.received_ms = fl_wall_ms();
    if (storage.failed || !fl_vec_push(&delivery->parcels, (fl_parcel){message, storage})) {
        fl_buffer_free(&storage);
        delivery->answer.failed = true;
    }
}

void fl_delivery_free(fl_delivery *delivery) {
    for (size_t i = 0; i < delivery->parcels.count; i++) {
        fl_buffer_free(&delivery->parcels.items[i].storage);
    }
    fl_vec_free(&delivery->parcels);
    fl_buffer_free(&delivery->answer);
}

static void take_receipt(void *context, const fl_error *error) {
    transit *t = context;
    if (error && !atomic_exchange(&t->has_failed, true)) {
        t->failure = *error;
    }
    if (--t->awaited) {
        return;
    }
    if (t->has_failed) {
        /* Anybody may have a DSN, and need not learn where the data folder is. */
        fl_str cause = fl_path_basename(fl_str_of(t->failure.message));
        fl_http_fail(t->request, 503, "it could not be stored: %.*s", FL_STR_ARG(cause));
    } else if (t->delivery.is_answer_text) {
        fl_http_answer(t->request, 200, "text/plain; charset=utf-8", &t->delivery.answer);
    } else {
        fl_http_answer_json(t->request, 200, &t->delivery.answer);
    }
    fl_delivery_free(&t->delivery);
    free(t);
}

void fl_delivery_send(fl_delivery *delivery, fl_queue *queue, fl_http_request *request) {
    size_t count = delivery->parcels.count;
    if (!count && !delivery->answer.failed) {
        fl_http_answer_json(request, 200, &delivery->answer);
        return;
    }
    transit *t = delivery->answer.failed ? NULL : malloc(sizeof *t);
    if (!t) {
        fl_delivery_free(delivery);
        fl_http_fail(request, 503, "out of memory");
        return;
    }
    *t = (transit){*delivery, request, .awaited = count};
    for (size_t i = 0; i < count; i++) {
        queue->put(queue, &delivery->parcels.items[i].message, take_receipt, t);
    }
    *delivery = (fl_delivery){0};
}
