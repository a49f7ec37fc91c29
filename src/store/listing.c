#include "store/listing.h"

void fl_listing_free(fl_listing *listing) {
    fl_vec_free(&listing->rows);
    fl_map_free(&listing->said_problems);
    fl_arena_free(&listing->arena);
}

fl_listing_row fl_listing_row_of(const fl_catalog_entry *entry) {
    return (fl_listing_row){.id = entry->identity.id,
                            .age = entry->identity.age,
                            .arch = entry->identity.arch,
                            .name = entry->identity.name,
                            .path = entry->path};
}

fl_listing_row fl_listing_row_of_attachment(const fl_original *attachment, const char *path) {
    return (fl_listing_row){.id = attachment->identity.id,
                            .age = attachment->identity.age,
                            .arch = attachment->identity.arch,
                            .name = attachment->identity.name,
                            .path = path,
                            .is_attachment = true,
                            .kind = attachment->kind};
}

static fl_str keep(fl_listing *listing, fl_str text) {
    fl_str copy = fl_arena_str(&listing->arena, text);
    listing->out_of_memory |= !copy.ptr;
    return copy.ptr ? copy : FL_NO_STR;
}

void fl_listing_add(fl_listing *listing, fl_listing_row row) {
    if (row.problem) {
        uint64_t key = fl_str_hash(fl_str_of(row.problem));
        if (fl_map_get(&listing->said_problems, key)) {
            return;
        }
        listing->out_of_memory |= !fl_map_put(&listing->said_problems, key, 1);
        row.problem = keep(listing, fl_str_of(row.problem)).ptr;
    }
    row.name = keep(listing, row.name);
    row.path = keep(listing, fl_str_of(row.path)).ptr;
    listing->out_of_memory |= !fl_vec_push(&listing->rows, row);
}
