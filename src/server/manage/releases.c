#include "triage/registry/releases.h"

#include "base/map.h"
#include "server/manage/orders.h"
#include "triage/registry/purge.h"

typedef struct {
    fl_map events, sessions; /* by the hash of a release's name */
} release_counts;

static bool note_count(fl_map *counts, fl_str release, uint64_t count, fl_error *error) {
    return !count || fl_map_put(counts, fl_str_hash(release), count) || fl_fail_memory(error);
}

static bool count_releases(fl_order *order, size_t release_count, release_counts *counts) {
    fl_event_store *events = order->events;
    fl_event_filter all = {.project = order->project.id};
    fl_facet_values values;
    fl_health health;
    bool ok =
        events->facets(events, &all, release_count + 1, order->arena, &values, order->error) &&
        events->health(events, &all, order->arena, &health, order->error);
    for (size_t i = 0; ok && i < values.count; i++) {
        const fl_facet_value *value = &values.items[i];
        ok = value->facet != FL_FACET_RELEASE ||
             note_count(&counts->events, value->value, value->count, order->error);
    }
    for (size_t i = 0; ok && i < health.count; i++) {
        const fl_release_health *of = &health.items[i];
        ok = note_count(&counts->sessions, of->release, of->sessions, order->error);
    }
    return ok;
}

static void put_release(fl_buffer *out, const fl_release *release, const release_counts *counts) {
    uint64_t hash = fl_str_hash(release->name);
    fl_json_open(out, NULL, '{');
    fl_json_put_string(out, "name", release->name);
    fl_json_put_time(out, "first_seen", release->first_seen_ms);
    fl_json_put_number(out, "events", fl_map_get(&counts->events, hash));
    fl_json_put_number(out, "sessions", fl_map_get(&counts->sessions, hash));
    fl_json_close(out, '}');
}

static bool read_releases(fl_order *order, fl_releases *releases) {
    return fl_registry_releases(order->registry, order->project.id, order->arena, releases,
                                order->error);
}

bool fl_order_list_releases(fl_order *order) {
    fl_releases releases;
    release_counts counts = {0};
    bool ok = read_releases(order, &releases) && count_releases(order, releases.count, &counts);
    fl_json_open(order->out, "releases", '[');
    for (size_t i = 0; ok && i < releases.count; i++) {
        put_release(order->out, &releases.items[i], &counts);
    }
    fl_json_close(order->out, ']');
    fl_map_free(&counts.events);
    fl_map_free(&counts.sessions);
    return ok;
}

static bool has_release(const fl_releases *releases, fl_str name) {
    for (size_t i = 0; i < releases->count; i++) {
        if (fl_str_eq(releases->items[i].name, name)) {
            return true;
        }
    }
    return false;
}

bool fl_order_delete_release(fl_order *order) {
    fl_str name = fl_http_segment(order->request, "release");
    fl_releases releases;
    uint64_t event_count = 0;
    bool ok =
        read_releases(order, &releases) &&
        (has_release(&releases, name) || fl_order_refuse(order, 404, "there is no such release")) &&
        fl_purge_release(order->registry, order->events, order->project.id, name, &event_count,
                         order->error);
    fl_json_put_number(order->out, "deleted_events", event_count);
    return ok;
}
