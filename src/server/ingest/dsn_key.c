#include "server/ingest/dsn_key.h"

#include "server/http/answer.h"
#include "server/ingest/state.h"
#include "triage/registry/projects.h"

#include <inttypes.h>
#include <stdio.h>

/* "Sentry sentry_version=7, sentry_key=KEY", in any order and spacing. */
static fl_str key_in_header(fl_str header) {
    header = fl_str_trim(header);
    header = fl_str_istarts(header, "Sentry ") ? fl_str_drop(header, strlen("Sentry ")) : header;
    while (header.len) {
        fl_str pair = fl_str_next_part(&header, ',');
        if (fl_str_is(fl_str_trim(fl_str_next_part(&pair, '=')), "sentry_key")) {
            return fl_str_trim(pair);
        }
    }
    return FL_NO_STR;
}

fl_str fl_key_of_request(const fl_http_request *request) {
    fl_str key = key_in_header(fl_http_header(request, "X-Sentry-Auth"));
    key = key.len ? key : key_in_header(fl_http_header(request, "Authorization"));
    return key.len ? key : fl_http_query(request, "sentry_key");
}

/* "scheme://KEY[:SECRET]@host/PROJECT" */
fl_str fl_key_of_dsn(fl_str dsn) {
    fl_str_next_part(&dsn, ':');
    fl_str user = fl_str_eat(&dsn, "//") ? fl_str_next_part(&dsn, '@') : FL_NO_STR;
    return dsn.len ? fl_str_next_part(&user, ':') : FL_NO_STR;
}

static bool is_within_rate(fl_rate_limit *limit, fl_http_request *request, uint64_t project) {
    uint64_t seconds = fl_rate_limit_count(limit, project);
    if (seconds) {
        char text[24];
        snprintf(text, sizeof text, "%" PRIu64, seconds);
        fl_http_add_header(request, "Retry-After", fl_str_of(text));
        fl_http_fail(request, 429, "the project has sent its limit of %" PRIu64 " in a minute",
                     limit->per_minute);
    }
    return !seconds;
}

static bool find_project(const fl_server *server, fl_str key, uint64_t *project, fl_error *error) {
    fl_key_copy *copy = server->ingest->keys;
    return copy ? fl_key_copy_find(copy, key, project, error)
                : fl_registry_project_of_key(server->inbox->registry, key, project, error);
}

uint64_t fl_admit_key(fl_server *server, fl_http_request *request, fl_str key) {
    uint64_t named = 0;
    uint64_t project = 0;
    fl_error error;
    if (!key.len) {
        fl_http_fail(request, 401,
                     "this request needs a DSN's key, as sentry_key in X-Sentry-Auth or the query");
    } else if (!find_project(server, key, &project, &error)) {
        fl_http_fail(request, 503, "%s", error.message);
    } else if (!project || !fl_str_to_number(fl_http_segment(request, "project"), &named) ||
               named != project) {
        fl_http_fail(request, 403, "the key is not one of this project's, or has been revoked");
    } else if (is_within_rate(&server->ingest->rate_limit, request, project)) {
        return project;
    }
    return 0;
}
