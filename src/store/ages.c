#include "store/ages.h"

#include "index/debug_id.h"
#include "store/holding.h"

#include <unistd.h>

bool fl_store_may_have_age(const char *store, fl_uuid id, uint32_t age) {
    return !age || fl_ages_agree(fl_store_holding(store, id).age, age);
}

bool fl_store_make_way(const char *store, const fl_identity *identity, fl_error *error) {
    uint32_t held = identity->age ? fl_store_holding(store, identity->id).age : 0;
    if (fl_ages_agree(held, identity->age)) {
        return true;
    }
    if (held > identity->age) {
        return fl_fail(error, "the store has a later build with its GUID, %s",
                       fl_debug_id_format(identity->id, held, FL_UUID_APPLE).text);
    }
    fl_buffer path = {0};
    for (fl_original_kind kind = 0; kind < FL_ORIGINAL_KIND_COUNT; kind++) {
        fl_store_original_path(&path, store, identity->id, kind);
        unlink(fl_buffer_cstring(&path));
    }
    fl_store_unwind_path(&path, store, identity->id);
    unlink(fl_buffer_cstring(&path));
    /* The index goes last, since it tells the age of the rest. */
    fl_store_index_path(&path, store, identity->id);
    unlink(fl_buffer_cstring(&path));
    fl_buffer_free(&path);
    return true;
}
