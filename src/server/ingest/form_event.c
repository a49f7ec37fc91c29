#include "server/ingest/form_event.h"

#include "base/json_writer.h"
#include "io/json_values.h"
#include "server/ingest/merged_json.h"
#include "server/ingest/message_pack.h"

#include <stdio.h>

#define PACKED_EVENT "__sentry-event"
#define PACKED_BREADCRUMBS "__sentry-breadcrumb"

bool fl_is_event_part(const fl_form_part *part) {
    return !part->filename.ptr || fl_str_is(part->name, PACKED_EVENT) ||
           fl_str_starts(part->name, PACKED_BREADCRUMBS);
}

/* The values of a part, as the items of a JSON array. Gives the last of them. */
static fl_str put_unpacked(fl_buffer *out, fl_str part) {
    size_t last = 0;
    for (fl_cursor values = fl_cursor_at(fl_str_as_bytes(part), 0, true);
         fl_cursor_left(&values);) {
        size_t start = out->len;
        fl_put_message_pack_as_json(out, &values);
        last = values.failed ? last : start;
    }
    return fl_str_drop_last(fl_str_drop(fl_buffer_str(out), last), strlen(","));
}

static void merge_packed_event(fl_merged_json *event, const fl_form *form) {
    fl_buffer json = {0};
    fl_merge_object(event, put_unpacked(&json, fl_form_get(form, PACKED_EVENT)));
    event->failed |= json.failed;
    fl_buffer_free(&json);
}

/* The SDK writes its times in ISO 8601, which sorts as text. */
static void copy_time(fl_str breadcrumb, char *time, size_t size) {
    const char *cause = NULL;
    fl_json root = {{0}};
    fl_json_document *document = fl_json_parse(breadcrumb.ptr, breadcrumb.len, &root, &cause);
    fl_str text = document ? fl_json_text_at(root, "timestamp") : FL_NO_STR;
    snprintf(time, size, "%.*s", FL_STR_ARG(text));
    fl_json_destroy(document);
}

/* The SDK fills two files in turn, so either may be the older. */
static void merge_breadcrumbs(fl_merged_json *event, const fl_form *form) {
    static const char *const names[] = {PACKED_BREADCRUMBS "1", PACKED_BREADCRUMBS "2"};
    fl_buffer lists[2] = {{0}};
    char times[2][40];
    for (size_t i = 0; i < 2; i++) {
        copy_time(put_unpacked(&lists[i], fl_form_get(form, names[i])), times[i], sizeof times[i]);
    }
    size_t older = strcmp(times[0], times[1]) > 0;
    fl_buffer all = {0};
    fl_json_open(&all, NULL, '[');
    fl_put_str(&all, fl_buffer_str(&lists[older]));
    fl_put_str(&all, fl_buffer_str(&lists[!older]));
    fl_json_close(&all, ']');
    if (lists[0].len || lists[1].len) {
        fl_merge_value(event, &FL_STR("breadcrumbs"), 1, fl_str_drop_last(fl_buffer_str(&all), 1));
    }
    event->failed |= all.failed || lists[0].failed || lists[1].failed;
    fl_buffer_free(&all);
    fl_buffer_free(&lists[0]);
    fl_buffer_free(&lists[1]);
}

/* Electron cuts JSON that is too long for one field into sentry__1, sentry__2 and so on. */
static void merge_chunks(fl_merged_json *event, const fl_form *form) {
    fl_buffer json = {0};
    fl_str chunk = FL_NO_STR;
    for (unsigned number = 1; chunk.ptr; number++) {
        char name[32];
        snprintf(name, sizeof name, "sentry__%u", number);
        chunk = fl_form_get(form, name);
        fl_put_str(&json, chunk);
    }
    fl_merge_object(event, fl_buffer_str(&json));
    event->failed |= json.failed;
    fl_buffer_free(&json);
}

/* "sentry[tags][level]" is a path into the event. Any other name is one of its extras. */
static void merge_text_field(fl_merged_json *event, const fl_form_part *field) {
    fl_str keys[FL_MAX_MERGED_DEPTH] = {FL_STR("extra"), field->name};
    size_t count = 0;
    fl_str path = field->name;
    bool is_path = fl_str_eat(&path, "sentry");
    while (is_path && count < FL_COUNT(keys) && fl_str_eat(&path, "[")) {
        keys[count++] = fl_str_next_part(&path, ']');
    }
    fl_buffer json = {0};
    fl_put_json_string(&json, field->contents);
    fl_merge_value(event, keys, count ? count : 2, fl_buffer_str(&json));
    event->failed |= json.failed;
    fl_buffer_free(&json);
}

void fl_put_form_event(fl_buffer *out, const fl_form *form) {
    fl_merged_json event = {0};
    merge_packed_event(&event, form);
    merge_breadcrumbs(&event, form);
    merge_chunks(&event, form);
    for (size_t i = 0; i < form->count; i++) {
        const fl_form_part *part = &form->items[i];
        if (fl_str_is(part->name, "sentry") || fl_str_starts(part->name, "sentry___")) {
            fl_merge_object(&event, part->contents);
        } else if (!part->filename.ptr && !fl_str_starts(part->name, "sentry__") &&
                   !fl_str_starts(part->name, "__sentry")) {
            merge_text_field(&event, part);
        }
    }
    fl_merged_json_finish(&event, out);
}
