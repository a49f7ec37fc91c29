#include "triage/work/late_symbols.h"

#include "base/clock.h"
#include "store/layout.h"
#include "store/scripts/stored.h"
#include "triage/registry/sightings.h"
#include "triage/work/rereading.h"

#include <sys/stat.h>

enum {
    /* ClickHouse reads a column of every kept event for each page, so pages of small events grow.
     */
    FIRST_PAGE = 64,
    LARGEST_PAGE = 1024,
    ROOMY_PAGE_BYTES = 4 << 20,
    FETCH_SECONDS = 10, /* a download that takes longer goes on, and a later sweep finds it */
    FIRST_PAUSE_MS = 500,
    SLOW_LISTING_MS = 1000,
    RESTS_PER_LISTING = 4,
    LONGEST_PAUSE_FOR_SOURCES_MS = 10 * 60 * 1000
};

typedef struct {
    uint64_t index_stamp;
    uint64_t tried_ms, pause_ms;
} attempt;

/* The time is that of a link, since a cached file that it leads to is touched when it is used. */
static uint64_t stamp_of(const fl_symbol_places *places, fl_buffer *path) {
    struct stat file;
    struct stat link;
    return fl_open_files_find(places->files, fl_buffer_cstring(path), &file) &&
                   lstat(fl_buffer_cstring(path), &link) == 0
               ? (uint64_t)file.st_ino + ((uint64_t)file.st_size << 32) + (uint64_t)link.st_mtime
               : 0;
}

/* Differs from one index or map of the image to the next. 0 when the store has none. */
static uint64_t index_stamp(const fl_symbol_places *places, fl_uuid image) {
    const char *store = places->store;
    fl_buffer path = {0};
    fl_store_index_path(&path, store, image);
    uint64_t stamp = stamp_of(places, &path);
    for (fl_original_kind kind = FL_ORIGINAL_SOURCE_MAP; kind < FL_ORIGINAL_KIND_COUNT; kind++) {
        fl_store_original_path(&path, store, image, kind);
        stamp += stamp_of(places, &path);
    }
    fl_store_unwind_path(&path, store, image);
    stamp += stamp_of(places, &path);
    fl_store_links_path(&path, store, image);
    stamp += stamp_of(places, &path);
    fl_buffer_free(&path);
    return stamp;
}

static bool lacks(const fl_event *event, fl_uuid image) {
    for (size_t i = 0; i < event->lacking_count; i++) {
        if (fl_uuid_eq(event->lacking[i].id, image)) {
            return true;
        }
    }
    return false;
}

/* Sources need more than an id, so one of the events that lack the image does the asking. */
static bool ask_sources(const fl_plant *plant, fl_uuid image, bool *is_found, fl_error *error) {
    fl_event_reader reader = {
        .places = &plant->symbols, .registry = plant->registry, .fetch_seconds = FETCH_SECONDS};
    fl_event_page page = {.limit = 1};
    fl_event_list newest = {0};
    bool ok = plant->events->lacking(plant->events, image, page, &reader.arena, &newest, error);
    while (ok && newest.count && fl_is_set_aside(plant, newest.items)) {
        page.after = (fl_event_position){newest.items->received_ms, newest.items->id};
        ok = plant->events->lacking(plant->events, image, page, &reader.arena, &newest, error);
    }
    *is_found = ok && newest.count && fl_reread(plant, &reader, newest.items) &&
                !lacks(newest.items, image);
    fl_event_reader_free(&reader);
    return ok;
}

/* Moves the page on, or makes its limit 0 after the last. */
static bool revise_page(fl_sweeper *sweeper, fl_uuid image, fl_event_page *page, fl_error *error) {
    const fl_plant *plant = sweeper->plant;
    fl_event_reader reader = {.places = &plant->symbols, .registry = plant->registry};
    fl_event_list list = {0};
    fl_group former_groups[LARGEST_PAGE];
    size_t count = 0;
    size_t bytes = 0;
    bool ok = plant->events->lacking(plant->events, image, *page, &reader.arena, &list, error);
    for (size_t i = 0; ok && i < list.count; i++) {
        fl_event event = list.items[i];
        page->after = (fl_event_position){event.received_ms, event.id};
        former_groups[count] = event.group;
        bytes += event.original.len;
        if (fl_reread(plant, &reader, &event)) {
            list.items[count++] = event;
        }
    }
    if (ok && count) {
        ok = fl_registry_note_revisions(plant->registry, list.items, former_groups, count, error) &&
             plant->events->revise(plant->events, list.items, count, error);
        sweeper->revised += ok ? count : 0;
    }
    size_t next_limit =
        bytes < ROOMY_PAGE_BYTES ? fl_min(2 * page->limit, LARGEST_PAGE) : FIRST_PAGE;
    page->limit = list.count ? next_limit : 0;
    fl_event_reader_free(&reader);
    return ok;
}

static bool try_image(fl_sweeper *sweeper, fl_uuid image, fl_error *error) {
    bool is_found = true;
    bool ok = !sweeper->asks_sources || ask_sources(sweeper->plant, image, &is_found, error);
    fl_event_page page = {.limit = FIRST_PAGE};
    while (ok && is_found && page.limit && !*sweeper->is_stopping) {
        ok = revise_page(sweeper, image, &page, error);
    }
    return ok;
}

/* A source may get the file at any time. The same index is tried again only for events that were in
 * flight; the others, such as those for which it has names and no lines, gain nothing. */
static uint64_t next_pause(const fl_sweeper *sweeper, uint64_t pause_ms) {
    uint64_t next =
        sweeper->asks_sources ? fl_min(pause_ms * 4, LONGEST_PAUSE_FOR_SOURCES_MS) : pause_ms * 64;
    return fl_max(next, FIRST_PAUSE_MS);
}

static bool consider(fl_sweeper *sweeper, fl_uuid image, fl_image_attempts *kept, fl_error *error) {
    uint64_t key = fl_uuid_hash(image);
    uint64_t stamp = sweeper->asks_sources ? 1 : index_stamp(&sweeper->plant->symbols, image);
    if (!stamp || fl_map_get(&kept->by_image, key)) {
        return true;
    }
    const attempt *earlier = fl_map_get_pointer(&sweeper->attempts.by_image, key);
    attempt latest = earlier && earlier->index_stamp == stamp ? *earlier : (attempt){0};
    if (fl_now_ms() - latest.tried_ms >= latest.pause_ms) {
        if (!try_image(sweeper, image, error)) {
            return false;
        }
        latest = (attempt){stamp, fl_now_ms(), next_pause(sweeper, latest.pause_ms)};
    }
    const attempt *copy = fl_arena_copy(&kept->arena, &latest, 1, sizeof latest);
    return (copy && fl_map_put(&kept->by_image, key, (uintptr_t)copy)) || fl_fail_memory(error);
}

/* This reads every kept event. With many millions, asking without a rest would fill the store's
 * time. */
static bool list_missing(fl_sweeper *sweeper, fl_arena *arena, fl_missing_list *missing,
                         fl_error *error) {
    fl_event_store *events = sweeper->plant->events;
    uint64_t start_ms = fl_now_ms();
    bool ok = events->missing(events, 0, arena, missing, error);
    uint64_t took_ms = fl_now_ms() - start_ms;
    if (ok && took_ms > SLOW_LISTING_MS) {
        sweeper->resting_until_ms = fl_now_ms() + took_ms * RESTS_PER_LISTING;
    }
    return ok;
}

void fl_sweep(fl_sweeper *sweeper) {
    if (fl_now_ms() < sweeper->resting_until_ms) {
        return;
    }
    fl_arena arena = {0};
    fl_missing_list missing = {0};
    fl_image_attempts kept = {0};
    fl_error error;
    bool ok = list_missing(sweeper, &arena, &missing, &error);
    for (size_t i = 0; ok && i < missing.count && !*sweeper->is_stopping; i++) {
        ok = consider(sweeper, missing.items[i].image.id, &kept, &error);
    }
    if (!ok) {
        sweeper->plant->complain("late symbols could not be applied", &error);
    }
    fl_sweeper_free(sweeper);
    sweeper->attempts = kept;
    fl_arena_free(&arena);
}

void fl_sweeper_free(fl_sweeper *sweeper) {
    fl_map_free(&sweeper->attempts.by_image);
    fl_arena_free(&sweeper->attempts.arena);
}
