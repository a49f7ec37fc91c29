#include "base/map.h"
#include "base/sort.h"
#include "server/dashboard/json_parts.h"
#include "server/dashboard/views.h"

typedef struct {
    uint64_t build_rank;
    const fl_missing_symbols *missing;
} system_image;

static void put_impact(fl_buffer *out, uint64_t event_count, uint64_t last_ms) {
    fl_json_put_number(out, "events", event_count);
    fl_json_put_time(out, "last_seen", last_ms);
}

static void put_app_images(fl_buffer *out, const fl_missing_list *list) {
    fl_json_open(out, "app", '[');
    for (size_t i = 0; i < list->count; i++) {
        const fl_missing_symbols *missing = &list->items[i];
        if (!missing->image.is_system) {
            fl_json_open(out, NULL, '{');
            fl_json_put_lacking_image(out, &missing->image);
            fl_json_put_string(out, "release", missing->release);
            put_impact(out, missing->event_count, missing->last_ms);
            fl_json_close(out, '}');
        }
    }
    fl_json_close(out, ']');
}

/* Brings each build's images together, where its most affected one stood. */
static bool gather_by_build(const fl_missing_list *list, system_image *images, size_t *count) {
    fl_map ranks = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < list->count; i++) {
        const fl_missing_symbols *missing = &list->items[i];
        if (missing->image.is_system) {
            uint64_t build = fl_str_hash(missing->os_build);
            ok = fl_map_get(&ranks, build) || fl_map_put(&ranks, build, i + 1);
            images[(*count)++] = (system_image){fl_map_get(&ranks, build), missing};
        }
    }
    fl_map_free(&ranks);
    return ok && fl_sort_by_key(images, *count, sizeof *images);
}

/* Writes the build of the first image, and gives how many images it has. */
static size_t put_build(fl_buffer *out, const system_image *images, size_t count) {
    const fl_missing_symbols *first = images[0].missing;
    uint64_t last_ms = 0;
    size_t i = 0;
    fl_json_open(out, NULL, '{');
    fl_json_put_string(out, "os_build", first->os_build);
    fl_json_open(out, "images", '[');
    for (; i < count && fl_str_eq(images[i].missing->os_build, first->os_build); i++) {
        const fl_missing_symbols *missing = images[i].missing;
        fl_json_open(out, NULL, '{');
        fl_json_put_lacking_image(out, &missing->image);
        fl_json_put_number(out, "events", missing->event_count);
        fl_json_close(out, '}');
        last_ms = fl_max(last_ms, missing->last_ms);
    }
    fl_json_close(out, ']');
    put_impact(out, first->event_count, last_ms);
    fl_json_close(out, '}');
    return i;
}

bool fl_view_missing_symbols(fl_view *view) {
    fl_missing_list list;
    if (!view->events->missing(view->events, view->filter.project, view->arena, &list,
                               view->error)) {
        return false;
    }
    size_t count = 0;
    system_image *images = fl_view_alloc(view, list.count, sizeof *images);
    if (!images || !gather_by_build(&list, images, &count)) {
        return fl_fail_memory(view->error);
    }
    put_app_images(view->out, &list);
    fl_json_open(view->out, "system", '[');
    for (size_t i = 0; i < count;) {
        i += put_build(view->out, images + i, count - i);
    }
    fl_json_close(view->out, ']');
    return true;
}
