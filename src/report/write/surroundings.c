#include "report/write/surroundings.h"

#include "base/json_writer.h"

/* The bar keeps the app's text from being read as a part of the report. */
#define LINE_START "  | "

static const struct {
    const char *heading, *key;
} groups[FL_VALUE_GROUP_COUNT] = {[FL_VALUE_TAG] = {"Tags:\n", "tags"},
                                  [FL_VALUE_USER] = {"User:\n", "user"},
                                  [FL_VALUE_APP] = {"App:\n", "app"},
                                  [FL_VALUE_DEVICE] = {"Device:\n", "device"},
                                  [FL_VALUE_OS] = {"System:\n", "os"},
                                  [FL_VALUE_ANNOTATION] = {"Annotations:\n", "annotations"}};

static bool has_group(const fl_surroundings *surroundings, fl_value_group group) {
    for (size_t i = 0; i < surroundings->values.count; i++) {
        if (surroundings->values.items[i].group == group) {
            return true;
        }
    }
    return false;
}

static fl_str level_of(const fl_record_breadcrumb *breadcrumb) {
    return fl_str_or(breadcrumb->level, FL_STR("info"));
}

static void put_value(fl_buffer *out, const fl_record_value *value) {
    fl_put(out, LINE_START);
    fl_put_printable(out, value->key);
    fl_put(out, ": ");
    if (value->type == FL_VALUE_NUMBER) {
        fl_put_decimal(out, value->number);
    } else if (value->type == FL_VALUE_FLAG) {
        fl_put(out, value->number ? "yes" : "no");
    } else {
        fl_put_printable(out, value->text);
    }
    fl_put_char(out, '\n');
}

static void put_breadcrumb(fl_buffer *out, const fl_record_breadcrumb *breadcrumb) {
    unsigned ms = (unsigned)(breadcrumb->time_ms % (UINT64_C(24) * 60 * 60 * 1000));
    fl_printf(out, LINE_START "%02u:%02u:%02u.%03u ", ms / 3600000, ms / 60000 % 60, ms / 1000 % 60,
              ms % 1000);
    fl_put_printable(out, level_of(breadcrumb));
    fl_put_char(out, ' ');
    fl_put_printable(out, breadcrumb->category);
    fl_put(out, breadcrumb->category.len ? ": " : "");
    fl_put_printable(out, breadcrumb->message);
    fl_put_char(out, '\n');
}

void fl_put_surroundings(fl_buffer *out, const fl_surroundings *surroundings, bool has_state) {
    if (surroundings->breadcrumbs.count) {
        fl_put(out, "Breadcrumbs (UTC):\n");
        for (size_t i = 0; i < surroundings->breadcrumbs.count; i++) {
            put_breadcrumb(out, &surroundings->breadcrumbs.items[i]);
        }
        fl_put_char(out, '\n');
    }
    for (fl_value_group group = 0; group <= (has_state ? FL_VALUE_ANNOTATION : FL_VALUE_USER);
         group++) {
        if (!has_group(surroundings, group)) {
            continue;
        }
        fl_put(out, groups[group].heading);
        for (size_t i = 0; i < surroundings->values.count; i++) {
            if (surroundings->values.items[i].group == group) {
                put_value(out, &surroundings->values.items[i]);
            }
        }
        fl_put_char(out, '\n');
    }
}

static void put_json_value(fl_buffer *out, const fl_record_value *value) {
    fl_put_json_string(out, value->key);
    fl_put_char(out, ':');
    if (value->type == FL_VALUE_NUMBER) {
        fl_json_put_number(out, NULL, value->number);
    } else if (value->type == FL_VALUE_FLAG) {
        fl_json_put_bool(out, NULL, value->number);
    } else {
        fl_put_json_item(out, value->text);
    }
}

static void put_json_breadcrumb(fl_buffer *out, const fl_record_breadcrumb *breadcrumb) {
    fl_json_open(out, NULL, '{');
    fl_json_put_number(out, "timestamp_ms", breadcrumb->time_ms);
    fl_json_put_text(out, "level", level_of(breadcrumb));
    fl_json_put_text(out, "category", breadcrumb->category);
    fl_json_put_text(out, "message", breadcrumb->message);
    fl_json_close(out, '}');
}

void fl_json_put_value_group(fl_buffer *out, const fl_surroundings *surroundings,
                             fl_value_group group) {
    if (!has_group(surroundings, group)) {
        return;
    }
    fl_json_open(out, groups[group].key, '{');
    for (size_t i = 0; i < surroundings->values.count; i++) {
        if (surroundings->values.items[i].group == group) {
            put_json_value(out, &surroundings->values.items[i]);
        }
    }
    fl_json_close(out, '}');
}

void fl_json_put_breadcrumbs(fl_buffer *out, const fl_surroundings *surroundings) {
    if (surroundings->breadcrumbs.count) {
        fl_json_open(out, "breadcrumbs", '[');
        for (size_t i = 0; i < surroundings->breadcrumbs.count; i++) {
            put_json_breadcrumb(out, &surroundings->breadcrumbs.items[i]);
        }
        fl_json_close(out, ']');
    }
}

void fl_json_put_surroundings(fl_buffer *out, const fl_surroundings *surroundings) {
    for (fl_value_group group = 0; group <= FL_VALUE_ANNOTATION; group++) {
        fl_json_put_value_group(out, surroundings, group);
    }
    fl_json_put_breadcrumbs(out, surroundings);
}
