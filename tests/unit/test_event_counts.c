/* The event store's answers against plain loops over the same random events. */
#include "support.h"

#include "triage/events/sqlite_events.h"

#include <stdlib.h>

enum { EVENTS = 5000, BATCH = 700, GROUPS = 12, USERS = 40, QUESTIONS = 40, HOUR = 3600000 };
enum { HOURS = 48, PAGE = 37 };

static const char *const words[] = {"", "alpha", "Beta", "gam%ma", "del_ta", "épsilon"};
static const uint64_t start_ms = (uint64_t)480000 * HOUR;

typedef struct {
    fl_tag tags[2];
    fl_str functions[2];
    fl_lacking_image lacking;
    size_t user;
    bool is_deleted;
} event_parts;

static fl_event events[EVENTS];
static event_parts parts[EVENTS];
static fl_arena arena;
static fl_event_store *store;

static fl_str any_word(void) {
    return fl_str_of(words[random_below(FL_COUNT(words))]);
}

static fl_str rare_word(void) {
    return random_below(4) ? FL_NO_STR : any_word();
}

static fl_group group_number(uint64_t index) {
    return (fl_group)INT64_MAX - index;
}

static void describe_at_random(size_t i) {
    parts[i] = (event_parts){
        .tags = {{FL_STR("plan"), any_word()}, {FL_STR("zone"), any_word()}},
        .functions = {fl_arena_printf(&arena, "-[Cart f%d]", (int)random_below(30)), any_word()},
        .lacking = {{{(uint8_t)(1 + random_below(3))}}, FL_STR("Shop"), FL_STR("arm64"), false},
        .user = random_below(USERS)};
    fl_event *event = &events[i];
    event->occurred_ms = start_ms + random_below((uint64_t)HOURS * HOUR);
    event->weight = 1 + random_below(2) * random_below(1000);
    event->group = random_below(20) ? group_number(random_below(GROUPS)) : 0;
    event->title = any_word();
    event->kind = any_word();
    event->release = any_word();
    event->environment = any_word();
    event->os = any_word();
    event->device = any_word();
    event->user = parts[i].user ? fl_arena_printf(&arena, "u%zu", parts[i].user) : FL_NO_STR;
    event->tags = parts[i].tags;
    event->tag_count = random_below(3);
    event->functions = parts[i].functions;
    event->function_count = random_below(3);
    event->lacking = &parts[i].lacking;
    event->lacking_count = random_below(2);
}

static fl_event_filter any_filter(void) {
    static const char *const searches[] = {"BETA", "cart F1", "u7", "u", "%", "_", "absent"};
    static fl_group groups[3];
    static fl_tag tags[2];
    uint64_t first = random_below(GROUPS);
    for (size_t i = 0; i < FL_COUNT(groups); i++) {
        groups[i] = group_number(first + i);
    }
    tags[0] = (fl_tag){FL_STR("plan"), any_word()};
    tags[1] = (fl_tag){FL_STR("zone"), any_word()};
    return (fl_event_filter){
        .project = 1 + random_below(2),
        .since_ms = random_below(2) * (start_ms + random_below(HOURS / 2) * HOUR),
        .until_ms = random_below(2) * (start_ms + (HOURS / 2 + random_below(HOURS)) * HOUR),
        .groups = groups,
        .group_count = random_below(2) * FL_COUNT(groups),
        .release = rare_word(),
        .environment = rare_word(),
        .os = rare_word(),
        .device = rare_word(),
        .kind = rare_word(),
        .tags = tags,
        .tag_count = random_below(4) ? 0 : 1 + random_below(2),
        .search = fl_str_of(random_below(3) ? "" : searches[random_below(FL_COUNT(searches))])};
}

static bool is_found(const fl_event *event, fl_str search) {
    bool found = !search.len || fl_str_eq(event->user, search) ||
                 fl_str_ifind(event->title, search.ptr) != FL_NOT_FOUND;
    for (size_t i = 0; !found && i < event->function_count; i++) {
        found = fl_str_ifind(event->functions[i], search.ptr) != FL_NOT_FOUND;
    }
    return found;
}

static bool allows(fl_str wanted, fl_str value) {
    return !wanted.len || fl_str_eq(wanted, value);
}

static bool matches(const fl_event_filter *filter, size_t index) {
    const fl_event *event = &events[index];
    bool ok = !filter->group_count;
    for (size_t i = 0; i < filter->group_count; i++) {
        ok |= filter->groups[i] == event->group;
    }
    for (size_t i = 0; i < filter->tag_count; i++) {
        ok &= i < event->tag_count && fl_str_eq(filter->tags[i].value, event->tags[i].value);
    }
    return ok && event->group && !parts[index].is_deleted && event->project == filter->project &&
           event->occurred_ms >= filter->since_ms &&
           (!filter->until_ms || event->occurred_ms < filter->until_ms) &&
           allows(filter->release, event->release) && allows(filter->os, event->os) &&
           allows(filter->environment, event->environment) && allows(filter->kind, event->kind) &&
           allows(filter->device, event->device) && is_found(event, filter->search);
}

/* The indexes of the events that match the question being checked. */
static size_t matching[EVENTS], match_count;

static void check_totals(const fl_event_filter *filter) {
    fl_group_total expected[GROUPS] = {0};
    size_t group_count = 0;
    for (size_t i = 0; i < match_count; i++) {
        const fl_event *event = &events[matching[i]];
        fl_group_total *total = &expected[INT64_MAX - event->group];
        group_count += !total->count;
        *total = (fl_group_total){event->group, total->count + event->weight,
                                  fl_min(total->first_ms - 1, event->occurred_ms - 1) + 1,
                                  fl_max(total->last_ms, event->occurred_ms)};
    }
    fl_group_totals totals;
    assert_true(store->group_totals(store, filter, &arena, &totals, NULL));
    assert_int_equal(totals.count, group_count);
    for (const fl_group_total *total = totals.items; total < totals.items + group_count; total++) {
        assert_memory_equal(total, &expected[INT64_MAX - total->group], sizeof *total);
    }
}

/* Line 0 is for all groups, and the others for each of the filter's. */
static void check_timelines_and_users(const fl_event_filter *filter) {
    enum { LINES = 4, STEPS = 30 };
    uint64_t counts[LINES][STEPS] = {0};
    uint64_t expected_counts[LINES][STEPS] = {0};
    uint64_t users[LINES] = {0};
    uint64_t expected_users[LINES] = {0};
    bool is_seen[LINES][USERS] = {0};
    fl_timeline lines[LINES];
    for (size_t line = 0; line <= filter->group_count; line++) {
        lines[line] = (fl_timeline){start_ms + HOUR, HOUR, counts[line], STEPS};
        for (size_t i = 0; i < match_count; i++) {
            const fl_event *event = &events[matching[i]];
            size_t user = parts[matching[i]].user;
            uint64_t step = (event->occurred_ms - start_ms) / HOUR - 1;
            if (!line || event->group == filter->groups[line - 1]) {
                expected_counts[line][step % STEPS] += step < STEPS ? event->weight : 0;
                expected_users[line] += user && !is_seen[line][user];
                is_seen[line][user] = true;
            }
        }
    }
    assert_true(store->timeline(store, filter, lines, NULL));
    assert_true(store->group_timelines(store, filter, lines + 1, NULL));
    assert_true(store->users(store, filter, users + 1, users, NULL));
    assert_memory_equal(counts, expected_counts, sizeof counts);
    assert_memory_equal(users, expected_users, sizeof users);
    if (filter->group_count) {
        fl_event_filter merged = *filter;
        merged.group_sets = (const size_t[]){1, 1, 1};
        assert_true(store->users(store, &merged, users, NULL, NULL));
        assert_int_equal(users[1], expected_users[0]);
    }
}

static uint64_t weight_with(const fl_facet_value *value) {
    uint64_t weight = 0;
    for (size_t i = 0; i < match_count; i++) {
        const fl_event *event = &events[matching[i]];
        size_t tag = fl_str_is(value->key, "zone");
        const fl_str texts[] = {event->release, event->environment, event->os,
                                event->device,  event->kind,        event->tags[tag].value};
        bool is_there = value->facet != FL_FACET_TAG || tag < event->tag_count;
        weight += is_there && fl_str_eq(texts[value->facet], value->value) ? event->weight : 0;
    }
    return weight;
}

static void check_facets(const fl_event_filter *filter) {
    fl_facet_values all;
    fl_facet_values top;
    assert_true(store->facets(store, filter, SIZE_MAX, &arena, &all, NULL));
    assert_true(store->facets(store, filter, 1, &arena, &top, NULL));
    size_t keys = 0;
    for (size_t i = 0; i < all.count; i++) {
        const fl_facet_value *value = &all.items[i];
        assert_int_equal(value->count, weight_with(value));
        if (i && value[-1].facet == value->facet && fl_str_eq(value[-1].key, value->key)) {
            assert_true(value[-1].count >= value->count);
        } else {
            assert_int_equal(top.items[keys++].count, value->count);
        }
    }
    assert_int_equal(top.count, keys);
    assert_true(match_count < 100 || keys >= FL_FACET_COUNT);
}

static size_t index_of(const fl_event *event) {
    return (size_t)event->id.bytes[1] << 8 | event->id.bytes[2];
}

static void check_pages(const fl_event_filter *filter) {
    fl_event_page page = {.limit = PAGE + match_count / 4};
    fl_event_list list = {0};
    size_t listed = 0;
    do {
        assert_true(store->list(store, filter, page, &arena, &list, NULL));
        for (const fl_event *event = list.items; event < list.items + list.count; event++) {
            assert_true(matches(filter, index_of(event)));
            assert_true(!listed++ || event->received_ms < page.after.received_ms ||
                        (event->received_ms == page.after.received_ms &&
                         memcmp(&event->id, &page.after.id, sizeof event->id) < 0));
            page.after = (fl_event_position){event->received_ms, event->id};
        }
    } while (list.count == page.limit);
    assert_int_equal(listed, match_count);
}

static void check_lacks_and_failures(void) {
    const fl_uuid image = {{1}};
    uint64_t lacking_weight = 0;
    size_t lacking_count = 0;
    size_t failure_count = 0;
    for (size_t i = 0; i < EVENTS; i++) {
        bool lacks = !parts[i].is_deleted && events[i].group && events[i].lacking_count &&
                     fl_uuid_eq(parts[i].lacking.id, image);
        lacking_count += lacks;
        lacking_weight += lacks ? events[i].weight : 0;
        failure_count += !parts[i].is_deleted && !events[i].group && events[i].project == 1;
    }
    fl_event_list list;
    fl_event_page all = {.limit = EVENTS, .wants_failures = true};
    assert_true(store->list(store, &(fl_event_filter){.project = 1}, all, &arena, &list, NULL));
    assert_int_equal(list.count, failure_count);
    assert_true(
        store->lacking(store, image, (fl_event_page){.limit = EVENTS}, &arena, &list, NULL));
    assert_int_equal(list.count, lacking_count);
    assert_str(fl_bytes_as_str(list.items[0].original), "original");

    fl_missing_list missing;
    assert_true(store->missing(store, 0, &arena, &missing, NULL));
    for (size_t i = 0; i < missing.count; i++) {
        assert_true(!i || missing.items[i - 1].event_count >= missing.items[i].event_count);
        lacking_weight -=
            fl_uuid_eq(missing.items[i].image.id, image) ? missing.items[i].event_count : 0;
    }
    assert_int_equal(lacking_weight, 0);
}

static void check_answers(void) {
    size_t all_matches = 0;
    for (size_t question = 0; question < QUESTIONS; question++) {
        fl_event_filter filter = question ? any_filter() : (fl_event_filter){.project = 1};
        match_count = 0;
        for (size_t i = 0; i < EVENTS; i++) {
            matching[match_count] = i;
            match_count += matches(&filter, i);
        }
        all_matches += match_count;
        check_totals(&filter);
        check_timelines_and_users(&filter);
        check_facets(&filter);
        check_pages(&filter);
    }
    assert_true(all_matches > EVENTS / 2);
    check_lacks_and_failures();
}

/* Batches overlap, so some events are sent twice. They are received roughly in order. */
static void add_events(void) {
    for (size_t i = 0; i < EVENTS; i++) {
        events[i] = (fl_event){.project = random_below(5) ? 1 : 2,
                               .id = {{(uint8_t)random_bits(), (uint8_t)(i >> 8), (uint8_t)i}},
                               .received_ms = start_ms + i / 9 + random_below(40),
                               .original = fl_str_as_bytes(FL_STR("original"))};
        describe_at_random(i);
    }
    for (size_t start = 0; start < EVENTS; start += BATCH) {
        fl_event_batch batch = {.events = events + start,
                                .event_count = fl_min(BATCH + 50, EVENTS - start)};
        assert_true(store->add(store, &batch, NULL));
    }
}

static void revise_events(void) {
    static fl_event revised[BATCH];
    for (size_t i = 0; i < BATCH; i++) {
        size_t index = i * (EVENTS / BATCH);
        describe_at_random(index);
        revised[i] = events[index];
    }
    revised[1] = revised[0];
    assert_true(store->revise(store, revised, BATCH, NULL));
    assert_true(store->revise(store, &events[EVENTS / BATCH], 1, NULL));
}

static void delete_release_and_project(void) {
    uint64_t expected = 0;
    for (size_t i = 0; i < EVENTS; i++) {
        bool is_of_release = events[i].project == 1 && fl_str_is(events[i].release, "Beta");
        parts[i].is_deleted = is_of_release || events[i].project == 2;
        expected += is_of_release;
    }
    uint64_t deleted = 0;
    assert_true(store->delete_release(store, 1, FL_STR("Beta"), &deleted, NULL));
    assert_int_equal(deleted, expected);
    assert_true(store->delete_project(store, 2, NULL));
}

TEST(answers_agree_with_plain_loops_through_revision_and_deletion) {
    store = fl_sqlite_events_open("events", NULL);
    add_events();
    check_answers();
    revise_events();
    check_answers();
    delete_release_and_project();
    store->close(store);
    store = fl_sqlite_events_open("events", NULL);
    check_answers();
    store->close(store);
    fl_arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_scratch_folder(answers_agree_with_plain_loops_through_revision_and_deletion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
