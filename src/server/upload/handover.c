#include "server/upload/handover.h"

#include "base/json_writer.h"
#include "base/path.h"
#include "io/json_values.h"
#include "server/log.h"
#include "server/shared/sharing.h"
#include "server/upload/chunk_names.h"

#include <stdio.h>
#include <time.h>

enum { DAY = 24 * 60 * 60, MAX_ORDER_SIZE = 8 << 20 };

/* A chunk outlasts every order that can name it. */
static const struct {
    const char *folder;
    unsigned kept_days;
} kinds[] = {[FL_HANDED_CHUNK] = {"uploads/v1/chunks/", 3},
             [FL_HANDED_ORDER] = {"uploads/v1/orders/", 2},
             [FL_HANDED_RESULT] = {"uploads/v1/results/", 30}};

typedef struct {
    char text[96];
} object_name;

static object_name name_of(fl_handed_kind kind, const fl_digest *sha1) {
    object_name name;
    snprintf(name.text, sizeof name.text, "%s%s", kinds[kind].folder, sha1->text);
    return name;
}

static fl_bucket *bucket_of(const fl_uploads *uploads) {
    return uploads->server->sharing ? uploads->server->sharing->bucket : NULL;
}

bool fl_hand_over(const fl_uploads *uploads, fl_handed_kind kind, const fl_digest *sha1,
                  fl_str contents, fl_error *error) {
    fl_bucket *bucket = bucket_of(uploads);
    return !bucket || fl_bucket_put(bucket, name_of(kind, sha1).text, contents, error);
}

bool fl_take_over(const fl_uploads *uploads, fl_handed_kind kind, const fl_digest *sha1) {
    fl_sharing *sharing = uploads->server->sharing;
    fl_buffer path = {0};
    const char *folder = kind == FL_HANDED_CHUNK ? uploads->chunks : uploads->results;
    bool is_had = sharing && fl_try_bucket(sharing, name_of(kind, sha1).text,
                                           fl_upload_path(&path, folder, sha1->text));
    fl_buffer_free(&path);
    return is_had;
}

bool fl_hand_over_order(const fl_uploads *uploads, const fl_digest *sha1, fl_str name,
                        fl_json chunks, fl_error *error) {
    fl_buffer order = {0};
    fl_json_open(&order, NULL, '{');
    fl_json_put_text(&order, "name", name);
    fl_json_open(&order, "chunks", '[');
    FL_JSON_EACH (chunk, chunks) {
        fl_json_put_text(&order, NULL, fl_json_text(chunk.value));
    }
    fl_json_close(&order, ']');
    fl_json_close(&order, '}');
    fl_json_end_line(&order);
    bool ok = order.failed
                  ? fl_fail_memory(error)
                  : fl_hand_over(uploads, FL_HANDED_ORDER, sha1, fl_buffer_str(&order), error);
    fl_buffer_free(&order);
    return ok;
}

void fl_withdraw_order(const fl_uploads *uploads, const fl_digest *sha1) {
    if (bucket_of(uploads)) {
        fl_bucket_delete(bucket_of(uploads), name_of(FL_HANDED_ORDER, sha1).text, NULL);
    }
}

typedef struct {
    fl_bucket *bucket;
    fl_handed_kind kind;
    fl_order_visitor *visit;
    void *context;
} review;

static void visit_order(const review *r, const char *name) {
    fl_digest sha1;
    fl_buffer text = {0};
    fl_json order;
    fl_json_document *document =
        fl_read_sha1(fl_path_basename(fl_str_of(name)), &sha1) &&
                fl_bucket_get(r->bucket, name, MAX_ORDER_SIZE, &text, NULL) == FL_OBJECT_FOUND
            ? fl_json_parse(text.data, text.len, &order, &(const char *){NULL})
            : NULL;
    if (document) {
        r->visit(r->context, &sha1, order);
    }
    fl_json_destroy(document);
    fl_buffer_free(&text);
}

static bool review_entry(void *context, const fl_bucket_entry *entry) {
    const review *r = context;
    if (r->kind == FL_HANDED_ORDER) {
        visit_order(r, entry->name);
    }
    uint64_t expiry = entry->written_at + (uint64_t)kinds[r->kind].kept_days * DAY;
    return expiry > (uint64_t)time(NULL) || fl_bucket_delete(r->bucket, entry->name, NULL);
}

void fl_review_handovers(const fl_uploads *uploads, fl_order_visitor *visit, void *context) {
    static const fl_handed_kind order[] = {FL_HANDED_ORDER, FL_HANDED_CHUNK, FL_HANDED_RESULT};
    review r = {.bucket = bucket_of(uploads), .visit = visit, .context = context};
    for (size_t i = 0; r.bucket && i < FL_COUNT(order); i++) {
        r.kind = order[i];
        fl_error error;
        if (!fl_bucket_list(r.bucket, kinds[r.kind].folder, review_entry, &r, &error)) {
            if (!uploads->server->sharing->is_stopping) {
                fl_log(FL_LOG_WARN, "the uploads in the bucket cannot be listed",
                       FL_LOG_TEXT("error", error.message));
            }
            return;
        }
    }
}
