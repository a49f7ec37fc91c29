/* Events that are still kept. FINAL would read the large columns of their neighbours too, so rows
 * are fetched by key, and the greatest version of each is taken. */
#include "triage/events/clickhouse/answer.h"
#include "triage/events/clickhouse/filter.h"
#include "triage/events/clickhouse/reading.h"
#include "triage/events/clickhouse/schema.h"
#include "triage/events/clickhouse/store.h"

#include <inttypes.h>

enum { MAX_CANDIDATES = 8192, CANDIDATE_GROWTH = 8 };

#define KEY_COLUMNS "project, id, received_ms"
#define LISTED_COLUMNS                                                                             \
    KEY_COLUMNS ", occurred_ms, weight, group_id, failure, title, culprit, kind, release,"         \
                " environment, os, os_build, device, user_id"
#define NEWEST_FIRST " ORDER BY received_ms DESC, id DESC"

static void read_key(fl_answer_rows *answer, void *item) {
    fl_event *event = item;
    event->project = fl_read_u64(&answer->rows);
    event->id = fl_clickhouse_read_id(&answer->rows);
    event->received_ms = fl_read_u64(&answer->rows);
}

static void read_listed(fl_answer_rows *answer, void *item) {
    fl_event *event = item;
    read_key(answer, event);
    event->occurred_ms = fl_read_u64(&answer->rows);
    event->weight = fl_read_u64(&answer->rows);
    event->group = fl_read_u64(&answer->rows);
    event->failure = fl_read_row_text(answer);
    event->title = fl_read_row_text(answer);
    event->culprit = fl_read_row_text(answer);
    event->kind = fl_read_row_text(answer);
    event->release = fl_read_row_text(answer);
    event->environment = fl_read_row_text(answer);
    event->os = fl_read_row_text(answer);
    event->os_build = fl_read_row_text(answer);
    event->device = fl_read_row_text(answer);
    event->user = fl_read_row_text(answer);
}

static void read_with_original(fl_answer_rows *answer, void *item) {
    read_listed(answer, item);
    ((fl_event *)item)->original = fl_str_as_bytes(fl_read_row_text(answer));
}

static void read_whole(fl_answer_rows *answer, void *item) {
    fl_event *event = item;
    read_with_original(answer, event);
    event->detail = fl_str_as_bytes(fl_read_row_text(answer));
    fl_tag *tags = fl_read_row_array(answer, sizeof *tags, &event->tag_count);
    for (size_t i = 0; i < event->tag_count; i++) {
        tags[i].key = fl_read_row_text(answer);
        tags[i].value = fl_read_row_text(answer);
    }
    fl_lacking_image *lacking = fl_read_row_array(answer, sizeof *lacking, &event->lacking_count);
    for (size_t i = 0; i < event->lacking_count; i++) {
        lacking[i] = fl_read_row_image(answer);
    }
    event->tags = tags;
    event->lacking = lacking;
}

bool fl_clickhouse_event(fl_event_store *self, uint64_t project, fl_uuid id, fl_arena *arena,
                         fl_event_list *found, fl_error *error) {
    fl_buffer sql = {0};
    fl_printf(&sql,
              "SELECT " LISTED_COLUMNS ", original, detail,"
              " arrayMap((k, v) -> (k, v), tag_keys, tag_values),"
              " arrayMap((i, n, a, s) -> (i, n, a, s), lacking_ids, lacking_names, lacking_archs,"
              " lacking_is_system) FROM events PREWHERE project = %" PRIu64 " AND id = ",
              project);
    fl_clickhouse_put_id(&sql, id);
    fl_put(&sql, " WHERE " FL_CLICKHOUSE_IS_KEPT " ORDER BY version DESC LIMIT 1");
    fl_row_list list;
    bool ok = fl_clickhouse_select_list(fl_clickhouse_of(self), &sql, read_whole, sizeof(fl_event),
                                        arena, &list, error);
    *found = (fl_event_list){list.items, list.count};
    return ok;
}

typedef struct {
    fl_clickhouse *client;
    fl_buffer candidates; /* " FROM ... WHERE ..." */
    fl_buffer condition;  /* that a candidate's latest row in `events` must meet */
    bool wants_originals;
    fl_event_page page; /* what is left of it */
    fl_arena *arena;
    fl_buffer found; /* of fl_event */
} page_search;

static void put_position(fl_buffer *sql, const char *comparison, fl_event_position position) {
    /* The first part alone is what passes over partitions. */
    fl_printf(sql, " AND received_ms %c= %" PRIu64 " AND (received_ms != %" PRIu64 " OR id %s ",
              *comparison, position.received_ms, position.received_ms, comparison);
    fl_clickhouse_put_id(sql, position.id);
    fl_put_char(sql, ')');
}

static void put_wanted(fl_buffer *sql, const fl_buffer *condition, const page_search *search) {
    sql->failed |= condition->failed;
    fl_put_str(sql, fl_buffer_str(condition));
    fl_put(sql, " AND " FL_CLICKHOUSE_IS_KEPT);
    if (search->page.after.received_ms) {
        put_position(sql, "<", search->page.after);
    }
}

static fl_event_position position_of(const fl_event *event) {
    return (fl_event_position){event->received_ms, event->id};
}

/* The next events that may belong on the page. */
static bool find_candidates(const page_search *search, size_t limit, fl_arena *arena,
                            fl_row_list *keys, fl_error *error) {
    fl_buffer sql = {0};
    fl_put(&sql, "SELECT " KEY_COLUMNS);
    put_wanted(&sql, &search->candidates, search);
    fl_printf(&sql, NEWEST_FIRST " LIMIT %zu", limit);
    fl_clickhouse_put_separate_partitions(&sql, search->client);
    return fl_clickhouse_select_list(search->client, &sql, read_key, sizeof(fl_event), arena, keys,
                                     error);
}

static void put_keys(fl_buffer *sql, const fl_event *keys, size_t count) {
    for (size_t i = 0; i < count; i++) {
        fl_printf(sql, "%s(%" PRIu64 ",", i ? "," : "", keys[i].project);
        fl_clickhouse_put_id(sql, keys[i].id);
        fl_put_char(sql, ')');
    }
}

/* Takes those whose latest version does, and moves the page past them all. */
static bool take_current(page_search *search, const fl_event *keys, size_t count, fl_error *error) {
    const char *columns = search->wants_originals ? LISTED_COLUMNS ", original" : LISTED_COLUMNS;
    fl_event_position last = position_of(&keys[count - 1]);
    fl_buffer sql = {0};
    fl_printf(&sql, "SELECT %s FROM (SELECT %s, ", columns, columns);
    put_wanted(&sql, &search->condition, search);
    put_position(&sql, ">=", last);
    fl_put(&sql, " AS is_wanted FROM events PREWHERE (project, id) IN (");
    put_keys(&sql, keys, count);
    fl_printf(&sql,
              ") ORDER BY version DESC LIMIT 1 BY project, id) WHERE is_wanted" NEWEST_FIRST
              " LIMIT %zu",
              search->page.limit);
    fl_row_list list;
    bool ok = fl_clickhouse_select_list(search->client, &sql,
                                        search->wants_originals ? read_with_original : read_listed,
                                        sizeof(fl_event), search->arena, &list, error);
    fl_put_raw(&search->found, list.items, list.count * sizeof(fl_event));
    search->page.after = last;
    search->page.limit -= fl_min(list.count, search->page.limit);
    return ok;
}

/* One round is enough, unless some candidates are copies or have been revised. */
static bool fill_page(page_search *search, fl_event_list *events, fl_error *error) {
    bool ok = true;
    for (size_t limit = search->page.limit; ok && search->page.limit; limit *= CANDIDATE_GROWTH) {
        limit = fl_min(limit, MAX_CANDIDATES);
        fl_arena scratch = {0};
        fl_row_list keys;
        ok = find_candidates(search, limit, &scratch, &keys, error) &&
             (!keys.count || take_current(search, keys.items, keys.count, error));
        search->page.limit = keys.count < limit ? 0 : search->page.limit;
        fl_arena_free(&scratch);
    }
    fl_str found = fl_buffer_str(&search->found);
    events->items = fl_arena_copy(search->arena, found.ptr, found.len, 1);
    ok = ok && ((events->items && !search->found.failed) || fl_fail_memory(error));
    events->count = ok ? found.len / sizeof(fl_event) : 0;
    fl_buffer_free(&search->found);
    fl_buffer_free(&search->candidates);
    fl_buffer_free(&search->condition);
    return ok;
}

bool fl_clickhouse_list(fl_event_store *self, const fl_event_filter *filter, fl_event_page page,
                        fl_arena *arena, fl_event_list *events, fl_error *error) {
    page_search search = {.client = fl_clickhouse_of(self), .page = page, .arena = arena};
    if (page.wants_failures) {
        fl_printf(&search.candidates,
                  " FROM " FL_CLICKHOUSE_COUNTS " FINAL WHERE project = %" PRIu64
                  " AND group_id = 0 AND weight != 0",
                  filter->project);
    } else {
        fl_clickhouse_put_counted(&search.candidates, filter);
    }
    /* An installation that moved here brought counts of events that it had evicted. */
    fl_put(&search.candidates, " AND received_ms >= (SELECT min(received_ms) FROM events)");
    fl_printf(&search.condition, "group_id %s 0", page.wants_failures ? "=" : "!=");
    return fill_page(&search, events, error);
}

bool fl_clickhouse_lacking(fl_event_store *self, fl_uuid image, fl_event_page page, fl_arena *arena,
                           fl_event_list *events, fl_error *error) {
    page_search search = {
        .client = fl_clickhouse_of(self), .wants_originals = true, .page = page, .arena = arena};
    fl_put(&search.condition, "arrayExists(image -> image = ");
    fl_clickhouse_put_id(&search.condition, image);
    fl_put(&search.condition, ", lacking_ids)");
    fl_printf(&search.candidates, " FROM events WHERE %s", fl_buffer_cstring(&search.condition));
    return fill_page(&search, events, error);
}

static void read_attachment(fl_answer_rows *answer, void *item) {
    fl_attachment *attachment = item;
    attachment->project = fl_read_u64(&answer->rows);
    attachment->event_id = fl_clickhouse_read_id(&answer->rows);
    attachment->position = fl_read_u32(&answer->rows);
    attachment->received_ms = fl_read_u64(&answer->rows);
    attachment->name = fl_read_row_text(answer);
    attachment->content_type = fl_read_row_text(answer);
    attachment->size = fl_read_u64(&answer->rows);
    attachment->contents = fl_str_as_bytes(fl_read_row_text(answer));
}

bool fl_clickhouse_attachments(fl_event_store *self, uint64_t project, fl_uuid event_id,
                               uint32_t position, fl_arena *arena, fl_attachment_list *attachments,
                               fl_error *error) {
    fl_buffer sql = {0};
    fl_printf(&sql,
              "SELECT project, event_id, position, received_ms, name, content_type, size,"
              " if(position = %" PRIu32 ", contents, '') FROM attachments"
              " PREWHERE project = %" PRIu64 " AND event_id = ",
              position, project);
    fl_clickhouse_put_id(&sql, event_id);
    fl_put(&sql,
           " WHERE " FL_CLICKHOUSE_IS_KEPT " ORDER BY position, version DESC LIMIT 1 BY position");
    fl_row_list list;
    bool ok = fl_clickhouse_select_list(fl_clickhouse_of(self), &sql, read_attachment,
                                        sizeof(fl_attachment), arena, &list, error);
    *attachments = (fl_attachment_list){list.items, list.count};
    return ok;
}
