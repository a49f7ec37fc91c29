/* What the ClickHouse store keeps, however often and in whatever order it is written.
 *
 *     clickhouse_writing URL DATABASE USER PASSWORD */
#include "support.h"

#include "triage/events/clickhouse/lookup.h"
#include "triage/events/clickhouse/schema.h"
#include "triage/events/clickhouse/store.h"
#include "triage/user_digest.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>

enum { BODY_SIZE = 4000, BATCH = 100, GROUP = 7, OTHER_GROUP = 8 };

static const uint64_t day_ms = FL_CLICKHOUSE_DAY_MS;
static const uint64_t start_ms = 2800ULL * FL_CLICKHOUSE_WEEK_MS;
static const fl_event_filter everything = {.project = 1};
static fl_clickhouse_options options;
static fl_event_store *store;
static fl_arena arena;
static fl_error error;

static void assert_ok(bool ok) {
    if (!ok) {
        fail_msg("%s", error.message);
    }
}

#define STORE(function, ...) assert_ok(store->function(store, __VA_ARGS__, &error))

static void run(const char *statement) {
    fl_buffer sql = {0};
    fl_put(&sql, statement);
    assert_ok(fl_clickhouse_run(fl_clickhouse_of(store), &sql, &error));
}

static uint64_t ask(const char *question) {
    fl_buffer sql = {0};
    uint64_t answer = 0;
    fl_put(&sql, question);
    assert_ok(fl_clickhouse_select_numbers(fl_clickhouse_of(store), &sql, &answer, 1, &error));
    return answer;
}

static void run_on_tables(const char *before, const char *after) {
    static const char *const tables[] = {FL_CLICKHOUSE_COUNTS, "stacks",   "events",
                                         "attachments",        "sessions", "evictions"};
    for (size_t i = 0; i < FL_COUNT(tables); i++) {
        run(fl_arena_printf(&arena, "%s `%s`.%s %s", before, options.database, tables[i], after)
                .ptr);
    }
}

static int empty_store(__attribute__((unused)) void **state) {
    run_on_tables("TRUNCATE TABLE", "");
    fl_arena_free(&arena);
    return 0;
}

static fl_uuid id_of(uint64_t number) {
    fl_uuid id = {0};
    memcpy(id.bytes, &number, sizeof number);
    return id;
}

static fl_event event_at(uint64_t number, uint64_t received_ms) {
    return (fl_event){.project = 1,
                      .id = id_of(number),
                      .received_ms = received_ms,
                      .occurred_ms = received_ms,
                      .weight = 1,
                      .group = GROUP,
                      .release = FL_STR("1.0"),
                      .user = FL_STR("ada")};
}

static void add_one(fl_event event) {
    STORE(add, &(fl_event_batch){.events = &event, .event_count = 1});
}

/* As a worker does that looked before another wrote. */
static void add_blindly(fl_event event) {
    STORE(add, &(fl_event_batch){.events = &event, .event_count = 1, .are_events_unknown = true});
}

static void add_companions(fl_event event, fl_session_outcome outcome) {
    fl_attachment attachment = {
        .project = event.project, .event_id = event.id, .received_ms = event.received_ms};
    fl_app_session session = {.project = event.project,
                              .id = event.id,
                              .started_ms = event.occurred_ms,
                              .weight = 1,
                              .release = event.release,
                              .user = event.user,
                              .outcome = outcome};
    STORE(add, &(fl_event_batch){.attachments = &attachment,
                                 .attachment_count = 1,
                                 .sessions = &session,
                                 .session_count = 1});
}

/* One a second, with bodies that do not compress. */
static void add_batch(uint64_t first, uint64_t received_ms) {
    fl_event events[BATCH];
    for (size_t i = 0; i < BATCH; i++) {
        uint64_t *body = fl_arena_alloc(&arena, BODY_SIZE / sizeof *body, sizeof *body);
        for (size_t at = 0; at < BODY_SIZE / sizeof *body; at++) {
            body[at] = random_bits();
        }
        events[i] = event_at(first + i, received_ms + i * 1000);
        events[i].original = (fl_bytes){(uint8_t *)body, BODY_SIZE};
    }
    STORE(add, &(fl_event_batch){.events = events, .event_count = BATCH});
}

static uint64_t counted_in(fl_group group) {
    fl_group_totals totals;
    STORE(group_totals, &everything, &arena, &totals);
    uint64_t count = 0;
    for (size_t i = 0; i < totals.count; i++) {
        count += totals.items[i].group == group ? totals.items[i].count : 0;
    }
    return count;
}

static fl_event_list listed(void) {
    fl_event_list list;
    STORE(list, &everything, (fl_event_page){.limit = 1000}, &arena, &list);
    return list;
}

static size_t attachments_of(uint64_t number) {
    fl_attachment_list list;
    STORE(attachments, 1, id_of(number), 0, &arena, &list);
    return list.count;
}

static fl_release_health health(void) {
    fl_health all;
    STORE(health, &everything, &arena, &all);
    return all.total;
}

static void assert_one_event_in(fl_group group) {
    uint64_t weeks[4];
    fl_timeline line = {start_ms, FL_CLICKHOUSE_WEEK_MS, weeks, FL_COUNT(weeks)};
    STORE(timeline, &everything, &line);
    assert_int_equal(weeks[0] + weeks[1] + weeks[2] + weeks[3], 1);
    fl_facet_values facets;
    STORE(facets, &everything, 10, &arena, &facets);
    assert_int_equal(facets.items[0].count, 1);
    assert_int_equal(counted_in(GROUP), group == GROUP);
    assert_int_equal(counted_in(OTHER_GROUP), group == OTHER_GROUP);
    fl_event_list list = listed();
    assert_int_equal(list.count, 1);
    assert_int_equal(list.items[0].group, group);
}

TEST(copies_count_once_before_and_after_a_merge) {
    run_on_tables("SYSTEM STOP MERGES", "");
    fl_event event = event_at(1, start_ms);
    fl_event sent_again = event_at(1, start_ms + 15 * day_ms);
    sent_again.occurred_ms = event.occurred_ms;
    for (int i = 0; i < 2; i++) {
        add_blindly(event);
        add_blindly(sent_again);
        add_companions(event, i ? FL_SESSION_OK : FL_SESSION_CRASHED);
        add_companions(sent_again, FL_SESSION_OK);
    }
    assert_int_equal(ask("SELECT count() FROM " FL_CLICKHOUSE_COUNTS), 4);
    for (int i = 0; i < 2; i++) {
        assert_one_event_in(GROUP);
        assert_int_equal(attachments_of(1), 1);
        assert_int_equal(health().sessions, 1);
        assert_int_equal(health().crashed_sessions, 1);
        run_on_tables("SYSTEM START MERGES", "");
        run_on_tables("OPTIMIZE TABLE", "FINAL");
    }
    assert_int_equal(ask("SELECT count() FROM " FL_CLICKHOUSE_COUNTS), 1);
}

TEST(a_message_that_is_read_again_into_another_group_counts_there_alone) {
    run_on_tables("SYSTEM STOP MERGES", "");
    fl_event event = event_at(1, start_ms);
    for (int i = 0; i < 4; i++) {
        event.group = i % 2 ? OTHER_GROUP : GROUP;
        add_blindly(event);
        assert_one_event_in(event.group);
    }
    run_on_tables("SYSTEM START MERGES", "");
    run_on_tables("OPTIMIZE TABLE", "FINAL");
    assert_one_event_in(OTHER_GROUP);
}

static void *race(void *failures) {
    static atomic_uint writers;
    fl_group group = writers++ % 2 ? OTHER_GROUP : GROUP;
    fl_event events[BATCH];
    for (size_t i = 0; i < BATCH; i++) {
        events[i] = event_at(i, start_ms + i);
        events[i].group = group;
    }
    fl_event_batch batch = {.events = events, .event_count = BATCH, .are_events_unknown = true};
    *(atomic_int *)failures += !store->add(store, &batch, NULL);
    return NULL;
}

TEST(racing_writers_that_disagree_count_once) {
    atomic_int failures = 0;
    run_on_threads(race, &failures);
    assert_int_equal(failures, 0);
    assert_int_equal(counted_in(GROUP) + counted_in(OTHER_GROUP), BATCH);
    assert_int_equal(listed().count, BATCH);
}

TEST(a_write_that_stopped_between_the_tables_is_made_whole) {
    fl_event event = event_at(1, start_ms);
    add_one(event);
    run("TRUNCATE TABLE events");
    event.group = OTHER_GROUP;
    add_one(event);
    assert_one_event_in(OTHER_GROUP);
}

TEST(known_and_repeated_events_are_left_alone) {
    add_one(event_at(1, start_ms));
    fl_event events[] = {event_at(1, start_ms), event_at(2, start_ms), event_at(2, start_ms + 1),
                         event_at(1, start_ms)};
    events[0].group = OTHER_GROUP;
    events[3].project = 2;
    add_one(events[0]);
    assert_one_event_in(GROUP);
    size_t count = FL_COUNT(events);
    STORE(keep_unknown, events, &count);
    assert_int_equal(count, 2);
    assert_int_equal(events[0].received_ms, start_ms);
    assert_int_equal(events[1].project, 2);
}

TEST(a_large_store_looks_for_ids_only_among_recent_events) {
    add_one(event_at(1, start_ms));
    run(fl_arena_printf(&arena,
                        "INSERT INTO events (project, id, received_ms) SELECT 2,"
                        " toFixedString(toString(number), 16), %" PRIu64 " FROM numbers(%d)",
                        start_ms, FL_IDS_IN_REACH + FL_IDS_IN_REACH / 10)
            .ptr);
    store->close(store);
    store = fl_clickhouse_events_open(&options, &error);
    const uint64_t delays_ms[] = {0, day_ms / 2, day_ms};
    for (size_t i = 0; i < FL_COUNT(delays_ms); i++) {
        fl_event copy = event_at(1, start_ms + delays_ms[i]);
        size_t unknown = 1;
        STORE(keep_unknown, &copy, &unknown);
        assert_int_equal(unknown, delays_ms[i] == day_ms);
    }
    add_one(event_at(1, start_ms + day_ms));
    assert_one_event_in(GROUP);
}

TEST(a_revision_outlasts_a_late_copy) {
    fl_event events[] = {event_at(1, start_ms), event_at(2, start_ms)};
    add_one(events[0]);
    events[0].group = OTHER_GROUP;
    STORE(revise, events, FL_COUNT(events));
    add_blindly(event_at(1, start_ms));
    assert_one_event_in(OTHER_GROUP);
    events[0].group = GROUP;
    STORE(revise, events, 1);
    assert_one_event_in(GROUP);
}

TEST(years_of_evicted_events_come_as_counts) {
    enum { COUNT = 120 };
    fl_digest ada;
    assert_ok(fl_user_digest(FL_STR("ada"), &ada, &error));
    fl_event events[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        events[i] = event_at(i, start_ms - i * FL_CLICKHOUSE_WEEK_MS);
        events[i].is_evicted = i > 0;
        events[i].user = i ? FL_NO_STR : events[i].user;
        events[i].user_digest = i ? fl_str_of(ada.text) : FL_NO_STR;
    }
    STORE(add, &(fl_event_batch){.events = events, .event_count = COUNT});
    STORE(add, &(fl_event_batch){.events = events, .event_count = 2});
    assert_int_equal(counted_in(GROUP), COUNT);
    assert_int_equal(listed().count, 1);
    assert_int_equal(ask("SELECT uniqExact(user_digest) FROM " FL_CLICKHOUSE_COUNTS), 1);
}

TEST(age_evicts_to_the_millisecond_and_leaves_the_counts) {
    const uint64_t times[] = {start_ms, start_ms + day_ms + 9, start_ms + day_ms + 10};
    for (size_t i = 0; i < FL_COUNT(times); i++) {
        add_one(event_at(i, times[i]));
        add_companions(event_at(i, times[i]), FL_SESSION_OK);
    }
    STORE(trim, (fl_retention){.max_age_ms = 5}, times[2] + 5);
    assert_int_equal(listed().count, 1);
    assert_int_equal(attachments_of(1), 0);
    assert_int_equal(attachments_of(2), 1);
    assert_int_equal(ask("SELECT min(received_ms) FROM events"), times[1]);
    assert_int_equal(ask("SELECT min(received_ms) FROM attachments"), times[1]);
    assert_int_equal(counted_in(GROUP), 3);
    assert_int_equal(health().sessions, 3);
}

TEST(a_clock_that_was_ahead_hides_no_later_event) {
    add_one(event_at(1, start_ms));
    STORE(trim, (fl_retention){.max_age_ms = day_ms}, start_ms + 1000 * day_ms);
    add_one(event_at(2, start_ms + 1));
    assert_int_equal(listed().count, 1);
}

TEST(the_cap_evicts_the_oldest_and_frees_their_room) {
    enum { CAP = 150 * BODY_SIZE };
    for (uint64_t day = 0; day < 3; day++) {
        add_batch(day * BATCH, start_ms + day * day_ms);
    }
    STORE(trim, (fl_retention){.max_bytes = CAP}, start_ms);
    assert_in_range(ask("SELECT sum(bytes_on_disk) FROM system.parts WHERE active"
                        " AND database = currentDatabase()"),
                    CAP * 3 / 4, CAP);
    fl_event_list list = listed();
    assert_in_range(list.count, 110, 150);
    assert_true(fl_uuid_eq(list.items[list.count - 1].id, id_of(3ULL * BATCH - list.count)));
    assert_int_equal(counted_in(GROUP), 3 * BATCH);
    STORE(trim, (fl_retention){.max_bytes = 1}, start_ms);
    assert_int_equal(listed().count, 0);
    assert_int_equal(counted_in(GROUP), 3 * BATCH);
}

TEST(counts_past_their_share_of_the_cap_go_by_weeks) {
    enum { TITLE_WORDS = 3 << 17 };
    uint64_t *title = fl_arena_alloc(&arena, TITLE_WORDS, sizeof *title);
    for (size_t i = 0; i < TITLE_WORDS; i++) {
        title[i] = random_bits();
    }
    for (uint64_t week = 0; week < 2; week++) {
        fl_event event = event_at(week, start_ms + week * FL_CLICKHOUSE_WEEK_MS);
        event.title = (fl_str){(char *)title, TITLE_WORDS * sizeof *title};
        event.group = week ? OTHER_GROUP : GROUP;
        add_one(event);
    }
    STORE(trim, (fl_retention){.max_bytes = 8 << 20}, start_ms);
    assert_one_event_in(OTHER_GROUP);
}

TEST(deletion_takes_a_release_or_a_project_and_nothing_else) {
    const fl_str odd = FL_STR("1.0' OR 1 -- \\\0\xff\n{x}");
    fl_event events[] = {event_at(0, start_ms), event_at(1, start_ms), event_at(2, start_ms),
                         event_at(0, start_ms)};
    events[0].release = events[1].release = events[3].release = odd;
    events[1].group = 0;
    events[3].project = 2;
    for (size_t i = 0; i < FL_COUNT(events); i++) {
        add_one(events[i]);
        add_companions(events[i], FL_SESSION_OK);
    }
    add_blindly(events[0]);
    uint64_t deleted = 0;
    STORE(delete_release, 1, odd, &deleted);
    assert_int_equal(deleted, 2);
    assert_one_event_in(GROUP);
    assert_int_equal(health().sessions, 1);
    assert_int_equal(attachments_of(0) + attachments_of(1), 0);
    assert_int_equal(attachments_of(2), 1);
    STORE(delete_project, 1);
    const char *projects = "SELECT sum(project) FROM merge(currentDatabase(),"
                           " '^(events|" FL_CLICKHOUSE_COUNTS "|sessions|attachments)$')";
    assert_int_equal(ask(projects), 4 * 2);
    add_one(events[2]);
    assert_one_event_in(GROUP);
}

static void *make_schema(void *failures) {
    fl_event_store *own = fl_clickhouse_events_open(&options, NULL);
    fl_error cause;
    if (!fl_clickhouse_events_check(own, &cause)) {
        puts(cause.message);
        ++*(atomic_int *)failures;
    }
    own->close(own);
    return NULL;
}

TEST(nodes_that_start_together_make_one_schema) {
    atomic_int failures = 0;
    run_on_threads(make_schema, &failures);
    assert_int_equal(failures, 0);
    assert_int_equal(ask("SELECT max(version) FROM versions"), FL_CLICKHOUSE_SCHEMA_VERSION);
}

TEST(the_counts_of_the_first_schema_are_carried_over) {
    fl_event event = event_at(1, start_ms);
    add_one(event);
    event.group = OTHER_GROUP;
    STORE(revise, &event, 1);
    run("CREATE TABLE counts ENGINE = ReplacingMergeTree(version) ORDER BY (project, id)"
        " AS SELECT *, ['pay'] AS functions FROM " FL_CLICKHOUSE_COUNTS " WHERE weight != 0");
    run("ALTER TABLE events ADD COLUMN functions Array(String) AFTER tag_values");
    run("DROP TABLE " FL_CLICKHOUSE_COUNTS);
    run("TRUNCATE TABLE versions");
    run("INSERT INTO versions VALUES (0, 1)");
    store->close(store);
    store = fl_clickhouse_events_open(&options, &error);
    assert_one_event_in(OTHER_GROUP);
    fl_group_totals found;
    STORE(group_totals, &(fl_event_filter){.project = 1, .search = FL_STR("pay")}, &arena, &found);
    assert_int_equal(found.count, 1);
    add_one(event_at(2, start_ms));
    assert_int_equal(listed().count, 2);
    assert_int_equal(ask("SELECT count() FROM system.tables"
                         " WHERE database = currentDatabase() AND name = 'counts'"),
                     0);
}

TEST(a_later_schema_is_refused) {
    run("INSERT INTO versions VALUES (0, 99)");
    fl_event_store *older = fl_clickhouse_events_open(&options, &error);
    assert_false(fl_clickhouse_events_check(older, &error));
    assert_contains(fl_str_of(error.message), "schema 99, from a later Faultline");
    older->close(older);
}

int main(int count, char **words) {
    assert_int_equal(count, 5);
    options = (fl_clickhouse_options){words[1], words[2], words[3], words[4], .cluster = NULL};
    store = fl_clickhouse_events_open(&options, NULL);
#define EMPTYING(test) cmocka_unit_test_teardown(test, empty_store)
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nodes_that_start_together_make_one_schema),
        EMPTYING(copies_count_once_before_and_after_a_merge),
        EMPTYING(a_message_that_is_read_again_into_another_group_counts_there_alone),
        EMPTYING(racing_writers_that_disagree_count_once),
        EMPTYING(a_write_that_stopped_between_the_tables_is_made_whole),
        EMPTYING(known_and_repeated_events_are_left_alone),
        EMPTYING(a_revision_outlasts_a_late_copy),
        EMPTYING(years_of_evicted_events_come_as_counts),
        EMPTYING(age_evicts_to_the_millisecond_and_leaves_the_counts),
        EMPTYING(a_clock_that_was_ahead_hides_no_later_event),
        EMPTYING(the_cap_evicts_the_oldest_and_frees_their_room),
        EMPTYING(counts_past_their_share_of_the_cap_go_by_weeks),
        EMPTYING(deletion_takes_a_release_or_a_project_and_nothing_else),
        EMPTYING(a_large_store_looks_for_ids_only_among_recent_events),
        EMPTYING(the_counts_of_the_first_schema_are_carried_over),
        cmocka_unit_test(a_later_schema_is_refused),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    store->close(store);
    return failures;
}
