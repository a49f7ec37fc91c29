#include "server/webhooks/message.h"

#include "server/dashboard/json_parts.h"
#include "triage/registry/issues.h"
#include "triage/registry/projects.h"

#include <inttypes.h>

static const struct {
    const char *type, *heading;
} kinds[] = {[FL_ALERT_NEW_ISSUE] = {"new_issue", "New issue"},
             [FL_ALERT_REGRESSION] = {"regression", "Regression"},
             [FL_ALERT_SPIKE] = {"spike", "Spike"},
             [FL_ALERT_TEST] = {"test", "A test of the webhook"}};

typedef struct {
    const fl_alert *alert;
    fl_project project;
    fl_issue issue;
    fl_str url; /* of the issue's page */
} subject;

/* Chat services read mentions, links and markup in a message. So what others wrote goes in a code
 * span that it cannot close, with the three characters escaped that Slack reads even there. */
static void put_quoted(fl_buffer *out, const char *before, fl_str text) {
    static const char *const stand_ins[UINT8_MAX + 1] = {
        ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['`'] = "'"};
    if (!text.len) {
        return;
    }
    fl_printf(out, "%s`", before);
    for (size_t i = 0; i < text.len; i++) {
        const char *stand_in = stand_ins[(uint8_t)text.ptr[i]];
        fl_put_printable(out, stand_in ? fl_str_of(stand_in) : (fl_str){text.ptr + i, 1});
    }
    fl_put_char(out, '`');
}

static void put_sentence(fl_buffer *out, const subject *about) {
    fl_buffer text = {0};
    fl_put(&text, kinds[about->alert->kind].heading);
    if (about->alert->event_count) {
        fl_printf(&text, " of %" PRIu64 " events", about->alert->event_count);
    }
    put_quoted(&text, " in ", about->project.name);
    put_quoted(&text, ", release ", about->alert->release);
    put_quoted(&text, ": ", about->issue.title);
    if (about->issue.id &&
        fl_str_find(about->issue.title, about->issue.culprit.ptr) == FL_NOT_FOUND) {
        put_quoted(&text, " at ", about->issue.culprit);
    }
    if (about->issue.id) {
        fl_printf(&text, "\n%.*s", FL_STR_ARG(about->url));
    }
    fl_json_put_string(out, "text", fl_buffer_str(&text));
    out->failed |= text.failed;
    fl_buffer_free(&text);
}

static void put_issue(fl_buffer *out, const subject *about) {
    if (!about->issue.id) {
        fl_json_put_null(out, "issue");
        return;
    }
    fl_json_open(out, "issue", '{');
    fl_json_put_number(out, "id", about->issue.id);
    fl_json_put_string(out, "title", about->issue.title);
    fl_json_put_string(out, "culprit", about->issue.culprit);
    fl_json_put_string(out, "kind", about->issue.kind);
    fl_json_put_string(out, "url", about->url);
    fl_json_close(out, '}');
}

static void put_message(fl_buffer *out, const subject *about) {
    const fl_alert *alert = about->alert;
    fl_json_open(out, NULL, '{');
    fl_json_put_number(out, "id", alert->id);
    fl_json_put_word(out, "type", kinds[alert->kind].type);
    fl_json_put_time(out, "created", alert->created_ms);
    fl_json_open(out, "project", '{');
    fl_json_put_number(out, "id", about->project.id);
    fl_json_put_string(out, "slug", about->project.slug);
    fl_json_put_string(out, "name", about->project.name);
    fl_json_close(out, '}');
    put_issue(out, about);
    fl_json_put_text(out, "release", alert->release);
    if (alert->event_count) {
        fl_json_put_number(out, "events", alert->event_count);
    }
    put_sentence(out, about);
    fl_json_close(out, '}');
    fl_json_end_line(out);
}

bool fl_put_alert_message(fl_buffer *out, const fl_server *server, const fl_alert *alert,
                          fl_arena *arena, fl_error *error) {
    fl_registry *registry = server->inbox->registry;
    const char *public_url = server->settings.public_url;
    subject about = {.alert = alert,
                     .url = fl_arena_printf(arena, "%s%s/#/projects/%" PRIu64 "/issues/%" PRIu64,
                                            public_url ? "" : "http://",
                                            public_url ? public_url : server->address,
                                            alert->project, alert->issue)};
    if (!fl_registry_project(registry, alert->project, arena, &about.project, error) ||
        !fl_registry_issues(registry, alert->project, &alert->issue, 1, arena, &about.issue,
                            error)) {
        return false;
    }
    put_message(out, &about);
    return (about.url.ptr && !out->failed) || fl_fail_memory(error);
}
