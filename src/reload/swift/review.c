#include "reload/swift/review.h"

#include "demangle/demangle.h"
#include "reload/app_images.h"
#include "wire/reload_plan.h"

bool fl_swift_review_open(fl_swift_review *review, fl_patch *patch, fl_error *error) {
    *review = (fl_swift_review){.patch = patch};
    if (!fl_app_add_image(&review->own, patch->library, (fl_uuid){0}, 0, error)) {
        return false;
    }
    review->linked = review->own.images.items[0];
    for (size_t i = 0; i < review->linked->symbols.count; i++) {
        const fl_app_symbol *symbol = &review->linked->symbols.items[i];
        if (!fl_map_put(&review->by_address, symbol->address, (uintptr_t)symbol)) {
            return fl_fail_memory(error);
        }
    }
    for (size_t i = 0; i < patch->plan->bindings.count; i++) {
        const fl_plan_pointer *binding = &patch->plan->bindings.items[i];
        if (binding->kind == FL_SLOT_RELATIVE32 && binding->target.value &&
            !fl_map_put(&review->bound, binding->slot.value, binding->target.value)) {
            return fl_fail_memory(error);
        }
    }
    return true;
}

void fl_swift_review_close(fl_swift_review *review) {
    for (size_t i = 0; i < review->views.count; i++) {
        fl_view_close(&review->views.items[i]);
    }
    fl_vec_free(&review->views);
    fl_map_free(&review->by_address);
    fl_map_free(&review->bound);
    fl_app_free(&review->own);
}

const fl_app_symbol *fl_swift_live(const fl_swift_review *review, fl_str name) {
    const fl_app *app = review->patch->app;
    const fl_app_symbol *symbol = NULL;
    for (size_t i = 0; i < app->images.count && !symbol; i++) {
        symbol = fl_app_image_next(app->images.items[i], name, NULL);
    }
    return symbol;
}

const fl_view *fl_swift_view(fl_swift_review *review, const fl_app_image *image) {
    static const fl_view nothing;
    for (size_t i = 0; i < review->views.count; i++) {
        if (review->views.items[i].object == &image->object) {
            return &review->views.items[i];
        }
    }
    fl_view view;
    if (fl_view_open(&view, &image->object) && fl_vec_push(&review->views, view)) {
        return fl_vec_last(&review->views);
    }
    fl_view_close(&view);
    review->is_out_of_memory = true;
    return &nothing;
}

uint32_t fl_swift_u32(fl_swift_review *review, fl_swift_place place) {
    return fl_view_u32(fl_swift_view(review, place.image), place.address - place.image->slide);
}

fl_str fl_swift_string(fl_swift_review *review, fl_swift_place place) {
    return fl_view_string(fl_swift_view(review, place.image), place.address - place.image->slide);
}

static bool holds(const fl_app_image *image, uint64_t address) {
    return address >= image->start && address < image->end;
}

static fl_swift_place in_app(const fl_swift_review *review, fl_swift_place place) {
    const fl_app *app = review->patch->app;
    for (size_t i = 0; i < app->images.count; i++) {
        if (holds(app->images.items[i], place.address)) {
            return (fl_swift_place){app->images.items[i], place.address};
        }
    }
    return place;
}

fl_swift_place fl_swift_follow(fl_swift_review *review, fl_swift_place place) {
    uint64_t bound = place.image == review->linked ? fl_map_get(&review->bound, place.address) : 0;
    if (bound) {
        return in_app(review, (fl_swift_place){place.image, bound});
    }
    int32_t offset = (int32_t)fl_swift_u32(review, place);
    place.address = offset ? place.address + (uint64_t)(int64_t)offset : 0;
    return !offset || holds(place.image, place.address) ? place : in_app(review, place);
}

static const fl_app_symbol *symbol_at(const fl_swift_review *review, fl_swift_place place) {
    if (place.image == review->linked) {
        return fl_map_get_pointer(&review->by_address, place.address);
    }
    for (size_t i = 0; i < place.image->symbols.count; i++) {
        if (place.image->symbols.items[i].address == place.address) {
            return &place.image->symbols.items[i];
        }
    }
    return NULL;
}

/* Swift keeps a flag in the low bit of many pointers. */
static fl_swift_place without_flag(fl_swift_place place) {
    return (fl_swift_place){place.image, place.address & ~(uint64_t)1};
}

fl_str fl_swift_name_at(const fl_swift_review *review, fl_swift_place place) {
    const fl_app_symbol *symbol = place.address ? symbol_at(review, without_flag(place)) : NULL;
    return symbol ? symbol->name : FL_NO_STR;
}

static fl_str without_serial_number(fl_str name) {
    size_t dot = fl_str_find_last_char(name, '.');
    uint64_t number;
    bool has_one = dot != FL_NOT_FOUND && fl_str_to_number(fl_str_drop(name, dot + 1), &number);
    return has_one ? fl_str_take(name, dot) : name;
}

bool fl_swift_lead_alike(fl_swift_review *review, fl_swift_place fresh, fl_swift_place live) {
    fresh = fl_swift_follow(review, fresh);
    live = fl_swift_follow(review, live);
    if (!fresh.address || !live.address || fresh.image != review->linked) {
        return fresh.address == live.address;
    }
    fl_str name = fl_swift_name_at(review, fresh);
    const fl_app_symbol *namesake = fl_app_image_next(live.image, name, NULL);
    if (namesake && namesake->address == without_flag(live).address) {
        return true;
    }
    return fl_str_eq(without_serial_number(name),
                     without_serial_number(fl_swift_name_at(review, live)));
}

/* A type's symbol is "symbolic", its mangled name with five underscores for each pointer to a
 * descriptor, and then the name of each of those. Put together, they make a mangled name only if
 * none refers back to an earlier part. */
static void put_mangled_type(fl_buffer *out, fl_str words) {
    fl_str pattern = fl_str_next_word(&words);
    fl_str target = fl_str_next_word(&words);
    size_t gap = fl_str_find(pattern, "_____");
    if (fl_str_trim(words).len || (target.len && fl_str_find_char(pattern, 'A') != FL_NOT_FOUND)) {
        return;
    }
    fl_str rest = fl_str_drop(fl_str_drop(pattern, gap), strlen("_____"));
    pattern = fl_str_take(pattern, gap);
    fl_printf(out, "$s%.*s%.*s%.*sD", FL_STR_ARG(pattern), FL_STR_ARG(target), FL_STR_ARG(rest));
}

const char *fl_swift_readable(fl_swift_review *review, fl_str name) {
    fl_buffer mangled = {0};
    fl_buffer text = {0};
    bool is_type = fl_str_find_char(name, ' ') != FL_NOT_FOUND;
    if (fl_str_eat(&name, "symbolic ")) {
        put_mangled_type(&mangled, name);
    } else {
        fl_put_str(&mangled, name);
    }
    if (!fl_demangle(fl_buffer_str(&mangled), FL_NAMES_APPLE, &text) && !is_type) {
        fl_put_printable(&text, name);
    }
    const char *readable = fl_arena_str(&review->patch->arena, fl_buffer_str(&text)).ptr;
    fl_buffer_free(&mangled);
    fl_buffer_free(&text);
    return readable ? readable : "";
}
