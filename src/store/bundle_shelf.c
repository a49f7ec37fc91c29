#include "store/bundle_shelf.h"

/* Only its manifest tells a bundle's id. A folder can hold thousands, so none stays open here. */
static void learn_ids(fl_bundle_shelf *shelf, const fl_attachments *bundles) {
    fl_zip_bookmark bookmark = {0};
    while (shelf->read_count < bundles->count) {
        fl_original file;
        if (fl_original_open_attachment(&file, &bundles->items[shelf->read_count++], &bookmark,
                                        NULL) &&
            !fl_map_get(&shelf->numbers, fl_uuid_hash(file.identity.id))) {
            fl_map_put(&shelf->numbers, fl_uuid_hash(file.identity.id), shelf->read_count);
        }
        fl_original_close(&file);
    }
    fl_zip_bookmark_close(&bookmark);
}

static fl_source_bundle *open_and_keep(fl_bundle_shelf *shelf, const fl_attached_file *bundle) {
    fl_original file;
    if (!fl_original_open_attachment(&file, bundle, NULL, NULL) ||
        !fl_vec_push(&shelf->opened, file)) {
        fl_original_close(&file);
    }
    return file.bundle;
}

fl_source_bundle *fl_bundle_shelf_find(fl_bundle_shelf *shelf, const fl_catalog *catalog,
                                       fl_uuid id) {
    learn_ids(shelf, &catalog->source_bundles);
    uint64_t key = fl_uuid_hash(id);
    uint64_t number = fl_map_get(&shelf->numbers, key);
    fl_source_bundle *bundle = fl_map_get_pointer(&shelf->opened_by_id, key);
    if (number && !bundle) {
        bundle = open_and_keep(shelf, &catalog->source_bundles.items[number - 1]);
        if (bundle) {
            fl_map_put(&shelf->opened_by_id, key, (uintptr_t)bundle);
        }
    }
    return bundle && fl_uuid_eq(fl_source_bundle_identity(bundle)->id, id) ? bundle : NULL;
}

void fl_bundle_shelf_free(fl_bundle_shelf *shelf) {
    for (size_t i = 0; i < shelf->opened.count; i++) {
        fl_original_close(&shelf->opened.items[i]);
    }
    fl_vec_free(&shelf->opened);
    fl_map_free(&shelf->opened_by_id);
    fl_map_free(&shelf->numbers);
}
