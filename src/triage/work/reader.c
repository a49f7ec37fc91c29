#include "triage/work/reader.h"

#include "base/clock.h"
#include "store/store_reader.h"
#include "triage/packing.h"

void fl_event_reader_free(fl_event_reader *reader) {
    for (size_t i = 0; i < reader->texts.count; i++) {
        fl_arena_free(&reader->texts.items[i]);
    }
    fl_vec_free(&reader->texts);
    fl_buffer_free(&reader->unpacked);
    fl_buffer_free(&reader->packed);
    fl_buffer_free(&reader->detail);
    fl_map_free(&reader->absent_images);
    fl_arena_free(&reader->arena);
}

static fl_buffer *emptied(fl_buffer *buffer) {
    buffer->len = 0;
    buffer->failed = false;
    return buffer;
}

bool fl_event_reader_unpack(fl_event_reader *reader, fl_bytes packed, fl_str *contents,
                            fl_error *error) {
    bool ok = fl_put_unpacked(emptied(&reader->unpacked), packed, error);
    *contents = fl_buffer_str(&reader->unpacked);
    return ok;
}

bool fl_event_reader_pack(fl_event_reader *reader, fl_str contents, fl_bytes *packed,
                          fl_error *error) {
    fl_put_packed(emptied(&reader->packed), contents);
    fl_str kept = fl_arena_str(&reader->arena, fl_buffer_str(&reader->packed));
    if (reader->packed.failed || !kept.ptr) {
        return fl_fail_memory(error);
    }
    *packed = fl_str_as_bytes(kept);
    return true;
}

static fl_str name_project(void *context) {
    fl_event_reader *reader = context;
    if (reader->project.id != reader->project_id) {
        fl_error ignored; /* any project's map will then do */
        fl_registry_project(reader->registry, reader->project_id, &reader->arena, &reader->project,
                            &ignored);
    }
    return reader->project.slug;
}

/* The sweep that asks the sources runs on one node of a cluster, so the others fill their own
 * caches. A download that outlasts the short wait goes on, and for a while none is waited for. */
static bool fetch_briefly(fl_search *search) {
    enum { WAIT_MS = 1000, ABSTINENCE_MS = 20 * 1000 };
    static _Thread_local uint64_t may_wait_from_ms;
    uint64_t began_ms = fl_now_ms();
    bool waits = began_ms >= may_wait_from_ms;
    bool ok = fl_search_fetch(search, waits ? WAIT_MS / 1000 : 0);
    if (fl_now_ms() - began_ms >= WAIT_MS) {
        may_wait_from_ms = began_ms + ABSTINENCE_MS;
    }
    return ok;
}

static bool describe(fl_event_reader *reader, fl_sent sent, fl_description *description,
                     fl_error *error) {
    const fl_symbol_places *places = reader->places;
    if (!reader->has_caught_up) {
        fl_open_files_catch_up(places->files);
        reader->has_caught_up = true;
    }
    fl_store_reader store = fl_store_reader_of(places->store, places->files);
    store.absent = &reader->absent_images;
    store.name_project = name_project;
    store.context = reader;
    fl_search search = fl_search_of((fl_search_plan){.local = &store.provider,
                                                     .files = places->files,
                                                     .fetcher = places->fetcher,
                                                     .sources = places->sources,
                                                     .wants_bundles = true});
    const fl_detail_wish wish = FL_DETAIL_UNLESS_REPEATABLE;
    bool ok = fl_describe(&search.provider, sent, wish, description, error);
    reader->has_skipped_fetch |= search.provider.awaits_fetch && !reader->fetch_seconds;
    while (ok && search.provider.awaits_fetch &&
           (reader->fetch_seconds || places->files->supplier)) {
        ok = ((reader->fetch_seconds ? fl_search_fetch(&search, reader->fetch_seconds)
                                     : fetch_briefly(&search)) ||
              fl_fail_memory(error)) &&
             fl_describe(&search.provider, sent, wish, description, error);
    }
    fl_search_free(&search);
    fl_store_reader_free(&store);
    return ok;
}

bool fl_event_read(fl_event_reader *reader, fl_sent sent, fl_event *event, fl_error *error) {
    fl_description description = {.detail = *emptied(&reader->detail)};
    fl_event *read = &description.event;
    reader->project_id = event->project;
    bool ok =
        describe(reader, sent, &description, error) &&
        (!description.detail.len ||
         fl_event_reader_pack(reader, fl_buffer_str(&description.detail), &read->detail, error)) &&
        (fl_vec_push(&reader->texts, description.arena) || fl_fail_memory(error));
    if (ok) {
        read->project = event->project;
        read->id = event->id;
        read->received_ms = event->received_ms;
        /* A device's clock may be years ahead. */
        read->occurred_ms =
            read->occurred_ms ? fl_min(read->occurred_ms, event->received_ms) : event->occurred_ms;
        read->original = event->original;
        *event = *read;
        description.arena = (fl_arena){0};
    }
    reader->detail = description.detail;
    description.detail = (fl_buffer){0};
    fl_description_free(&description);
    return ok;
}

bool fl_event_read_again(fl_event_reader *reader, fl_event *event, fl_error *error) {
    fl_str contents;
    return fl_event_reader_unpack(reader, event->original, &contents, error) &&
           (fl_event_read(reader, (fl_sent){.contents = contents}, event, NULL) ||
            fl_event_read(reader, (fl_sent){.contents = contents, .is_sentry_event = true}, event,
                          error));
}
