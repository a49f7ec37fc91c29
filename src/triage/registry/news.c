#include "triage/registry/news.h"

#include "base/buffer.h"
#include "base/map.h"
#include "triage/registry/issues.h"
#include "triage/registry/releases.h"

enum { KINDS_IN_A_QUERY = 16, PARAMETERS_OF_A_KIND = 3 };

typedef enum { NO_NEWS, FIRST_IS_NEWS, EACH_MAY_BE_NEWS } verdict;

/* The sightings that share a project, a group and a release. */
typedef struct {
    fl_sighting first;
    verdict verdict;
} kind;

typedef struct {
    FL_VEC(kind) kinds;
    fl_map places; /* from a kind's hash to its place, counted from 1 */
} survey;

static fl_sighting sighting_at(const fl_event_batch *batch, size_t i) {
    if (i < batch->session_count) {
        const fl_app_session *session = &batch->sessions[i];
        return (fl_sighting){.project = session->project, .release = session->release};
    }
    const fl_event *event = &batch->events[i - batch->session_count];
    return (fl_sighting){event->project, event->group, event->release, event};
}

/* Adds it if it is new. NULL when out of memory. */
static kind *kind_of(survey *self, fl_sighting sighting) {
    const uint64_t parts[] = {sighting.project, sighting.group, fl_str_hash(sighting.release)};
    uint64_t hash = fl_str_hash((fl_str){(const char *)parts, sizeof parts});
    for (uint64_t place; (place = fl_map_get(&self->places, hash)); hash++) {
        kind *known = &self->kinds.items[place - 1];
        if (known->first.project == sighting.project && known->first.group == sighting.group &&
            fl_str_eq(known->first.release, sighting.release)) {
            return known;
        }
    }
    bool ok = fl_vec_push(&self->kinds, (kind){sighting, FIRST_IS_NEWS}) &&
              fl_map_put(&self->places, hash, self->kinds.count);
    return ok ? fl_vec_last(&self->kinds) : NULL;
}

#define POSITION_OF(name)                                                                          \
    "(SELECT position FROM releases r WHERE r.project = k.column2 AND r.name = " name ")"

enum { PLACE, POSITION, ISSUE, STATUS, FIRST, FIRST_POSITION, LAST, LAST_POSITION };

static void put_query(fl_buffer *text, size_t count) {
    fl_put(text, "SELECT k.column1, " POSITION_OF("k.column4") ", i.id, i.status, ");
    fl_put(text, "i.first_release, " POSITION_OF("i.first_release") ", ");
    fl_put(text, "i.last_release, " POSITION_OF("i.last_release") " FROM (VALUES ");
    for (size_t i = 0; i < count; i++) {
        size_t before = i * PARAMETERS_OF_A_KIND;
        fl_printf(text, "%s(%zu, $%zu, $%zu, $%zu)", i ? ", " : "", i, before + 1, before + 2,
                  before + 3);
    }
    fl_put(text,
           ") AS k LEFT JOIN issue_groups g ON g.project = k.column2 AND g.digest = k.column3 "
           "LEFT JOIN issues i ON i.id = g.issue");
}

static verdict judge(const fl_sighting *sighting, const fl_sql_value *columns) {
    fl_release release = {.name = sighting->release, .position = columns[POSITION].number};
    fl_release first = {.name = columns[FIRST].text, .position = columns[FIRST_POSITION].number};
    fl_release last = {.name = columns[LAST].text, .position = columns[LAST_POSITION].number};
    if (columns[STATUS].number == FL_ISSUE_RESOLVED && !last.name.len) {
        return EACH_MAY_BE_NEWS; /* its own time decides whether it is a regression */
    }
    bool is_new_release = release.name.len && !release.position;
    bool is_new_issue = sighting->group && !columns[ISSUE].number;
    bool extends_issue = columns[ISSUE].number && release.name.len &&
                         (!first.name.len || fl_release_follows(&first, &release) ||
                          fl_release_follows(&release, &last));
    return is_new_release || is_new_issue || extends_issue ? FIRST_IS_NEWS : NO_NEWS;
}

static bool take_row(void *context, const fl_sql_value *columns) {
    kind *subject = (kind *)context + columns[PLACE].number;
    subject->verdict = judge(&subject->first, columns);
    return true;
}

static void judge_some(fl_sql *sql, kind *kinds, size_t count) {
    fl_sql_value parameters[KINDS_IN_A_QUERY * PARAMETERS_OF_A_KIND];
    size_t filled = 0;
    for (size_t i = 0; i < count; i++) {
        parameters[filled++] = fl_sql_number(kinds[i].first.project);
        parameters[filled++] = fl_sql_number(kinds[i].first.group);
        parameters[filled++] = fl_sql_text(kinds[i].first.release);
    }
    fl_buffer text = {0};
    put_query(&text, count);
    fl_sql_statement query = {fl_buffer_cstring(&text), parameters, filled};
    if (text.failed) {
        fl_sql_abandon(sql, "out of memory");
    }
    fl_sql_each(sql, query, take_row, kinds);
    fl_buffer_free(&text);
}

static bool judge_all(fl_registry *registry, survey *self, fl_error *error) {
    fl_sql *sql = fl_sql_begin(registry, FL_SQL_READ, error);
    for (size_t i = 0; i < self->kinds.count; i += KINDS_IN_A_QUERY) {
        judge_some(sql, &self->kinds.items[i], fl_min(self->kinds.count - i, KINDS_IN_A_QUERY));
    }
    return fl_sql_end(sql, error);
}

static bool keep_if_news(survey *self, fl_sighting sighting, fl_sightings *news) {
    kind *its = kind_of(self, sighting);
    if (!its || its->verdict == NO_NEWS) {
        return its != NULL;
    }
    its->verdict = its->verdict == FIRST_IS_NEWS ? NO_NEWS : its->verdict;
    return fl_vec_push(news, sighting);
}

bool fl_registry_find_news(fl_registry *registry, const fl_event_batch *batch, fl_sightings *news,
                           fl_error *error) {
    size_t count = batch->session_count + batch->event_count;
    survey self = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = kind_of(&self, sighting_at(batch, i)) || fl_fail_memory(error);
    }
    ok = ok && (!count || judge_all(registry, &self, error));
    for (size_t i = 0; ok && i < count; i++) {
        ok = keep_if_news(&self, sighting_at(batch, i), news) || fl_fail_memory(error);
    }
    fl_vec_free(&self.kinds);
    fl_map_free(&self.places);
    return ok;
}
