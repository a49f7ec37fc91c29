#include "server/dashboard/json_parts.h"
#include "server/dashboard/lookup.h"
#include "server/dashboard/parameters.h"
#include "server/dashboard/views.h"
#include "server/symbolicator/state.h"
#include "store/store_reader.h"
#include "triage/grouping/page.h"

static void put_summary(fl_buffer *out, const fl_event *event, const fl_issue *issue) {
    fl_json_put_word(out, "id", fl_uuid_format(event->id, FL_UUID_PLAIN).text);
    fl_json_put_number_or_null(out, "issue", issue->id);
    if (event->group) {
        fl_json_put_group(out, "group", event->group);
    } else {
        fl_json_put_null(out, "group");
    }
    if (event->failure.len) {
        fl_json_put_string(out, "failure", event->failure);
    } else {
        fl_json_put_null(out, "failure");
    }
    fl_json_put_string(out, "title", event->title);
    fl_json_put_string(out, "culprit", event->culprit);
    fl_json_put_string(out, "kind", event->kind);
    fl_json_put_string(out, "release", event->release);
    fl_json_put_string(out, "environment", event->environment);
    fl_json_put_string(out, "os", event->os);
    fl_json_put_string(out, "device", event->device);
    fl_json_put_string(out, "user", event->user);
    fl_json_put_number(out, "count", event->weight);
    fl_json_put_time(out, "occurred", event->occurred_ms);
    fl_json_put_time(out, "received", event->received_ms);
}

/* One for each event, or NULL. That of an event that failed is zeroed. */
static const fl_issue *issues_of(fl_view *view, const fl_event *events, size_t count) {
    fl_group *groups = fl_view_alloc(view, count, sizeof *groups);
    fl_issue *issues = fl_view_alloc(view, count, sizeof *issues);
    if (!groups || !issues) {
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        groups[i] = events[i].group;
    }
    bool ok = fl_registry_issues_of_groups(view->registry, view->filter.project, groups, count,
                                           view->arena, issues, view->error);
    return ok ? issues : NULL;
}

static bool narrow_to_issue(fl_view *view) {
    fl_str id = fl_http_query(view->request, "issue");
    fl_issue issue;
    if (!id.len) {
        return true;
    }
    if (!fl_view_find_issue(view, id, &issue)) {
        return false;
    }
    view->filter = fl_filter_within(view->filter, &issue);
    return true;
}

bool fl_view_events(fl_view *view) {
    fl_event_page page;
    fl_event_list found;
    if (!fl_read_event_page(view->request, &page, view->error)) {
        return fl_view_refuse(view, 400);
    }
    size_t wanted = page.limit++; /* one more tells whether there is a next page */
    if (!narrow_to_issue(view) ||
        !view->events->list(view->events, &view->filter, page, view->arena, &found, view->error)) {
        return false;
    }
    size_t count = fl_min(found.count, wanted);
    const fl_issue *issues = issues_of(view, found.items, count);
    if (!issues) {
        return false;
    }
    fl_json_open(view->out, "events", '[');
    for (size_t i = 0; i < count; i++) {
        fl_json_open(view->out, NULL, '{');
        put_summary(view->out, &found.items[i], &issues[i]);
        fl_json_close(view->out, '}');
    }
    fl_json_close(view->out, ']');
    if (found.count > count) {
        fl_put_event_cursor(view->out, "next", &found.items[count - 1]);
    } else {
        fl_json_put_null(view->out, "next");
    }
    return true;
}

static void put_tags(fl_buffer *out, const fl_event *event) {
    fl_json_open(out, "tags", '[');
    for (size_t i = 0; i < event->tag_count; i++) {
        fl_json_open(out, NULL, '{');
        fl_json_put_string(out, "key", event->tags[i].key);
        fl_json_put_string(out, "value", event->tags[i].value);
        fl_json_close(out, '}');
    }
    fl_json_close(out, ']');
}

static void put_missing_symbols(fl_buffer *out, const fl_event *event) {
    fl_json_open(out, "missing_symbols", '[');
    for (size_t i = 0; i < event->lacking_count; i++) {
        fl_json_open(out, NULL, '{');
        fl_json_put_lacking_image(out, &event->lacking[i]);
        fl_json_put_bool(out, "is_system", event->lacking[i].is_system);
        fl_json_close(out, '}');
    }
    fl_json_close(out, ']');
}

static bool put_attachments(fl_view *view, const fl_event *event) {
    fl_buffer *out = view->out;
    fl_attachment_list found;
    if (!view->events->attachments(view->events, view->filter.project, event->id, UINT32_MAX,
                                   view->arena, &found, view->error)) {
        return false;
    }
    fl_json_open(out, "attachments", '[');
    for (size_t i = 0; i < found.count; i++) {
        fl_json_open(out, NULL, '{');
        fl_json_put_number(out, "position", found.items[i].position);
        fl_json_put_string(out, "name", found.items[i].name);
        fl_json_put_string(out, "content_type", found.items[i].content_type);
        fl_json_put_number(out, "size", found.items[i].size);
        fl_json_close(out, '}');
    }
    fl_json_close(out, ']');
    return true;
}

static bool put_older(fl_view *view, const fl_event *event, const fl_issue *issue) {
    fl_event_filter filter = fl_filter_within(view->filter, issue);
    fl_event_page page = {.after = {event->received_ms, event->id}, .limit = 1};
    fl_event_list older;
    if (!view->events->list(view->events, &filter, page, view->arena, &older, view->error)) {
        return false;
    }
    fl_json_put_first_event(view->out, "older", &older);
    return true;
}

/* An event that is set aside gets a failure in its place. */
static bool put_detail(fl_view *view, fl_event *event) {
    fl_marker marker;
    if (!event->group || !fl_view_mark_event(view, event, "page", &marker)) {
        event->failure = event->group ? fl_str_of(view->error->message) : event->failure;
        fl_json_put_null(view->out, "detail");
        return true;
    }
    fl_json_put_key(view->out, "detail");
    fl_open_files_catch_up(&view->server->symbolication->files);
    fl_store_reader store =
        fl_store_reader_of(view->server->settings.store, &view->server->symbolication->files);
    bool ok = fl_put_event_page(view->out, &store.provider, event, view->error);
    fl_marker_clear(&marker);
    fl_store_reader_free(&store);
    fl_put_char(view->out, ',');
    return ok;
}

bool fl_view_event(fl_view *view) {
    fl_event event;
    const fl_issue *issue = fl_view_find_event(view, &event) ? issues_of(view, &event, 1) : NULL;
    if (!issue || !put_detail(view, &event)) {
        return false;
    }
    put_summary(view->out, &event, issue);
    fl_json_put_string(view->out, "os_build", event.os_build);
    put_tags(view->out, &event);
    put_missing_symbols(view->out, &event);
    return put_attachments(view, &event) && put_older(view, &event, issue);
}
