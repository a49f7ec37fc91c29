#include "server/dashboard/parameters.h"

#include "base/json_writer.h"
#include "io/quantity.h"
#include "server/dashboard/periods.h"

#include <inttypes.h>

enum { MAX_TEXT = 1024, MAX_TAGS = 16, USUAL_PAGE = 50, MAX_PAGE = 1000 };

static bool read_text(const fl_http_request *request, const char *name, fl_str *text,
                      fl_error *error) {
    *text = fl_str_or(fl_http_query(request, name), FL_NO_STR);
    return text->len <= MAX_TEXT || fl_fail(error, "%s is longer than %d bytes", name, MAX_TEXT);
}

typedef struct {
    fl_tag items[MAX_TAGS];
    size_t count;
    bool is_malformed;
} tag_list;

static void add_tag(void *context, fl_str text) {
    tag_list *tags = context;
    size_t colon = fl_str_find_char(text, ':');
    if (colon != FL_NOT_FOUND && colon > 0 && text.len <= MAX_TEXT && tags->count < MAX_TAGS) {
        tags->items[tags->count++] =
            (fl_tag){fl_str_take(text, colon), fl_str_drop(text, colon + 1)};
    } else if (text.len) {
        tags->is_malformed = true;
    }
}

static bool read_tags(const fl_http_request *request, fl_arena *arena, fl_event_filter *filter,
                      fl_error *error) {
    tag_list tags = {0};
    fl_http_each_query(request, "tag", add_tag, &tags);
    if (tags.is_malformed) {
        return fl_fail(error, "tag must be KEY:VALUE, of at most %d bytes and at most %d times",
                       MAX_TEXT, MAX_TAGS);
    }
    filter->tag_count = tags.count;
    filter->tags = tags.count ? fl_arena_copy(arena, tags.items, tags.count, sizeof(fl_tag)) : NULL;
    return filter->tags || !tags.count || fl_fail_memory(error);
}

static bool read_period(const fl_http_request *request, fl_event_filter *filter, fl_error *error) {
    fl_str period = fl_http_query(request, "period");
    uint64_t length_ms = 0;
    if (!period.len || fl_str_iis(period, "all")) {
        return true;
    }
    if (!fl_parse_duration(period, &length_ms) || length_ms < FL_HOUR_MS) {
        return fl_fail(error, "period must be \"all\", or an hour or more, such as 24h or 30d");
    }
    filter->since_ms = fl_period_start(length_ms);
    return true;
}

bool fl_read_event_filter(const fl_http_request *request, fl_arena *arena, fl_event_filter *filter,
                          fl_error *error) {
    bool ok = read_text(request, "q", &filter->search, error) &&
              read_text(request, "release", &filter->release, error) &&
              read_text(request, "environment", &filter->environment, error) &&
              read_text(request, "os", &filter->os, error) &&
              read_text(request, "device", &filter->device, error) &&
              read_text(request, "kind", &filter->kind, error) &&
              read_tags(request, arena, filter, error) && read_period(request, filter, error);
    filter->search = fl_str_trim(filter->search);
    return ok;
}

bool fl_read_count(const fl_http_request *request, const char *name, uint64_t least, uint64_t most,
                   uint64_t *count, fl_error *error) {
    fl_str text = fl_http_query(request, name);
    return !text.len || (fl_str_to_number(text, count) && *count >= least && *count <= most) ||
           fl_fail(error, "%s must be a number from %" PRIu64 " to %" PRIu64, name, least, most);
}

bool fl_read_choice(const fl_http_request *request, const char *name, const char *const *words,
                    size_t *choice, fl_error *error) {
    fl_str text = fl_http_query(request, name);
    if (!text.len) {
        return true;
    }
    for (size_t i = 0; words[i]; i++) {
        if (fl_str_iis(text, words[i])) {
            *choice = i;
            return true;
        }
    }
    fl_buffer listed = {0};
    for (size_t i = 0; words[i]; i++) {
        fl_printf(&listed, "%s%s", i ? ", " : "", words[i]);
    }
    fl_error_set(error, "%s must be one of: %s", name, fl_buffer_cstring(&listed));
    fl_buffer_free(&listed);
    return false;
}

static bool read_cursor(fl_str text, fl_event_position *position) {
    return fl_str_eat_decimal(&text, &position->received_ms) &&
           position->received_ms <= INT64_MAX && fl_str_eat(&text, "-") &&
           fl_uuid_eat(&text, &position->id) && !text.len;
}

bool fl_read_event_page(const fl_http_request *request, fl_event_page *page, fl_error *error) {
    static const char *const truths[] = {"false", "true", NULL};
    fl_str after = fl_http_query(request, "after");
    uint64_t limit = USUAL_PAGE;
    size_t wants_failures = 0;
    if (!fl_read_count(request, "limit", 1, MAX_PAGE, &limit, error) ||
        !fl_read_choice(request, "failed", truths, &wants_failures, error)) {
        return false;
    }
    *page = (fl_event_page){.limit = limit, .wants_failures = wants_failures};
    return !after.len || read_cursor(after, &page->after) ||
           fl_fail(error, "after must be the \"next\" of an earlier answer");
}

void fl_put_event_cursor(fl_buffer *out, const char *key, const fl_event *last) {
    fl_json_put_key(out, key);
    fl_printf(out, "\"%" PRIu64 "-%s\",", last->received_ms,
              fl_uuid_format(last->id, FL_UUID_PLAIN).text);
}
