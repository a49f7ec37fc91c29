#include "server/dashboard/part.h"

#include "server/dashboard/views.h"

/* Defines `name`, a route's `handle` that answers with what fl_view_name writes. */
#define VIEW(name)                                                                                 \
    static void answer_##name(fl_server *server, fl_http_request *request, fl_arena *arena) {      \
        fl_answer_view(server, request, arena, fl_view_##name);                                    \
    }                                                                                              \
    FL_DEFERRED(name, answer_##name)

VIEW(overview)
VIEW(facets)
VIEW(missing_symbols)
VIEW(issues)
VIEW(issue)
VIEW(events)
VIEW(event)
VIEW(apple_report)
VIEW(original)
VIEW(attachment)

#define PROJECT "/api/v1/projects/{project}"

static const fl_route routes[] = {
    {"GET", PROJECT "/overview", FL_ACCESS_MEMBER, .handle = overview},
    {"GET", PROJECT "/facets", FL_ACCESS_MEMBER, .handle = facets},
    {"GET", PROJECT "/missing-symbols", FL_ACCESS_MEMBER, .handle = missing_symbols},
    {"GET", PROJECT "/issues", FL_ACCESS_MEMBER, .handle = issues},
    {"GET", PROJECT "/issues/{issue}", FL_ACCESS_MEMBER, .handle = issue},
    {"GET", PROJECT "/events", FL_ACCESS_MEMBER, .handle = events},
    {"GET", PROJECT "/events/{event}", FL_ACCESS_MEMBER, .handle = event},
    {"GET", PROJECT "/events/{event}/apple", FL_ACCESS_MEMBER, .handle = apple_report},
    {"GET", PROJECT "/events/{event}/original", FL_ACCESS_MEMBER, .handle = original},
    {"GET", PROJECT "/events/{event}/attachments/{position}", FL_ACCESS_MEMBER,
     .handle = attachment},
    {0}};

const fl_server_part fl_dashboard_part = {.routes = routes};
