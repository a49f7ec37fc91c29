#include "base/sort.h"
#include "server/dashboard/issue_rows.h"
#include "server/dashboard/json_parts.h"
#include "server/dashboard/parameters.h"
#include "server/dashboard/views.h"

enum { USUAL_PAGE = 50, MAX_PAGE = 200 };
enum { BY_COUNT, BY_LAST_SEEN, BY_FIRST_SEEN };

typedef struct {
    size_t standing, order;
    uint64_t offset, limit;
} list_choices;

static bool read_choices(fl_view *view, list_choices *choices) {
    static const char *const orders[] = {
        [BY_COUNT] = "count", [BY_LAST_SEEN] = "last_seen", [BY_FIRST_SEEN] = "first_seen", NULL};
    const fl_http_request *request = view->request;
    fl_error *error = view->error;
    *choices = (list_choices){FL_ISSUE_UNRESOLVED, BY_COUNT, .limit = USUAL_PAGE};
    return (fl_read_choice(request, "status", fl_standing_names, &choices->standing, error) &&
            fl_read_choice(request, "sort", orders, &choices->order, error) &&
            fl_read_count(request, "offset", 0, UINT32_MAX, &choices->offset, error) &&
            fl_read_count(request, "limit", 1, MAX_PAGE, &choices->limit, error)) ||
           fl_view_refuse(view, 400);
}

/* Keeps those that were asked for, the greatest first. */
static bool rank(fl_issue_tallies *tallies, const list_choices *choices, fl_error *error) {
    size_t kept = 0;
    for (size_t i = 0; i < tallies->count; i++) {
        fl_issue_tally tally = tallies->items[i];
        uint64_t measures[] = {[BY_COUNT] = tally.count,
                               [BY_LAST_SEEN] = tally.last_ms,
                               [BY_FIRST_SEEN] = tally.first_ms};
        tally.sort_key = ~measures[choices->order];
        if (fl_has_standing(&tally, choices->standing)) {
            tallies->items[kept++] = tally;
        }
    }
    tallies->count = kept;
    return fl_vec_sort(tallies) || fl_fail_memory(error);
}

static bool put_page(fl_view *view, const fl_issue_tally *tallies, size_t count) {
    uint64_t *ids = fl_view_alloc(view, count, sizeof *ids);
    fl_issue *issues = fl_view_alloc(view, count, sizeof *issues);
    fl_issue_row *rows = fl_view_alloc(view, count, sizeof *rows);
    if (!ids || !issues || !rows) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        ids[i] = tallies[i].owner->issue;
        rows[i] = (fl_issue_row){.issue = &issues[i], .tally = tallies[i]};
    }
    if (!fl_registry_issues(view->registry, view->filter.project, ids, count, view->arena, issues,
                            view->error) ||
        !fl_view_complete_rows(view, rows, count)) {
        return false;
    }
    fl_json_open(view->out, "issues", '[');
    for (size_t i = 0; i < count; i++) {
        fl_json_open(view->out, NULL, '{');
        fl_json_put_issue_row(view->out, &rows[i]);
        fl_json_close(view->out, '}');
    }
    fl_json_close(view->out, ']');
    return true;
}

bool fl_view_issues(fl_view *view) {
    list_choices choices;
    fl_issue_tallies tallies;
    if (!read_choices(view, &choices) || !fl_view_tally_issues(view, &tallies)) {
        return false;
    }
    fl_json_put_standings(view->out, "statuses", &tallies);
    if (!rank(&tallies, &choices, view->error)) {
        return false;
    }
    size_t start = fl_min(choices.offset, tallies.count);
    size_t end = fl_min(start + choices.limit, tallies.count);
    fl_json_put_number(view->out, "total", tallies.count);
    fl_json_put_number_or_null(view->out, "next", end < tallies.count ? end : 0);
    return put_page(view, tallies.items + start, end - start);
}
