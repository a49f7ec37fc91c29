/* sentry-cli's uploads in a cluster, where each request may reach another node, and a node may be
 * lost. The bucket holds the chunks, the files that wait to be indexed, and the results.
 * On a single server, nothing is sent and nothing is found. */
#pragma once

#include "io/digest.h"
#include "io/json.h"
#include "server/upload/state.h"

typedef enum { FL_HANDED_CHUNK, FL_HANDED_ORDER, FL_HANDED_RESULT } fl_handed_kind;

bool fl_hand_over(const fl_uploads *uploads, fl_handed_kind kind, const fl_digest *sha1,
                  fl_str contents, fl_error *error);

/* Copies a chunk or a result into this node's folder for those. False when it cannot be had. */
bool fl_take_over(const fl_uploads *uploads, fl_handed_kind kind, const fl_digest *sha1);

/* An order has the `name` and the `chunks` of a file that has been promised to be indexed. */
bool fl_hand_over_order(const fl_uploads *uploads, const fl_digest *sha1, fl_str name,
                        fl_json chunks, fl_error *error);
void fl_withdraw_order(const fl_uploads *uploads, const fl_digest *sha1);

/* Visits the orders of all nodes, and removes from the bucket what has expired. */
typedef void fl_order_visitor(void *context, const fl_digest *sha1, fl_json order);
void fl_review_handovers(const fl_uploads *uploads, fl_order_visitor *visit, void *context);
