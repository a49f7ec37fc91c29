/* One request's messages on their way into the queue. It is answered once they are all durable. */
#pragma once

#include "base/buffer.h"
#include "base/vec.h"
#include "server/http/request.h"
#include "triage/queue/queue.h"

typedef struct {
    fl_message message;
    fl_buffer storage; /* of its body and name */
} fl_parcel;

/* A zeroed one is empty. */
typedef struct {
    FL_VEC(fl_parcel) parcels;
    fl_buffer answer;    /* the JSON for a 200; it fails when anything here lacks memory */
    bool is_answer_text; /* rather than JSON */
} fl_delivery;

/* Copies the message, with the time and with `contents` as its body. */
void fl_delivery_add(fl_delivery *delivery, fl_message message, fl_str contents);

/* Takes the delivery's memory. The request has been deferred, and is answered from any thread. */
void fl_delivery_send(fl_delivery *delivery, fl_queue *queue, fl_http_request *request);

void fl_delivery_free(fl_delivery *delivery);
