/* What the event store keeps, for how long, and in how much room. */
#include "support.h"

#include "triage/events/sqlite/columns.h"
#include "triage/events/sqlite_events.h"

#include <signal.h>
#include <sqlite3.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum { BODY_SIZE = 10000, BATCH = 100, NOW = 1000000 };

static const fl_event_filter everything = {.project = 1};
static fl_event_store *store;
static fl_arena arena;

static int open_store(void **state) {
    int status = enter_scratch_folder(state);
    store = fl_sqlite_events_open("events", NULL);
    return store ? status : -1;
}

static int close_store(void **state) {
    store->close(store);
    fl_arena_free(&arena);
    return leave_scratch_folder(state);
}

static fl_uuid id_of(uint64_t number) {
    fl_uuid id = {0};
    memcpy(id.bytes, &number, sizeof number);
    return id;
}

/* Its number is also when it was received. */
static fl_event event_number(uint64_t number) {
    static const uint8_t body[BODY_SIZE];
    return (fl_event){.project = 1,
                      .id = id_of(number),
                      .received_ms = number,
                      .weight = 1,
                      .group = 7,
                      .original = {body, sizeof body}};
}

static void add_one(fl_event event) {
    assert_true(store->add(store, &(fl_event_batch){.events = &event, .event_count = 1}, NULL));
}

static bool add_batch(uint64_t first, fl_error *error) {
    fl_event events[BATCH];
    for (size_t i = 0; i < BATCH; i++) {
        events[i] = event_number(first + i);
    }
    return store->add(store, &(fl_event_batch){.events = events, .event_count = BATCH}, error);
}

static uint64_t counted(void) {
    fl_group_totals totals;
    assert_true(store->group_totals(store, &everything, &arena, &totals, NULL));
    return totals.count ? totals.items[0].count : 0;
}

static const fl_event *stored(uint64_t number) {
    fl_event_list found;
    assert_true(store->event(store, 1, id_of(number), &arena, &found, NULL));
    return found.count ? found.items : NULL;
}

static uint64_t file_size(const char *path) {
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return (uint64_t)status.st_size;
}

static uint64_t bytes_on_disk(void) {
    return file_size("events") + file_size("events-wal");
}

static void limit_file_size(rlim_t size) {
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = fl_min(size, limit.rlim_max);
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
}

TEST(an_event_comes_back_whole) {
    fl_event event = event_number(1);
    event.os = FL_STR("iOS 17.4");
    event.os_build = FL_STR("21E219");
    event.detail = fl_str_as_bytes(FL_STR("detail"));
    event.tags = &(fl_tag){FL_STR("plan"), FL_STR("'; DROP TABLE terms")};
    event.functions = &FL_STR("main");
    event.lacking = &(fl_lacking_image){id_of(9), FL_STR("UIKit"), FL_STR("arm64e"), true};
    event.tag_count = event.function_count = event.lacking_count = 1;
    add_one(event);

    const fl_event *found = stored(1);
    assert_str(fl_bytes_as_str(found->detail), "detail");
    assert_int_equal(found->original.len, BODY_SIZE);
    assert_str(found->tags[0].key, "plan");
    assert_str(found->tags[0].value, "'; DROP TABLE terms");
    assert_str(found->functions[0], "main");
    assert_str(found->lacking[0].arch, "arm64e");
    fl_missing_list missing;
    assert_true(store->missing(store, 1, &arena, &missing, NULL));
    assert_str(missing.items[0].os_build, "iOS 17.4 (21E219)");
}

static size_t attachment_count(uint64_t event) {
    fl_attachment_list list;
    assert_true(store->attachments(store, 1, id_of(event), 0, &arena, &list, NULL));
    return list.count;
}

TEST(age_evicts_events_and_attachments_but_not_counts) {
    const fl_attachment attachments[] = {{1, id_of(10), .received_ms = 90},
                                         {1, id_of(500), .received_ms = 10},
                                         {1, id_of(60), .received_ms = 60}};
    assert_true(add_batch(1, NULL));
    fl_event_batch batch = {.attachments = attachments, .attachment_count = FL_COUNT(attachments)};
    assert_true(store->add(store, &batch, NULL));
    assert_true(store->trim(store, (fl_retention){.max_age_ms = NOW - 50}, NOW, NULL));

    assert_null(stored(49));
    assert_non_null(stored(50));
    assert_int_equal(attachment_count(10) + attachment_count(500), 0);
    assert_int_equal(attachment_count(60), 1);
    assert_int_equal(counted(), BATCH);
    fl_event_list list;
    assert_true(store->list(store, &everything, (fl_event_page){.limit = 99}, &arena, &list, NULL));
    assert_int_equal(list.count, 51);
}

static uint64_t most_bytes;
static sqlite3_syscall_ptr real_truncate;

/* Files shrink only here, so this sees each of their peaks. */
static int watched_truncate(int file, off_t size) {
    most_bytes = fl_max(most_bytes, bytes_on_disk());
    return ((int (*)(int, off_t))real_truncate)(file, size);
}

static uint64_t most_bytes_while_trimming(fl_retention retention) {
    sqlite3_vfs *system = sqlite3_vfs_find(NULL);
    real_truncate = system->xGetSystemCall(system, "ftruncate");
    system->xSetSystemCall(system, "ftruncate", (sqlite3_syscall_ptr)watched_truncate);
    bool ok = store->trim(store, retention, NOW, NULL);
    system->xSetSystemCall(system, "ftruncate", real_truncate);
    assert_true(ok);
    return most_bytes;
}

TEST(the_cap_holds_and_room_comes_back_with_little_to_spare) {
    enum { EVENTS = 12 * BATCH, CAP = 4 << 20, SPARE = 2 << 20 };
    for (uint64_t first = 1; first < EVENTS; first += BATCH) {
        assert_true(add_batch(first, NULL));
    }
    assert_true(store->trim(store, (fl_retention){0}, NOW, NULL));
    uint64_t full = bytes_on_disk();
    assert_true(full > (uint64_t)EVENTS * BODY_SIZE);
    uint64_t largest = most_bytes_while_trimming((fl_retention){.max_bytes = CAP});
    assert_in_range(largest, full, full + SPARE);
    assert_in_range(bytes_on_disk(), CAP * 9 / 10, CAP);
    assert_null(stored(1));
    assert_non_null(stored(EVENTS));
    assert_int_equal(counted(), EVENTS);
}

TEST(a_batch_that_does_not_fit_is_not_counted_and_can_be_sent_again) {
    assert_true(add_batch(1, NULL));
    fl_error error;
    limit_file_size(file_size("events-wal") + BODY_SIZE);
    bool is_added = add_batch(BATCH + 1, &error);
    limit_file_size(RLIM_INFINITY);
    assert_false(is_added);
    assert_contains(fl_str_of(error.message), "events: ");
    assert_int_equal(counted(), BATCH);
    assert_true(add_batch(BATCH + 1, NULL));
    assert_int_equal(counted(), 2 * BATCH);
}

TEST(counts_that_outgrow_their_share_go_from_the_oldest) {
    enum { EVENTS = 2500, CAP = 4 << 20, TITLE_SIZE = 950 };
    fl_event *events = fl_arena_alloc(&arena, EVENTS, sizeof *events);
    for (size_t i = 0; i < EVENTS; i++) {
        events[i] = event_number(i + 1);
        events[i].original.len = 0;
        events[i].title = fl_arena_printf(&arena, "%0*zu", TITLE_SIZE, i);
    }
    assert_true(
        store->add(store, &(fl_event_batch){.events = events, .event_count = EVENTS}, NULL));
    assert_true(store->trim(store, (fl_retention){.max_bytes = CAP}, NOW, NULL));
    assert_true(bytes_on_disk() <= CAP);
    assert_in_range(counted(), 1, EVENTS / 2);
    assert_non_null(stored(EVENTS));
}

TEST(the_text_of_a_deleted_release_leaves_the_file) {
    fl_event event = event_number(1);
    event.original.len = 0;
    event.release = event.title = event.user = FL_STR("confidential");
    event.tags = &(fl_tag){event.title, event.title};
    event.functions = &event.title;
    event.tag_count = event.function_count = 1;
    add_one(event);
    add_one(event_number(2));
    uint64_t count = 0;
    assert_true(store->delete_release(store, 1, event.release, &count, NULL));
    assert_int_equal(counted(), 1);
    fl_buffer file = read_file("events");
    assert_int_equal(fl_str_find(fl_buffer_str(&file), "confidential"), FL_NOT_FOUND);
    fl_buffer_free(&file);
}

static size_t found_by(const char *search) {
    fl_event_filter filter = {.project = 1, .search = fl_str_of(search)};
    fl_event_list list;
    assert_true(store->list(store, &filter, (fl_event_page){.limit = 9}, &arena, &list, NULL));
    return list.count;
}

static void add_titled(uint64_t number, const char *title) {
    fl_event event = event_number(number);
    event.title = event.release = fl_str_of(title);
    add_one(event);
}

TEST(a_repeated_search_sees_what_was_added_and_deleted) {
    add_titled(1, "a^b one");
    assert_int_equal(found_by("A^B"), 1);
    add_titled(2, "a^b two");
    assert_int_equal(found_by("A^B"), 2);
    assert_true(store->delete_release(store, 1, FL_STR("a^b two"), &(uint64_t){0}, NULL));
    add_titled(3, "ab");
    assert_int_equal(found_by("A^B"), 1);
}

static void add_session(uint64_t id, const char *release, const char *user,
                        fl_session_outcome outcome, uint64_t weight) {
    fl_app_session session = {.project = 1,
                              .id = id_of(id),
                              .started_ms = NOW,
                              .weight = weight,
                              .release = fl_str_of(release),
                              .user = fl_str_of(user),
                              .outcome = outcome};
    fl_event_batch batch = {.sessions = &session, .session_count = 1};
    assert_true(store->add(store, &batch, NULL));
}

static void assert_health(fl_release_health health, const char *expected) {
    assert_str(fl_arena_printf(&arena, "%.*s: %d of %d sessions, %d of %d users",
                               FL_STR_ARG(health.release), (int)health.crashed_sessions,
                               (int)health.sessions, (int)health.crashed_users, (int)health.users),
               expected);
}

TEST(a_session_counts_once_whatever_the_order_of_its_updates) {
    add_session(1, "1.0", "ann", FL_SESSION_OK, 1);
    add_session(1, "1.0", "", FL_SESSION_CRASHED, 1);
    add_session(1, "1.0", "", FL_SESSION_CRASHED, 1);
    add_session(2, "1.0", "", FL_SESSION_CRASHED, 1);
    add_session(2, "1.0", "bob", FL_SESSION_OK, 1);
    add_session(3, "2.0", "ann", FL_SESSION_ERRORED, 1);
    add_session(4, "2.0", "", FL_SESSION_OK, 50);
    add_session(5, "1.0", "ann", FL_SESSION_OK, 1);
    fl_health health;
    assert_true(store->health(store, &everything, &arena, &health, NULL));
    assert_int_equal(health.count, 2);
    assert_health(health.items[0], "1.0: 2 of 3 sessions, 2 of 2 users");
    assert_health(health.items[1], "2.0: 0 of 51 sessions, 0 of 1 users");
    assert_health(health.total, ": 2 of 54 sessions, 2 of 2 users");

    assert_true(store->trim(store, (fl_retention){1, 1}, INT64_MAX, NULL));
    assert_true(store->delete_release(store, 1, FL_STR("1.0"), &(uint64_t){0}, NULL));
    assert_true(store->health(store, &everything, &arena, &health, NULL));
    assert_health(health.total, ": 0 of 51 sessions, 0 of 1 users");
}

static void run_on_file(const char *statement) {
    sqlite3 *database = NULL;
    assert_int_equal(sqlite3_open("events", &database), SQLITE_OK);
    assert_int_equal(sqlite3_exec(database, statement, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(database);
}

TEST(damaged_counts_are_an_error) {
    /* Cut short; two values for one row; a term that does not exist. */
    static const char *const damages[] = {"0101", "0201000000000000000000",
                                          "017f000000000000000000"};
    add_one(event_number(1));
    for (size_t i = 0; i < FL_COUNT(damages); i++) {
        run_on_file(fl_arena_printf(&arena, "UPDATE columns SET data = x'%s' WHERE id %% 32 = %d",
                                    damages[i], FL_COLUMN_GROUP)
                        .ptr);
        fl_error error;
        assert_false(
            store->group_totals(store, &everything, &arena, &(fl_group_totals){0}, &error));
        assert_contains(fl_str_of(error.message), "damaged");
    }
}

TEST(rows_whose_tags_end_before_they_start_are_an_error) {
    const fl_tag tag = {FL_STR("tier"), FL_STR("paid")};
    for (uint64_t number = 1; number <= 2; number++) {
        fl_event event = event_number(number);
        event.tags = &tag;
        event.tag_count = 1;
        add_one(event);
    }
    run_on_file(fl_arena_printf(&arena,
                                "UPDATE columns SET data = x'02010101000000000000000000'"
                                " WHERE id %% 32 = %d",
                                FL_COLUMN_TAGS_END)
                    .ptr);
    fl_error error;
    assert_false(store->event(store, 1, id_of(2), &arena, &(fl_event_list){0}, &error));
    assert_contains(fl_str_of(error.message), "damaged");
}

TEST(a_later_schema_is_refused) {
    run_on_file("PRAGMA user_version = 999");
    fl_error error;
    assert_null(fl_sqlite_events_open("events", &error));
    assert_contains(fl_str_of(error.message), "events: a later Faultline");
}

#define test_with_store(test) cmocka_unit_test_setup_teardown(test, open_store, close_store)

int main(void) {
    const struct CMUnitTest tests[] = {
        test_with_store(an_event_comes_back_whole),
        test_with_store(age_evicts_events_and_attachments_but_not_counts),
        test_with_store(the_cap_holds_and_room_comes_back_with_little_to_spare),
        test_with_store(a_batch_that_does_not_fit_is_not_counted_and_can_be_sent_again),
        test_with_store(counts_that_outgrow_their_share_go_from_the_oldest),
        test_with_store(the_text_of_a_deleted_release_leaves_the_file),
        test_with_store(a_repeated_search_sees_what_was_added_and_deleted),
        test_with_store(a_session_counts_once_whatever_the_order_of_its_updates),
        test_with_store(damaged_counts_are_an_error),
        test_with_store(rows_whose_tags_end_before_they_start_are_an_error),
        test_with_store(a_later_schema_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
