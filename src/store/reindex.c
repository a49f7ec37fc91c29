#include "store/reindex.h"

#include "base/file.h"
#include "store/deposit.h"

static bool open_image(const char *store, fl_uuid id, fl_original_kind kind, fl_debug_file *file) {
    fl_buffer path = {0};
    fl_store_original_path(&path, store, id, kind);
    bool is_open = fl_debug_file_open_by_id(file, fl_buffer_cstring(&path), id);
    fl_buffer_free(&path);
    return is_open;
}

static fl_bytes map_attachment(const char *store, fl_uuid id, fl_original_kind kind) {
    fl_buffer path = {0};
    fl_bytes mapping;
    fl_store_original_path(&path, store, id, kind);
    fl_file_map(fl_buffer_cstring(&path), &mapping, NULL);
    fl_buffer_free(&path);
    return mapping;
}

static fl_bytes map_symbol_map(const char *store, fl_uuid id) {
    fl_bytes plist = map_attachment(store, id, FL_ORIGINAL_UUID_MAP);
    fl_uuid map_id;
    bool was_compiled_again = fl_read_original_id(fl_bytes_as_str(plist), &map_id);
    fl_file_unmap(&plist);
    return map_attachment(store, was_compiled_again ? map_id : id, FL_ORIGINAL_SYMBOL_MAP);
}

static bool open_originals(const char *store, fl_uuid id, fl_debug_file *file,
                           fl_extra_files *extras) {
    if (!open_image(store, id, FL_ORIGINAL_DEBUG_INFO, file)) {
        return open_image(store, id, FL_ORIGINAL_EXECUTABLE, file);
    }
    if (open_image(store, id, FL_ORIGINAL_EXECUTABLE, &extras->binary) &&
        !fl_is_binary_of(&extras->binary.identity, &file->identity)) {
        fl_debug_file_close(&extras->binary);
    }
    return true;
}

bool fl_store_reindex(const char *store, fl_used_extras used, unsigned threads, fl_listing_row *row,
                      fl_error *error) {
    fl_debug_file file = {0};
    fl_extra_files extras = {.is_confined = true};
    row->outcome = FL_ONLY_SEEN;
    if (!open_originals(store, row->id, &file, &extras)) {
        return true;
    }
    extras.symbol_map = map_symbol_map(store, row->id);
    if ((used.binary || !extras.binary.object.format) &&
        (used.symbol_map || !extras.symbol_map.len)) {
        fl_debug_file_close(&file);
        fl_extra_files_close(&extras);
        return true;
    }
    row->arch = file.identity.arch;
    file.identity.name = row->name;
    fl_symbols *symbols = fl_symbols_create(&file, &extras, store, error);
    bool ok = symbols && fl_store_deposit(store, symbols, threads, row, error);
    fl_symbols_destroy(symbols);
    return ok;
}

/* The table that finds ids by an image's name serves for a map's UUID as well. */
bool fl_store_note_map_user(const char *store, fl_uuid map_id, fl_uuid id, fl_error *error) {
    fl_uuid_text name = fl_uuid_format(map_id, FL_UUID_APPLE);
    return fl_store_note_name(store, fl_str_of(name.text), id, error);
}

void fl_store_map_users_path(fl_buffer *path, const char *store, fl_uuid map_id) {
    fl_uuid_text name = fl_uuid_format(map_id, FL_UUID_APPLE);
    fl_store_name_folder(path, store, fl_str_of(name.text));
}

void fl_store_visit_map_users(const char *store, fl_uuid map_id, fl_id_visitor *visit,
                              void *context) {
    fl_uuid_text name = fl_uuid_format(map_id, FL_UUID_APPLE);
    visit(context, map_id);
    fl_store_visit_named(store, fl_str_of(name.text), visit, context);
}
