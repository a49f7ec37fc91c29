#include "store/original.h"

#include "base/path.h"
#include "store/mapping_identity.h"

fl_original_kind fl_original_kind_of(const fl_object *object) {
    if (object->format == FL_OBJECT_BREAKPAD) {
        return FL_ORIGINAL_BREAKPAD;
    }
    for (size_t i = 0; i < object->sections.count; i++) {
        const fl_section *section = &object->sections.items[i];
        if (section->is_code && section->data.len) {
            return FL_ORIGINAL_EXECUTABLE;
        }
    }
    return FL_ORIGINAL_DEBUG_INFO;
}

bool fl_original_open_image(fl_original *original, const fl_catalog_entry *entry,
                            fl_zip_bookmark *bookmark, fl_error *error) {
    *original = (fl_original){0};
    if (!fl_catalog_entry_check(entry, error)) {
        return false;
    }
    if (!fl_catalog_entry_open_file(entry, bookmark, &original->file, error)) {
        return fl_fail_in(error, entry->path);
    }
    original->kind = fl_original_kind_of(&original->file.object);
    original->identity = original->file.identity;
    original->contents = original->file.image;
    return true;
}

static bool read_source_bundle(fl_original *original, fl_error *error) {
    original->bundle = fl_source_bundle_open_bytes(original->contents, error);
    if (!original->bundle) {
        return false;
    }
    original->identity = *fl_source_bundle_identity(original->bundle);
    return fl_uuid_is_set(original->identity.id) ||
           fl_fail(error, "a source bundle that names no image");
}

static bool read_attachment(fl_original *original, fl_error *error) {
    fl_str text = fl_bytes_as_str(original->contents);
    switch (original->kind) {
    case FL_ORIGINAL_SOURCE_BUNDLE:
        return read_source_bundle(original, error);
    case FL_ORIGINAL_PROGUARD:
        return fl_identify_mapping(text, &original->identity.id, error);
    case FL_ORIGINAL_UUID_MAP:
        return fl_read_original_id(text, &original->map_id) || fl_fail(error, "names no UUID");
    default:
        return fl_str_find(fl_str_take(text, 64), "BCSymbolMap Version") != FL_NOT_FOUND ||
               fl_fail(error, "not a BCSymbolMap");
    }
}

bool fl_original_open_attachment(fl_original *original, const fl_attached_file *attachment,
                                 fl_zip_bookmark *bookmark, fl_error *error) {
    *original = (fl_original){.kind = attachment->kind,
                              .identity = {.id = attachment->id,
                                           .format = FL_OBJECT_MACHO,
                                           .name = fl_path_basename(fl_str_of(attachment->path))}};
    bool ok = fl_whereabouts_map(&attachment->where, attachment->path, bookmark,
                                 &original->file.mapping, error);
    original->contents = original->file.mapping;
    return (ok && read_attachment(original, error)) || fl_fail_in(error, attachment->path);
}

void fl_original_close(fl_original *original) {
    fl_source_bundle_close(original->bundle);
    fl_debug_file_close(&original->file);
    *original = (fl_original){0};
}
