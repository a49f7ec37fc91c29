#include "server/dashboard/json_parts.h"

#include <inttypes.h>
#include <time.h>

void fl_json_put_string(fl_buffer *out, const char *key, fl_str text) {
    fl_json_put_key(out, key);
    fl_put_json_item(out, fl_str_or(text, FL_NO_STR));
}

void fl_json_put_null(fl_buffer *out, const char *key) {
    fl_json_put_key(out, key);
    fl_put(out, "null,");
}

void fl_json_put_number_or_null(fl_buffer *out, const char *key, uint64_t number) {
    if (number) {
        fl_json_put_number(out, key, number);
    } else {
        fl_json_put_null(out, key);
    }
}

void fl_json_put_time(fl_buffer *out, const char *key, uint64_t unix_ms) {
    struct tm parts;
    char seconds[32];
    if (unix_ms && gmtime_r(&(time_t){(time_t)(unix_ms / 1000)}, &parts) &&
        strftime(seconds, sizeof seconds, "%Y-%m-%dT%H:%M:%S", &parts)) {
        fl_json_put_key(out, key);
        fl_printf(out, "\"%s.%03uZ\",", seconds, (unsigned)(unix_ms % 1000));
    } else {
        fl_json_put_null(out, key);
    }
}

/* As text, since JavaScript's numbers end at 2^53. */
void fl_json_put_group(fl_buffer *out, const char *key, fl_group group) {
    fl_json_put_key(out, key);
    fl_printf(out, "\"%016" PRIx64 "\",", group);
}

void fl_json_put_first_event(fl_buffer *out, const char *key, const fl_event_list *events) {
    if (events->count) {
        fl_json_put_word(out, key, fl_uuid_format(events->items[0].id, FL_UUID_PLAIN).text);
    } else {
        fl_json_put_null(out, key);
    }
}

void fl_json_put_timeline(fl_buffer *out, const char *key, const fl_timeline *timeline) {
    fl_json_open(out, key, '{');
    fl_json_put_time(out, "since", fl_max(timeline->since_ms, 1));
    fl_json_put_number(out, "step_seconds", timeline->step_ms / 1000);
    fl_json_open(out, "counts", '[');
    for (size_t i = 0; i < timeline->step_count; i++) {
        fl_json_put_number(out, NULL, timeline->counts[i]);
    }
    fl_json_close(out, ']');
    fl_json_close(out, '}');
}

/* Writes the values from `at` on that have this facet and key, and gives the position after them.
 */
static size_t put_run(fl_buffer *out, const char *name, const fl_facet_values *values, size_t at,
                      fl_facet facet, fl_str key) {
    fl_json_open(out, name, '[');
    for (; at < values->count && values->items[at].facet == facet &&
           fl_str_eq(values->items[at].key, key);
         at++) {
        fl_json_open(out, NULL, '{');
        fl_json_put_string(out, "value", values->items[at].value);
        fl_json_put_number(out, "count", values->items[at].count);
        fl_json_close(out, '}');
    }
    fl_json_close(out, ']');
    return at;
}

void fl_json_put_facets(fl_buffer *out, const fl_facet_values *values) {
    static const char *const names[FL_FACET_TAG] = {[FL_FACET_RELEASE] = "release",
                                                    [FL_FACET_ENVIRONMENT] = "environment",
                                                    [FL_FACET_OS] = "os",
                                                    [FL_FACET_DEVICE] = "device",
                                                    [FL_FACET_KIND] = "kind"};
    size_t at = 0;
    for (fl_facet facet = 0; facet < FL_FACET_TAG; facet++) {
        at = put_run(out, names[facet], values, at, facet, FL_NO_STR);
    }
    fl_json_open(out, "tags", '[');
    while (at < values->count) {
        const fl_facet_value *first = &values->items[at];
        fl_json_open(out, NULL, '{');
        fl_json_put_string(out, "key", first->key);
        at = put_run(out, "values", values, at, first->facet, first->key);
        fl_json_close(out, '}');
    }
    fl_json_close(out, ']');
}

void fl_json_put_lacking_image(fl_buffer *out, const fl_lacking_image *image) {
    fl_json_put_word(out, "uuid", fl_uuid_format(image->id, FL_UUID_DASHED).text);
    fl_json_put_string(out, "name", image->name);
    fl_json_put_string(out, "arch", image->arch);
}
