#include "cli/run/symbol_upload.h"

#include "cli/symbols_upload.h"
#include "console/messages.h"

#include <unistd.h>

static bool holds_a_frame(const fl_record_image *image, const fl_record *record) {
    for (size_t i = 0; i < record->thread_count; i++) {
        const fl_record_thread *thread = &record->threads[i];
        for (size_t j = 0; j < thread->frame_count; j++) {
            if (thread->frames[j] - image->address < image->size) {
                return true;
            }
        }
    }
    return false;
}

static void warn(const fl_record_image *image, const char *cause) {
    fl_warn("the symbols of %.*s were not uploaded: %s", FL_STR_ARG(image->path), cause);
}

static void send_image(const fl_symbol_upload *upload, const fl_record_image *image) {
    fl_listing listing = {0};
    const char *paths[] = {
        fl_arena_str(&listing.arena, image->path).ptr,
        fl_arena_printf(&listing.arena, "%.*s.dSYM", FL_STR_ARG(image->path)).ptr};
    fl_upload_request request = {.server = upload->server,
                                 .paths = paths,
                                 .path_count = paths[1] && access(paths[1], F_OK) == 0 ? 2 : 1,
                                 .makes_source_bundles = true};
    fl_error error;
    if (!(paths[0] ? fl_upload_files(&request, &listing, &error) : fl_fail_memory(&error))) {
        warn(image, error.message);
    }
    for (size_t i = 0; i < listing.rows.count; i++) {
        if (listing.rows.items[i].problem) {
            warn(image, listing.rows.items[i].problem);
        }
    }
    fl_listing_free(&listing);
}

void fl_symbol_upload_for(fl_symbol_upload *upload, const fl_record *record) {
    for (size_t i = 0; i < record->image_count; i++) {
        const fl_record_image *image = &record->images[i];
        uint64_t key = fl_uuid_hash(image->uuid);
        if (!image->is_system && !fl_map_get(&upload->tried, key) && holds_a_frame(image, record) &&
            fl_map_put(&upload->tried, key, 1)) {
            send_image(upload, image);
        }
    }
}

void fl_symbol_upload_free(fl_symbol_upload *upload) {
    fl_map_free(&upload->tried);
}
