#include "server/manage/part.h"

#include "server/manage/orders.h"
#include "server/webhooks/courier.h"

#include <stdlib.h>

/* Defines `name`, a route's `handle` that carries out fl_order_name. */
#define ORDER(name)                                                                                \
    static void carry_out_##name(fl_server *server, fl_http_request *request, fl_arena *arena) {   \
        fl_answer_order(server, request, arena, fl_order_##name);                                  \
    }                                                                                              \
    FL_DEFERRED(name, carry_out_##name)

ORDER(list_projects)
ORDER(add_project)
ORDER(show_project)
ORDER(rename_project)
ORDER(delete_project)
ORDER(add_key)
ORDER(revoke_key)
ORDER(list_releases)
ORDER(delete_release)
ORDER(set_status)
ORDER(merge)
ORDER(unmerge)
ORDER(show_webhook)
ORDER(set_webhook)
ORDER(delete_webhook)
ORDER(test_webhook)

#define PROJECTS "/api/v1/projects"
#define PROJECT PROJECTS "/{project}"

static const fl_route routes[] = {
    {"GET", PROJECTS, FL_ACCESS_MEMBER, .handle = list_projects},
    {"POST", PROJECTS, FL_ACCESS_ADMIN, .handle = add_project},
    {"GET", PROJECT, FL_ACCESS_MEMBER, .handle = show_project},
    {"PATCH", PROJECT, FL_ACCESS_ADMIN, .handle = rename_project},
    {"DELETE", PROJECT, FL_ACCESS_ADMIN, .handle = delete_project},
    {"POST", PROJECT "/keys", FL_ACCESS_ADMIN, .handle = add_key},
    {"DELETE", PROJECT "/keys/{key}", FL_ACCESS_ADMIN, .handle = revoke_key},
    {"GET", PROJECT "/releases", FL_ACCESS_MEMBER, .handle = list_releases},
    {"DELETE", PROJECT "/releases/{release...}", FL_ACCESS_ADMIN, .handle = delete_release},
    {"PATCH", PROJECT "/issues/{issue}", FL_ACCESS_MEMBER, .handle = set_status},
    {"POST", PROJECT "/issues/{issue}/merge", FL_ACCESS_MEMBER, .handle = merge},
    {"POST", PROJECT "/issues/{issue}/unmerge", FL_ACCESS_MEMBER, .handle = unmerge},
    {"GET", PROJECT "/webhook", FL_ACCESS_ADMIN, .handle = show_webhook},
    {"PUT", PROJECT "/webhook", FL_ACCESS_ADMIN, .handle = set_webhook},
    {"DELETE", PROJECT "/webhook", FL_ACCESS_ADMIN, .handle = delete_webhook},
    {"POST", PROJECT "/webhook/test", FL_ACCESS_ADMIN, .handle = test_webhook},
    {0}};

static bool start(fl_server *server, fl_error *error) {
    server->inbox->courier = fl_courier_start(server, error);
    return server->inbox->courier != NULL;
}

static void stop(fl_server *server) {
    fl_courier_stop(server->inbox->courier);
}

static void release(fl_server *server) {
    free(server->inbox->courier);
}

const fl_server_part fl_manage_part = {
    .routes = routes, .start = start, .stop = stop, .release = release};
