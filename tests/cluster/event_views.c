/* Takes an event store through a seeded history, and prints its answers to seeded questions after
 * each stage. Two stores behave alike if they print the same.
 *
 *     event_views FILE
 *     event_views URL DATABASE USER PASSWORD
 */
#include "history/random_history.h"

#include "triage/events/clickhouse_events.h"
#include "triage/events/sqlite_events.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { QUESTIONS = 8, STEPS = 12, PAGES = 2, BATCH = 250 };

static fl_event_store *store;
static fl_arena arena;
static fl_error error;

#define CALL(function, ...) require(store->function(store, __VA_ARGS__, &error), #function)

static void require(bool ok, const char *what) {
    if (!ok) {
        fprintf(stderr, "%s: %s\n", what, error.message);
        exit(EXIT_FAILURE);
    }
}

static void print_numbers(const uint64_t *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        printf(" %" PRIu64, numbers[i]);
    }
}

static void print_texts(const fl_str *texts, size_t count) {
    for (size_t i = 0; i < count; i++) {
        printf(" '");
        for (size_t at = 0; at < texts[i].len; at++) {
            uint8_t byte = (uint8_t)texts[i].ptr[at];
            printf(byte >= ' ' && byte <= '~' ? "%c" : "\\x%02x", byte);
        }
        printf("'");
    }
}

#define NUMBERS(...) print_numbers((uint64_t[]){__VA_ARGS__}, FL_COUNT(((uint64_t[]){__VA_ARGS__})))
#define TEXTS(...) print_texts((fl_str[]){__VA_ARGS__}, FL_COUNT(((fl_str[]){__VA_ARGS__})))

static void print_image(const fl_lacking_image *image) {
    printf(" %s %d", fl_uuid_format(image->id, FL_UUID_PLAIN).text, image->is_system);
    TEXTS(image->name, image->arch);
}

static void print_events(const char *view, fl_event_list list) {
    for (const fl_event *e = list.items; e < list.items + list.count; e++) {
        printf("\n%s %s", view, fl_uuid_format(e->id, FL_UUID_PLAIN).text);
        NUMBERS(e->project, e->received_ms, e->occurred_ms, e->weight, e->group);
        TEXTS(e->failure, e->title, e->culprit, e->kind, e->release, e->environment, e->os,
              e->os_build, e->device, e->user, fl_bytes_as_str(e->detail),
              fl_bytes_as_str(e->original));
        for (size_t i = 0; i < e->tag_count; i++) {
            TEXTS(e->tags[i].key, e->tags[i].value);
        }
        for (size_t i = 0; i < e->lacking_count; i++) {
            print_image(&e->lacking[i]);
        }
    }
}

/* The rows of a view that starts with ~ have no promised order. */
static void print_totals(const fl_event_filter *filter) {
    fl_group_totals totals;
    CALL(group_totals, filter, &arena, &totals);
    for (const fl_group_total *t = totals.items; t < totals.items + totals.count; t++) {
        printf("\n~total");
        NUMBERS(t->group, t->count, t->first_ms, t->last_ms);
    }
}

static void print_timelines(const fl_event_filter *filter) {
    uint64_t counts[1 + MOST_FILTERED_GROUPS][STEPS];
    fl_timeline lines[FL_COUNT(counts)];
    fl_timeline steps = {any_hour(), random_below(2) ? HOUR_MS : DAY_MS, NULL, STEPS};
    memset(counts, 1, sizeof counts);
    for (size_t i = 0; i < FL_COUNT(lines); i++) {
        lines[i] = steps;
        lines[i].counts = counts[i];
    }
    CALL(timeline, filter, lines);
    CALL(group_timelines, filter, lines + 1);
    for (size_t i = 0; i <= filter->group_count; i++) {
        printf(i ? "\ngroup_timeline" : "\ntimeline");
        print_numbers(counts[i], STEPS);
    }
}

static void print_users(const fl_event_filter *filter) {
    uint64_t users[1 + MOST_FILTERED_GROUPS];
    memset(users, 1, sizeof users);
    CALL(users, filter, users + 1, users);
    printf("\nusers");
    print_numbers(users, 1 + filter->group_count);
}

static void print_facets(const fl_event_filter *filter, size_t per_key, bool with_values) {
    fl_facet_values values;
    CALL(facets, filter, per_key, &arena, &values);
    for (const fl_facet_value *v = values.items; v < values.items + values.count; v++) {
        printf("\nfacet");
        NUMBERS(v->facet, v->count);
        TEXTS(v->key, with_values ? v->value : FL_NO_STR);
    }
}

static void print_health(const fl_event_filter *filter) {
    fl_health health;
    CALL(health, filter, &arena, &health);
    for (size_t i = 0; i <= health.count; i++) {
        const fl_release_health *h = i < health.count ? &health.items[i] : &health.total;
        printf(i < health.count ? "\n~release" : "\nhealth");
        NUMBERS(h->sessions, h->crashed_sessions, h->users, h->crashed_users);
        TEXTS(h->release);
    }
}

/* Without a filter, of the events that lack an image. */
static void print_pages(const char *view, const fl_event_filter *filter, bool wants_failures) {
    fl_event_page page = {.limit = 1 + random_below(60), .wants_failures = wants_failures};
    fl_uuid image = any_image_id();
    for (size_t i = 0; i < PAGES; i++) {
        fl_event_list list;
        if (filter) {
            CALL(list, filter, page, &arena, &list);
        } else {
            CALL(lacking, image, page, &arena, &list);
        }
        print_events(view, list);
        if (!list.count) {
            return;
        }
        const fl_event *last = &list.items[list.count - 1];
        page.after = (fl_event_position){last->received_ms, last->id};
    }
}

static void print_missing(uint64_t project) {
    fl_missing_list list;
    CALL(missing, project, &arena, &list);
    printf("\nmissing_order");
    for (const fl_missing_symbols *m = list.items; m < list.items + list.count; m++) {
        NUMBERS(m->event_count, fl_uuid_hash(m->image.id));
    }
    for (const fl_missing_symbols *m = list.items; m < list.items + list.count; m++) {
        printf("\n~missing");
        print_image(&m->image);
        NUMBERS(m->event_count, m->last_ms);
        TEXTS(m->release, m->os_build);
    }
}

static void print_one_event(const fl_event *event) {
    fl_event_list found;
    fl_attachment_list list;
    CALL(event, event->project, event->id, &arena, &found);
    print_events("event", found);
    CALL(attachments, event->project, event->id, (uint32_t)random_below(3), &arena, &list);
    for (const fl_attachment *a = list.items; a < list.items + list.count; a++) {
        printf("\nattachment");
        NUMBERS(a->project, fl_uuid_hash(a->event_id), a->position, a->received_ms, a->size);
        TEXTS(a->name, a->content_type, fl_bytes_as_str(a->contents));
    }
}

static void ask(const char *stage) {
    for (size_t i = 0; i < QUESTIONS; i++) {
        printf("\n# %s, question %zu", stage, i);
        fl_event_filter filter = i ? any_filter(&arena) : (fl_event_filter){.project = 1};
        print_totals(&filter);
        print_timelines(&filter);
        print_users(&filter);
        /* Under a filter, stores may differ in which of two equally common values came first. */
        print_facets(&filter, i % 3 ? SIZE_MAX : random_below(3), i % 3);
        print_health(&filter);
        print_pages("list", &filter, false);
        fl_event event = event_number(random_below(EVENT_COUNT), &arena);
        print_one_event(&event);
        if (i <= PROJECT_COUNT) {
            print_missing(i);
        }
    }
    print_pages("failure", &(fl_event_filter){.project = 1}, true);
    print_pages("lacking", NULL, false);
    fl_arena_reset(&arena);
}

/* Batches overlap, and the events that come again differ from their first reading. */
static void add_events(void) {
    for (size_t start = 0; start < EVENT_COUNT; start += BATCH) {
        fl_event_batch batch = any_batch(start, fl_min(BATCH + 30, EVENT_COUNT - start), &arena);
        CALL(add, &batch);
    }
}

static void revise_events(void) {
    fl_event events[EVENT_COUNT / 3];
    for (size_t i = 0; i < FL_COUNT(events); i++) {
        events[i] = event_number(3 * i + random_below(2), &arena);
    }
    CALL(revise, events, FL_COUNT(events));
}

/* More tag keys than a breakdown takes, and more equally common values. Those that came first are
 * not the first by name. */
static void crowd_the_facets(void) {
    fl_event events[230];
    fl_tag tags[FL_COUNT(events)];
    for (size_t i = 0; i < FL_COUNT(events); i++) {
        fl_str name = fl_arena_printf(&arena, "n%zu", 999 - i);
        tags[i] = (fl_tag){name, name};
        events[i] = (fl_event){.project = PROJECT_COUNT + 1,
                               .id = {{(uint8_t)i}},
                               .received_ms = START_MS + SPAN_MS + i,
                               .weight = 1,
                               .group = 1,
                               .device = name,
                               .tags = &tags[i],
                               .tag_count = 1};
    }
    CALL(add, &(fl_event_batch){.events = events, .event_count = FL_COUNT(events)});
    printf("\n# crowded");
    print_facets(&(fl_event_filter){.project = events->project}, 5, true);
}

static fl_event_store *open_store(int count, char **words) {
    static fl_clickhouse_options options;
    if (count == 4) {
        options = (fl_clickhouse_options){words[0], words[1], words[2], words[3], NULL};
        return fl_clickhouse_events_open(&options, &error);
    }
    return count == 1 ? fl_sqlite_events_open(words[0], &error) : NULL;
}

int main(int argc, char **argv) {
    store = open_store(argc - 1, argv + 1);
    require(store, "open");
    printf("# empty");
    print_facets(&(fl_event_filter){.project = 1}, 1, true);
    print_health(&(fl_event_filter){.project = 1});
    print_users(&(fl_event_filter){.project = 1});
    add_events();
    ask("added");
    revise_events();
    revise_events();
    ask("revised");
    CALL(trim, (fl_retention){.max_age_ms = SPAN_MS / 2}, START_MS + SPAN_MS);
    ask("evicted");
    uint64_t deleted = 0;
    CALL(delete_release, 1, FL_STR("Beta"), &deleted);
    CALL(delete_project, 2);
    printf("\ndeleted %" PRIu64, deleted);
    ask("deleted");
    crowd_the_facets();
    store->close(store);
    fl_arena_free(&arena);
    return EXIT_SUCCESS;
}
