#include "support/event_stores.h"

#include "support/checks.h"
#include "support/target.h"

enum { PROJECT = 1, EVENT_COUNT = 4, STEP_COUNT = 3, HOUR_MS = 3600 * 1000 };

static const fl_group groups[] = {7, 8};
static const fl_tag tags[] = {{{"tier", 4}, {"paid", 4}}, {{"shop", 4}, {"north", 5}}};
static const fl_str functions[] = {{"pay", 3}, {"main", 4}};
static const fl_lacking_image images[] = {{{{1}}, {"Shop", 4}, {"arm64", 5}, false},
                                          {{{2}}, {"UIKit", 5}, {"arm64", 5}, true}};
static const fl_str releases[] = {{"1.0", 3}, {"1.1", 3}};

static fl_event event_number(size_t number) {
    return (fl_event){.project = PROJECT,
                      .id = {{(uint8_t)(1 + number)}},
                      .received_ms = HOUR_MS + number,
                      .occurred_ms = number * HOUR_MS,
                      .weight = 1 + number,
                      .group = groups[number % 2],
                      .title = FL_STR("SIGSEGV"),
                      .kind = FL_STR("crash"),
                      .release = releases[number / 2 % 2],
                      .os = FL_STR("iOS"),
                      .user = functions[number % 2],
                      .tags = tags,
                      .tag_count = number % 3,
                      .functions = functions,
                      .function_count = 1 + number % 2,
                      .lacking = images,
                      .lacking_count = (number + 2) % 3,
                      .original = fl_str_as_bytes(FL_STR("{}"))};
}

static bool add_from(fl_event_store *store, size_t first, fl_error *error) {
    fl_event events[EVENT_COUNT];
    fl_app_session sessions[EVENT_COUNT];
    for (size_t i = 0; i < EVENT_COUNT; i++) {
        events[i] = event_number(first + i);
        sessions[i] = (fl_app_session){.project = PROJECT,
                                       .id = events[i].id,
                                       .started_ms = events[i].occurred_ms,
                                       .weight = 1,
                                       .release = events[i].release,
                                       .user = events[i].user,
                                       .outcome = i % 2 ? FL_SESSION_OK : FL_SESSION_CRASHED};
    }
    return store->add(store,
                      &(fl_event_batch){.events = events,
                                        .event_count = EVENT_COUNT,
                                        .sessions = sessions,
                                        .session_count = EVENT_COUNT},
                      error);
}

bool fuzz_fill_store(fl_event_store *store, fl_error *error) {
    return add_from(store, 0, error);
}

typedef struct {
    fl_event_store *store;
    fl_event_filter filter;
    fl_arena arena;
    fl_error error;
} use;

static bool touch_events(const fl_event_list *events) {
    for (size_t i = 0; i < events->count; i++) {
        const fl_event *event = &events->items[i];
        fuzz_touch(event->title);
        fuzz_touch(fl_bytes_as_str(event->original));
        for (size_t k = 0; k < event->tag_count; k++) {
            fuzz_touch(event->tags[k].value);
        }
        for (size_t k = 0; k < event->lacking_count; k++) {
            fuzz_touch(event->lacking[k].name);
        }
    }
    return true;
}

static bool add(use *u) {
    return add_from(u->store, 1, &u->error);
}

static bool revise(use *u) {
    fl_event event = event_number(1);
    event.group = groups[0];
    return u->store->revise(u->store, &event, 1, &u->error);
}

static bool trim(use *u) {
    return u->store->trim(u->store, (fl_retention){1, 1}, HOUR_MS + 3, &u->error);
}

static bool delete_release(use *u) {
    return u->store->delete_release(u->store, PROJECT, releases[0], &(uint64_t){0}, &u->error);
}

static bool total_groups(use *u) {
    return u->store->group_totals(u->store, &u->filter, &u->arena, &(fl_group_totals){0},
                                  &u->error);
}

static bool draw_timelines(use *u) {
    uint64_t first[STEP_COUNT];
    uint64_t second[STEP_COUNT];
    fl_timeline lines[] = {{0, HOUR_MS, first, STEP_COUNT}, {0, HOUR_MS, second, STEP_COUNT}};
    return u->store->timeline(u->store, &u->filter, lines, &u->error) &&
           u->store->group_timelines(u->store, &u->filter, lines, &u->error);
}

static bool count_users(use *u) {
    uint64_t each[FL_COUNT(groups)];
    return u->store->users(u->store, &u->filter, each, &(uint64_t){0}, &u->error);
}

static bool count_facets(use *u) {
    fl_facet_values values;
    bool ok = u->store->facets(u->store, &u->filter, 1, &u->arena, &values, &u->error);
    for (size_t i = 0; ok && i < values.count; i++) {
        assert(values.items[i].facet < FL_FACET_COUNT);
        fuzz_touch(values.items[i].value);
    }
    return ok;
}

static bool judge_health(use *u) {
    fl_health health;
    bool ok = u->store->health(u->store, &u->filter, &u->arena, &health, &u->error);
    for (size_t i = 0; ok && i < health.count; i++) {
        fuzz_touch(health.items[i].release);
    }
    return ok;
}

static bool list_events(use *u) {
    fl_event_list events;
    return u->store->list(u->store, &u->filter, (fl_event_page){.limit = 2}, &u->arena, &events,
                          &u->error) &&
           touch_events(&events);
}

static bool open_event(use *u) {
    fl_uuid id = event_number(2).id;
    fl_event_list found;
    return u->store->event(u->store, PROJECT, id, &u->arena, &found, &u->error) &&
           touch_events(&found) &&
           u->store->attachments(u->store, PROJECT, id, 0, &u->arena, &(fl_attachment_list){0},
                                 &u->error);
}

static bool find_lacking(use *u) {
    fl_event_list events;
    return u->store->missing(u->store, 0, &u->arena, &(fl_missing_list){0}, &u->error) &&
           u->store->lacking(u->store, images[0].id, (fl_event_page){.limit = 2}, &u->arena,
                             &events, &u->error) &&
           touch_events(&events);
}

void fuzz_use_store(fl_event_store *store, uint8_t choice) {
    static bool (*const operations[])(use *) = {
        add,         revise,       trim,         delete_release, total_groups, draw_timelines,
        count_users, count_facets, judge_health, list_events,    open_event,   find_lacking};
    const fl_event_filter filters[] = {
        {.project = PROJECT},
        {.project = PROJECT, .groups = groups, .group_count = FL_COUNT(groups)},
        {.project = PROJECT, .since_ms = HOUR_MS, .release = releases[0]},
        {.project = PROJECT, .tags = tags, .tag_count = 1},
        {.project = PROJECT, .search = FL_STR("MAIN")}};
    use u = {.store = store, .filter = filters[choice / FL_COUNT(operations) % FL_COUNT(filters)]};
    fuzz_check_outcome(operations[choice % FL_COUNT(operations)](&u), &u.error);
    fl_arena_free(&u.arena);
}
