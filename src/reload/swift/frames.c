#include "reload/swift/frames.h"

#include "reload/swift/symbols.h"

#include <unistd.h>

enum { SIZE_OFFSET = 4, GRACE_US = 20000 };

/* Twice what is needed, so that the next edits fit and cost no wait. */
static bool plan_room(fl_swift_review *review, const fl_app_symbol *record, fl_plan *ahead,
                      fl_error *error) {
    const fl_app_symbol *live = fl_swift_live(review, record->name);
    if (!live) {
        return true;
    }
    fl_patch *patch = review->patch;
    uint64_t needed = fl_swift_u32(review, fl_swift_after(fl_swift_place_of(record), SIZE_OFFSET));
    uint32_t size = fl_swift_u32(review, fl_swift_after(fl_swift_place_of(live), SIZE_OFFSET));
    if (needed > size && patch->connection &&
        !fl_connection_read(patch->connection, live->address + SIZE_OFFSET, &size, sizeof size,
                            error)) {
        return false;
    }
    uint64_t contents = (2 * needed) << 32 | fl_swift_u32(review, fl_swift_place_of(live));
    fl_plan_pointer write = {fl_in_app(live->address), fl_in_app(contents), FL_SLOT_POINTER};
    return needed <= size ||
           (fl_vec_push(&patch->plan->replacements, write) &&
            fl_vec_push(&ahead->bindings, write)) ||
           fl_fail_memory(error);
}

/* A thread that has just read an old size gets time to make its call, which reaches the old code.
 */
static bool send_ahead(fl_connection *connection, const fl_plan *ahead, fl_error *error) {
    fl_applied applied;
    if (!fl_connection_apply(connection, ahead, &applied, error)) {
        return false;
    }
    usleep(GRACE_US);
    return true;
}

bool fl_swift_enlarge_frames(fl_swift_review *review, fl_error *error) {
    fl_plan ahead = {0};
    bool ok = true;
    for (size_t i = 0; i < review->linked->symbols.count && ok; i++) {
        const fl_app_symbol *symbol = &review->linked->symbols.items[i];
        ok = !fl_str_ends(symbol->name, "Tu") ||
             fl_swift_role_of(symbol->name, false) != FL_SWIFT_SHARED ||
             plan_room(review, symbol, &ahead, error);
    }
    fl_connection *connection = review->patch->connection;
    ok = ok && (!connection || !ahead.bindings.count || send_ahead(connection, &ahead, error));
    fl_plan_free(&ahead);
    return ok;
}
