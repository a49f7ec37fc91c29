#include "triage/registry/issues.h"

#include "server/dashboard/tallies.h"
#include "server/manage/orders.h"

#include <inttypes.h>

enum { MAX_LISTED = 1000 };

static bool read_issue(fl_order *order, uint64_t id, fl_issue *issue) {
    if (!fl_registry_issues(order->registry, order->project.id, &id, 1, order->arena, issue,
                            order->error)) {
        return false;
    }
    if (!issue->id) {
        return fl_order_refuse(order, 404, "there is no such issue");
    }
    return issue->group_count ||
           fl_order_refuse(order, 409, "issue %" PRIu64 " has been merged into issue %" PRIu64, id,
                           issue->successor);
}

static bool find_issue(fl_order *order, fl_issue *issue) {
    uint64_t id = 0;
    return read_issue(
        order, fl_parse_row_id(fl_http_segment(order->request, "issue"), &id) ? id : 0, issue);
}

static bool show_changed(fl_order *order, fl_issue *issue) {
    if (!read_issue(order, issue->id, issue)) {
        return false;
    }
    fl_json_put_number(order->out, "id", issue->id);
    fl_json_put_word(order->out, "status", fl_standing_names[issue->status]);
    fl_json_open(order->out, "groups", '[');
    for (size_t i = 0; i < issue->group_count; i++) {
        fl_json_put_group(order->out, NULL, issue->groups[i]);
    }
    fl_json_close(order->out, ']');
    return true;
}

static bool read_status(fl_order *order, fl_issue_status *status) {
    for (size_t i = 0; i <= FL_ISSUE_IGNORED; i++) {
        if (fl_str_iis(fl_json_text_at(order->body, "status"), fl_standing_names[i])) {
            *status = (fl_issue_status)i;
            return true;
        }
    }
    return fl_order_refuse(order, 422, "\"status\" must be unresolved, resolved or ignored");
}

bool fl_order_set_status(fl_order *order) {
    fl_issue issue;
    fl_issue_status status = FL_ISSUE_UNRESOLVED;
    return find_issue(order, &issue) && read_status(order, &status) &&
           fl_registry_set_status(order->registry, order->project.id, issue.id, status,
                                  order->error) &&
           show_changed(order, &issue);
}

typedef struct {
    uint64_t items[MAX_LISTED];
    size_t count;
} id_list;

typedef bool id_reader(fl_json value, uint64_t *id);

static bool read_issue_id(fl_json value, uint64_t *id) {
    return fl_json_unsigned(value, id) || fl_parse_row_id(fl_json_text(value), id);
}

static bool read_group(fl_json value, uint64_t *group) {
    fl_str text = fl_json_text(value);
    return fl_str_eat_hex_digits(&text, group) && !text.len;
}

static bool read_list(fl_order *order, const char *key, id_reader *read, id_list *list) {
    fl_json array = fl_json_get(order->body, key);
    bool ok = fl_json_type_of(array) == FL_JSON_ARRAY;
    FL_JSON_EACH (item, array) {
        uint64_t id = 0;
        ok = ok && list->count < MAX_LISTED && read(item.value, &id) && id <= INT64_MAX;
        if (ok) {
            list->items[list->count++] = id;
        }
    }
    return (ok && list->count) ||
           fl_order_refuse(order, 422, "\"%s\" must list from 1 to %d ids", key, MAX_LISTED);
}

bool fl_order_merge(fl_order *order) {
    fl_issue issue;
    id_list others = {0};
    bool exists = false;
    return find_issue(order, &issue) && read_list(order, "issues", read_issue_id, &others) &&
           fl_registry_merge(order->registry, order->project.id, issue.id, others.items,
                             others.count, &exists, order->error) &&
           (exists ? show_changed(order, &issue)
                   : fl_order_refuse(order, 404,
                                     "one of those issues is not this project's, or has been "
                                     "merged into another"));
}

bool fl_order_unmerge(fl_order *order) {
    fl_issue issue;
    id_list groups = {0};
    bool exists = false;
    return find_issue(order, &issue) &&
           (!fl_json_exists(fl_json_get(order->body, "groups")) ||
            read_list(order, "groups", read_group, &groups)) &&
           fl_registry_unmerge(order->registry, order->project.id, issue.id, groups.items,
                               groups.count, &exists, order->error) &&
           (exists ? show_changed(order, &issue)
                   : fl_order_refuse(order, 404, "one of those groups is not in this issue"));
}
