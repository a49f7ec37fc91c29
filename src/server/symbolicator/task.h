/* One request's symbolication: at once when all is at hand, and otherwise as a job. */
#pragma once

#include "report/request.h"
#include "server/symbolicator/rewrite_rules.h"
#include "server/symbolicator/state.h"
#include "server/symbolicator/stored_file.h"
#include "store/search.h"
#include "store/store_reader.h"

typedef struct {
    fl_server *server;
    fl_str contents, scope; /* in the HTTP request */
    bool is_crash_report;   /* rather than a /symbolicate request, which has the next two itself */
    fl_runtime runtime;     /* of a request's frames */
    fl_request_options options;
    fl_sources sources;
    bool has_own_sources;
    fl_rewrite_rules rewrite_rules;
    fl_stored_file stored; /* if any, becomes the contents */

    fl_buffer body, kept_scope; /* for a job */
    fl_store_reader store;
    fl_search search;
    bool has_search;
} fl_task;

/* NULL when out of memory. */
fl_task *fl_task_create(fl_server *server);
void fl_task_destroy(fl_task *task);

/* `array` may be absent. Sources that are given replace the operator's, even if there are none. */
bool fl_task_use_sources(fl_task *task, fl_json array, fl_error *error);

/* Answers the request, now or later, and destroys the task. */
void fl_task_run(fl_task *task, fl_http_request *request, uint64_t timeout_ms);
