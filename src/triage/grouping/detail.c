#include "triage/grouping/detail.h"

#include "base/json_writer.h"
#include "io/json_values.h"
#include "report/read/sentry.h"
#include "report/write/surroundings.h"
#include "triage/grouping/detail_stacks.h"
#include "triage/grouping/sent_values.h"

enum {
    DETAIL_VERSION = 1,
    MAX_TEXT = 8192,
    MAX_WORD = 200,
    MAX_VALUE_SIZE = 4096, /* which also bounds how deeply one nests */
    MAX_MEMBERS = 100,
    MAX_CONTEXTS = 20,
    MAX_BREADCRUMBS = 200
};

static void put_text(fl_buffer *out, const char *key, fl_str text) {
    fl_json_put_text(out, key, fl_str_take(text, MAX_TEXT));
}

static void put_key(fl_buffer *out, fl_str key) {
    fl_put_json_string(out, fl_str_take(key, MAX_WORD));
    fl_put_char(out, ':');
}

static void put_grouping(fl_buffer *out, const fl_key *key) {
    static const struct {
        const char *word, *explanation;
    } methods[] = {
        [FL_BY_OWN_FRAMES] = {"own_frames",
                              "The same kind of failure in the same functions of your own code. "
                              "Lines, addresses and the system's frames do not count."},
        [FL_BY_RECURSION] = {"recursion", "The stack ran out in a recursion through the same "
                                          "functions, wherever in it that happened."},
        [FL_BY_SYSTEM_FRAMES] = {"system_frames",
                                 "None of your code is on the stack, so libraries' frames count, "
                                 "apart from those that only throw, abort or dispatch."},
        [FL_BY_ADDRESSES] = {"addresses", "Your code has no names yet, so offsets in the same "
                                          "build count. Its symbols will regroup these events."},
        [FL_BY_MESSAGE] = {"message", "The same kind of event with the same message, apart from "
                                      "numbers and addresses."},
        [FL_BY_FINGERPRINT] = {"fingerprint", "The app set the same fingerprint."}};
    fl_json_open(out, "grouping", '{');
    fl_json_put_number(out, "version", FL_GROUPING_VERSION);
    fl_json_put_word(out, "method", methods[key->method].word);
    fl_json_put_word(out, "explanation", methods[key->method].explanation);
    fl_json_open(out, "parts", '[');
    for (size_t i = 0; i < key->part_count; i++) {
        fl_put_json_item(out, key->parts[i]);
    }
    fl_json_close(out, ']');
    if (key->is_provisional) {
        fl_json_put_bool(out, "is_provisional", true);
    }
    fl_json_close(out, '}');
}

static void put_cause(fl_buffer *out, const fl_report *report, const fl_cause *cause) {
    fl_json_open(out, "exception", '{');
    put_text(out, "type", cause->type);
    put_text(out, "message", cause->message);
    fl_json_close(out, '}');
    if (report->diagnosis.summary.len) {
        fl_json_open(out, "diagnosis", '{');
        put_text(out, "kind", fl_str_or(fl_str_of(report->diagnosis.kind), cause->kind));
        put_text(out, "summary", report->diagnosis.summary);
        fl_json_close(out, '}');
    }
}

static void put_header(fl_buffer *out, const fl_report *report) {
    fl_json_open(out, "header", '{');
    for (fl_field field = FL_FIELD_INCIDENT; field < FL_FIELD_COUNT; field++) {
        put_text(out, fl_field_label(field), report->fields[field]);
    }
    fl_json_close(out, '}');
}

static void put_event(fl_buffer *out, const fl_event *event) {
    fl_json_open(out, "lacking", '[');
    for (size_t i = 0; i < event->lacking_count; i++) {
        const fl_lacking_image *image = &event->lacking[i];
        fl_json_open(out, NULL, '{');
        fl_json_put_word(out, "id", fl_uuid_format(image->id, FL_UUID_DASHED).text);
        put_text(out, "name", image->name);
        put_text(out, "arch", image->arch);
        fl_json_put_bool(out, "is_system", image->is_system);
        fl_json_close(out, '}');
    }
    fl_json_close(out, ']');
    fl_json_open(out, "tags", '{');
    for (size_t i = 0; i < event->tag_count; i++) {
        put_key(out, event->tags[i].key);
        fl_put_json_item(out, event->tags[i].value);
    }
    fl_json_close(out, '}');
}

/* A value that is too long becomes the start of its text. */
static void put_printed(void *context, const char *text, size_t size) {
    if (size > MAX_VALUE_SIZE) {
        fl_put_json_item(context, (fl_str){text, MAX_VALUE_SIZE});
    } else {
        fl_put_raw(context, text, size);
        fl_put_char(context, ',');
    }
}

static void put_sent_object(fl_buffer *out, const char *key, fl_json object) {
    size_t count = 0;
    if (fl_json_type_of(object) != FL_JSON_OBJECT) {
        return;
    }
    fl_json_open(out, key, '{');
    FL_JSON_EACH (member, object) {
        if (!fl_json_exists(member.value) || count++ >= MAX_MEMBERS) {
            continue;
        }
        put_key(out, fl_json_key(&member));
        if (fl_json_type_of(member.value) == FL_JSON_STRING) {
            fl_put_json_item(out, fl_str_take(fl_json_text(member.value), MAX_VALUE_SIZE));
        } else {
            fl_json_print(member.value, put_printed, out);
        }
    }
    fl_json_close(out, '}');
}

static void put_sent_breadcrumbs(fl_buffer *out, fl_report *report) {
    fl_json list = fl_sentry_breadcrumbs(report->sentry_event);
    size_t left = fl_json_count(list);
    if (!left && report->surroundings.breadcrumbs.count) {
        fl_json_put_breadcrumbs(out, &report->surroundings);
        return;
    }
    fl_json_open(out, "breadcrumbs", '[');
    FL_JSON_EACH (entry, list) {
        if (left-- > MAX_BREADCRUMBS || fl_json_type_of(entry.value) != FL_JSON_OBJECT) {
            continue;
        }
        fl_json_open(out, NULL, '{');
        fl_json_put_number(out, "timestamp_ms",
                           fl_time_ms(report, fl_json_get(entry.value, "timestamp")));
        put_text(out, "level", fl_str_or(fl_json_text_at(entry.value, "level"), FL_STR("info")));
        put_text(out, "category", fl_json_text_at(entry.value, "category"));
        put_text(out, "message", fl_json_text_at(entry.value, "message"));
        put_sent_object(out, "data", fl_json_get(entry.value, "data"));
        fl_json_close(out, '}');
    }
    fl_json_close(out, ']');
}

static void put_sent_surroundings(fl_buffer *out, fl_report *report) {
    fl_json root = report->sentry_event;
    put_text(out, "platform", fl_json_text_at(root, "platform"));
    put_text(out, "level", fl_json_text_at(root, "level"));
    put_sent_object(out, "user", fl_json_get(root, "user"));
    put_sent_object(out, "extra", fl_json_get(root, "extra"));
    size_t count = 0;
    fl_json_open(out, "contexts", '{');
    FL_JSON_EACH (context, fl_json_get(root, "contexts")) {
        if (context.key && fl_json_type_of(context.value) == FL_JSON_OBJECT &&
            count++ < MAX_CONTEXTS) {
            put_key(out, fl_json_key(&context));
            put_sent_object(out, NULL, context.value);
        }
    }
    fl_json_put_value_group(out, &report->surroundings, FL_VALUE_ANNOTATION);
    fl_json_close(out, '}');
    put_sent_breadcrumbs(out, report);
}

static void put_recorded_surroundings(fl_buffer *out, const fl_surroundings *surroundings) {
    fl_json_put_value_group(out, surroundings, FL_VALUE_USER);
    fl_json_open(out, "contexts", '{');
    for (fl_value_group group = FL_VALUE_APP; group <= FL_VALUE_ANNOTATION; group++) {
        fl_json_put_value_group(out, surroundings, group);
    }
    fl_json_close(out, '}');
    fl_json_put_breadcrumbs(out, surroundings);
}

void fl_put_detail(fl_buffer *out, fl_report *report, const fl_cause *cause, const fl_key *key,
                   const fl_event *event) {
    fl_json_open(out, NULL, '{');
    fl_json_put_number(out, "version", DETAIL_VERSION);
    put_cause(out, report, cause);
    if (key->culprit.frame) {
        fl_json_open(out, "location", '{');
        fl_put_detail_place(out, fl_call_place(key->culprit));
        fl_json_close(out, '}');
    }
    put_grouping(out, key);
    fl_put_detail_stacks(out, report, cause->stack, key);
    put_header(out, report);
    put_event(out, event);
    if (fl_json_exists(report->sentry_event)) {
        put_sent_surroundings(out, report);
    } else {
        put_recorded_surroundings(out, &report->surroundings);
    }
    fl_json_close(out, '}');
    fl_json_end_line(out);
}
