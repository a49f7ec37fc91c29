/* Counts by what events and sessions have in common: facets, releases and missing symbols. */
#include "triage/events/clickhouse/answer.h"
#include "triage/events/clickhouse/filter.h"
#include "triage/events/clickhouse/reading.h"
#include "triage/events/clickhouse/schema.h"
#include "triage/events/clickhouse/store.h"

#include <inttypes.h>

enum { MAX_TAG_KEYS = 200 };

/* Events have few combinations of these, so they are summed before each is made five rows. */
static void put_attribute_values(fl_buffer *sql, const fl_event_filter *filter) {
    fl_printf(sql,
              "SELECT facet, '' AS name, text, sum(part) AS total, min(since) AS first_ms FROM"
              " (SELECT CAST([release, environment, os, device, kind] AS Array(String)) AS texts,"
              " range(%d) AS facets, sum(weight) AS part, min(received_ms) AS since",
              FL_FACET_TAG);
    fl_clickhouse_put_counted(sql, filter);
    fl_put(sql, " GROUP BY release, environment, os, device, kind)"
                " ARRAY JOIN facets AS facet, texts AS text WHERE text != '' GROUP BY facet, text");
}

static void put_tag_values(fl_buffer *sql, const fl_event_filter *filter) {
    fl_printf(
        sql,
        "SELECT %d AS facet, CAST(tag AS String) AS name, text, sum(weight) AS total,"
        " min(received_ms) AS first_ms FROM (SELECT tag_keys, tag_values, weight, received_ms",
        FL_FACET_TAG);
    fl_clickhouse_put_counted(sql, filter);
    fl_put(sql, ") ARRAY JOIN tag_keys AS tag, tag_values AS text GROUP BY tag, text");
}

static void read_facet_value(fl_answer_rows *answer, void *item) {
    fl_facet_value *value = item;
    value->facet = (fl_facet)fl_min(fl_read_u8(&answer->rows), FL_FACET_TAG);
    value->key = fl_read_row_text(answer);
    value->value = fl_read_row_text(answer);
    value->count = fl_read_u64(&answer->rows);
}

/* Where not all keys or equally common values have room, those that came first are taken. */
bool fl_clickhouse_facets(fl_event_store *self, const fl_event_filter *filter,
                          size_t values_per_key, fl_arena *arena, fl_facet_values *values,
                          fl_error *error) {
    fl_buffer sql = {0};
    fl_printf(&sql,
              "SELECT toUInt8(facet), name, best.3, bitNot(best.1) FROM (SELECT facet, name,"
              " arraySlice(arraySort(groupArray((bitNot(total), first_ms, text))), 1, %" PRIu64 ")"
              " AS ranking FROM (",
              (uint64_t)fl_min(values_per_key, INT32_MAX));
    put_attribute_values(&sql, filter);
    fl_put(&sql, " UNION ALL ");
    put_tag_values(&sql, filter);
    fl_printf(&sql,
              ") GROUP BY facet, name ORDER BY facet, min(first_ms), name LIMIT %d BY facet)"
              " ARRAY JOIN ranking AS best ORDER BY facet, name, best.1, best.3",
              MAX_TAG_KEYS);
    fl_clickhouse_put_separate_partitions(&sql, fl_clickhouse_of(self));
    fl_row_list list;
    bool ok = fl_clickhouse_select_list(fl_clickhouse_of(self), &sql, read_facet_value,
                                        sizeof(fl_facet_value), arena, &list, error);
    *values = (fl_facet_values){list.items, list.count};
    return ok;
}

/* One row for each session that has any update in the period. */
static void put_sessions(fl_buffer *sql, const fl_event_filter *filter) {
    fl_printf(sql,
              "SELECT argMax(started_ms, version) AS start, argMax(weight, version) AS total,"
              " CAST(argMax(release, version) AS String) AS its_release,"
              " argMax(environment, version) AS its_environment,"
              " argMaxIf(user_digest, version, user_digest != 0) AS its_user,"
              " max(has_crashed) AS met_crash"
              " FROM sessions WHERE project = %" PRIu64,
              filter->project);
    if (filter->since_ms) {
        fl_printf(sql, " AND id IN (SELECT id FROM sessions WHERE project = %" PRIu64,
                  filter->project);
        fl_clickhouse_put_period(sql, "started_ms", filter);
        fl_put_char(sql, ')');
    }
    fl_put(sql, " GROUP BY id");
}

static void read_release_health(fl_answer_rows *answer, void *item) {
    fl_release_health *health = item;
    health->release = fl_read_row_text(answer);
    health->sessions = fl_read_u64(&answer->rows);
    health->crashed_sessions = fl_read_u64(&answer->rows);
    health->users = fl_read_u64(&answer->rows);
    health->crashed_users = fl_read_u64(&answer->rows);
}

/* Each session is counted for its release and again for the total, which is the last row. */
bool fl_clickhouse_health(fl_event_store *self, const fl_event_filter *filter, fl_arena *arena,
                          fl_health *health, fl_error *error) {
    fl_buffer sql = {0};
    fl_put(&sql, "SELECT if(is_total, '', its_release) AS name, sum(total), sum(total * met_crash),"
                 " uniqExactIf(its_user, its_user != 0),"
                 " uniqExactIf(its_user, its_user != 0 AND met_crash) FROM (");
    put_sessions(&sql, filter);
    fl_put(&sql, ") ARRAY JOIN [0, 1] AS is_total WHERE 1");
    fl_clickhouse_put_period(&sql, "start", filter);
    fl_clickhouse_put_equal(&sql, "its_release", filter->release);
    fl_clickhouse_put_equal(&sql, "its_environment", filter->environment);
    fl_put(&sql, " GROUP BY is_total, name HAVING is_total OR sum(total) > 0"
                 " ORDER BY is_total, name");
    fl_row_list list;
    bool ok = fl_clickhouse_select_list(fl_clickhouse_of(self), &sql, read_release_health,
                                        sizeof(fl_release_health), arena, &list, error);
    *health = (fl_health){.items = list.items, .total.release = FL_NO_STR};
    if (list.count) {
        health->count = list.count - 1;
        health->total = health->items[health->count];
    }
    return ok;
}

static void read_missing(fl_answer_rows *answer, void *item) {
    fl_missing_symbols *missing = item;
    missing->image = fl_read_row_image(answer);
    fl_str place = fl_read_row_text(answer);
    missing->release = missing->image.is_system ? FL_NO_STR : place;
    missing->os_build = missing->image.is_system ? place : FL_NO_STR;
    missing->event_count = fl_read_u64(&answer->rows);
    missing->last_ms = fl_read_u64(&answer->rows);
}

static void put_project(fl_buffer *sql, uint64_t project) {
    if (project) {
        fl_printf(sql, " AND project = %" PRIu64, project);
    }
}

bool fl_clickhouse_missing(fl_event_store *self, uint64_t project, fl_arena *arena,
                           fl_missing_list *missing, fl_error *error) {
    fl_buffer sql = {0};
    fl_put(&sql, "SELECT image, name, arch, is_system, multiIf(NOT is_system, release,"
                 " os != '' AND os_build != '', concat(os, ' (', os_build, ')'),"
                 " concat(os, os_build)) AS place, sum(part) AS total, max(last_ms)"
                 " FROM (SELECT lacking_ids, lacking_names, lacking_archs, lacking_is_system,"
                 " release, os, os_build, weight AS part, occurred_ms AS last_ms"
                 " FROM events FINAL WHERE " FL_CLICKHOUSE_IS_KEPT);
    put_project(&sql, project);
    /* This is asked every few seconds, and where nothing is lacking it spares the FINAL. */
    fl_put(&sql, " AND (SELECT count() FROM events WHERE notEmpty(lacking_ids)");
    put_project(&sql, project);
    fl_put(&sql, ") > 0 AND notEmpty(lacking_ids)");
    fl_put(&sql, ") ARRAY JOIN lacking_ids AS image, lacking_names AS name, lacking_archs AS arch,"
                 " lacking_is_system AS is_system GROUP BY image, name, arch, is_system, place"
                 " ORDER BY total DESC, image, place");
    fl_row_list list;
    bool ok = fl_clickhouse_select_list(fl_clickhouse_of(self), &sql, read_missing,
                                        sizeof(fl_missing_symbols), arena, &list, error);
    *missing = (fl_missing_list){list.items, list.count};
    return ok;
}
