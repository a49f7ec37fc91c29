/* One request to read something of a project. */
#pragma once

#include "server/inbox/inbox.h"
#include "triage/registry/registry.h"

typedef struct {
    fl_server *server;
    fl_http_request *request;
    fl_arena *arena;
    fl_event_store *events;
    fl_registry *registry;
    fl_event_filter filter; /* the project in the path, and the filters in the query */

    fl_buffer *out;
    const char *download_type; /* NULL for JSON */
    fl_error *error;
    unsigned failure_status; /* that of a failing store, unless it is changed */
} fl_view;

/* Writes the answer's body, or fails. */
typedef bool fl_view_writer(fl_view *view);

/* The writer adds members to an object that is open. */
void fl_answer_view(fl_server *server, fl_http_request *request, fl_arena *arena,
                    fl_view_writer *write);

/* Makes the answer a file to save, for a writer that replaces all of `out`. */
void fl_view_make_download(fl_view *view, const char *content_type, fl_str name);

/* These are false. The first is for an error that is set already. */
static inline bool fl_view_refuse(fl_view *view, unsigned status) {
    view->failure_status = status;
    return false;
}

static inline bool fl_view_lacks(fl_view *view, const char *what) {
    fl_error_set(view->error, "there is no such %s", what);
    return fl_view_refuse(view, 404);
}

/* Zeroed memory that lasts until the answer is given; NULL sets the error. */
void *fl_view_alloc(fl_view *view, size_t count, size_t item_size);

/* Whether `text` is a number that a project or an issue could have. */
bool fl_parse_row_id(fl_str text, uint64_t *id);
