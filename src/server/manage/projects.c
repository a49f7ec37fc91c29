#include "io/text.h"
#include "server/ingest/key_copy.h"
#include "server/manage/orders.h"

#include <ctype.h>
#include <inttypes.h>
#include <unistd.h>

static void put_dsn(fl_order *order, const fl_project *project, fl_str key) {
    fl_buffer url = {0};
    if (order->server->settings.ingest_url) {
        fl_put(&url, order->server->settings.ingest_url);
    } else {
        fl_put_server_url(&url, order->server, order->request);
    }
    fl_str rest = fl_buffer_str(&url);
    fl_str scheme = fl_str_next_part(&rest, ':');
    fl_str_eat(&rest, "//");
    fl_str dsn = fl_arena_printf(order->arena, "%.*s://%.*s@%.*s/%" PRIu64, FL_STR_ARG(scheme),
                                 FL_STR_ARG(key), FL_STR_ARG(rest), project->id);
    fl_json_put_string(order->out, "dsn", dsn);
    order->out->failed |= url.failed || !dsn.ptr;
    fl_buffer_free(&url);
}

static void put_project(fl_order *order, const fl_project *project) {
    fl_buffer *out = order->out;
    fl_json_put_number(out, "id", project->id);
    fl_json_put_string(out, "slug", project->slug);
    fl_json_put_string(out, "name", project->name);
    fl_json_put_time(out, "created", project->created_ms);
    if (project->key_count) {
        put_dsn(order, project, project->keys[project->key_count - 1].key);
    }
    fl_json_open(out, "keys", '[');
    for (size_t i = 0; i < project->key_count; i++) {
        fl_json_open(out, NULL, '{');
        fl_json_put_string(out, "key", project->keys[i].key);
        put_dsn(order, project, project->keys[i].key);
        fl_json_put_time(out, "created", project->keys[i].created_ms);
        fl_json_close(out, '}');
    }
    fl_json_close(out, ']');
}

bool fl_order_list_projects(fl_order *order) {
    fl_projects projects;
    if (!fl_registry_projects(order->registry, order->arena, &projects, order->error)) {
        return false;
    }
    fl_json_open(order->out, "projects", '[');
    for (size_t i = 0; i < projects.count; i++) {
        fl_json_open(order->out, NULL, '{');
        put_project(order, &projects.items[i]);
        fl_json_close(order->out, '}');
    }
    fl_json_close(order->out, ']');
    return true;
}

bool fl_order_show_project(fl_order *order) {
    put_project(order, &order->project);
    return true;
}

static bool show_changed(fl_order *order) {
    return fl_registry_project(order->registry, order->project.id, order->arena, &order->project,
                               order->error) &&
           fl_order_show_project(order);
}

/* Words in lowercase, joined by dashes. Whatever is beyond ASCII counts as a letter. */
static fl_str slug_of(fl_str name, char *slug) {
    size_t length = 0;
    for (size_t i = 0; i < name.len; i++) {
        unsigned char c = (unsigned char)name.ptr[i];
        if (isalnum(c) || !isascii(c)) {
            slug[length++] = fl_lower((char)c);
        } else if (length && slug[length - 1] != '-') {
            slug[length++] = '-';
        }
    }
    return (fl_str){slug, length - (length && slug[length - 1] == '-')};
}

static bool read_name(fl_order *order) {
    fl_project *project = &order->project;
    project->name = fl_str_trim(fl_json_text_at(order->body, "name"));
    char *slug = fl_arena_alloc(order->arena, project->name.len + 1, 1);
    if (!slug) {
        return fl_fail_memory(order->error);
    }
    project->slug = slug_of(project->name, slug);
    return (project->slug.len && fl_is_one_line(project->name, FL_MAX_PROJECT_NAME)) ||
           fl_order_refuse(order, 422,
                           "a project needs a \"name\": one line of at most %d bytes, with a "
                           "letter or digit",
                           FL_MAX_PROJECT_NAME);
}

static bool refuse_name(fl_order *order) {
    return fl_order_refuse(order, 409, "another project is called \"%.*s\"",
                           FL_STR_ARG(order->project.slug));
}

bool fl_order_add_project(fl_order *order) {
    bool is_done = false;
    order->status = 201;
    return read_name(order) &&
           fl_registry_add_project(order->registry, &order->project, &is_done, order->error) &&
           (is_done ? show_changed(order) : refuse_name(order));
}

bool fl_order_rename_project(fl_order *order) {
    bool is_done = false;
    return read_name(order) &&
           fl_registry_rename_project(order->registry, &order->project, &is_done, order->error) &&
           (is_done ? show_changed(order) : refuse_name(order));
}

/* So that a key is refused by every node once its end has been confirmed. */
static void outlast_copies_of_keys(const fl_order *order) {
    if (order->server->settings.postgres.url) {
        usleep(FL_KEY_COPY_LIFE_MS * 1000);
    }
}

/* The events go first, so that a failure leaves a project that can be deleted again; and then
 * those that came meanwhile. */
bool fl_order_delete_project(fl_order *order) {
    fl_event_store *events = order->events;
    uint64_t id = order->project.id;
    order->status = 204;
    if (!events->delete_project(events, id, order->error) ||
        !fl_registry_delete_project(order->registry, id, order->error)) {
        return false;
    }
    outlast_copies_of_keys(order);
    return events->delete_project(events, id, order->error);
}

bool fl_order_add_key(fl_order *order) {
    bool is_done = false;
    order->status = 201;
    return fl_registry_add_key(order->registry, order->project.id, &is_done, order->error) &&
           (is_done ? show_changed(order)
                    : fl_order_refuse(order, 409, "a project has at most %d keys: revoke one first",
                                      FL_MAX_PROJECT_KEYS));
}

static bool has_key(const fl_project *project, fl_str key) {
    for (size_t i = 0; i < project->key_count; i++) {
        if (fl_str_eq(project->keys[i].key, key)) {
            return true;
        }
    }
    return false;
}

bool fl_order_revoke_key(fl_order *order) {
    fl_str key = fl_http_segment(order->request, "key");
    bool is_done = false;
    if (!has_key(&order->project, key)) {
        return fl_order_refuse(order, 404, "the project has no such key");
    }
    if (!fl_registry_revoke_key(order->registry, order->project.id, key, &is_done, order->error)) {
        return false;
    }
    if (!is_done) {
        return fl_order_refuse(order, 409, "this is the only key: add another first");
    }
    outlast_copies_of_keys(order);
    return show_changed(order);
}
