#include "store/debug_file.h"

#include "base/file.h"
#include "debuginfo/breakpad/header.h"
#include "debuginfo/format.h"
#include "debuginfo/formats.h"
#include "indexer/plan.h"

#include <inttypes.h>

bool fl_debug_file_has_magic(fl_bytes file) {
    return fl_index_has_magic(file) || fl_object_has_magic(file) || fl_debug_format_by_magic(file);
}

static bool open_object(fl_bytes image, fl_object *object, fl_error *error) {
    const fl_debug_format *format = fl_debug_format_by_magic(image);
    if (!format && !fl_object_has_magic(image) && fl_breakpad_seems_spoilt(image)) {
        return fl_fail(error, "a Breakpad file must start with its MODULE record, in upper case");
    }
    if (!format) {
        return fl_object_open(image, object, error);
    }
    *object = (fl_object){.format = format->format, .contents = image};
    return format->identify(object, error);
}

bool fl_debug_file_open(fl_debug_file *file, fl_bytes image, fl_str name, fl_error *error) {
    *file = (fl_debug_file){.image = image, .is_index = fl_index_has_magic(image)};
    if (file->is_index ? !fl_index_open(image, &file->index, error)
                       : !open_object(image, &file->object, error)) {
        return false;
    }
    file->identity = file->is_index ? file->index.identity : fl_identity_of(&file->object, name);
    return true;
}

bool fl_debug_file_open_cached(fl_debug_file *file, fl_dyld_cache *cache, size_t index, fl_str name,
                               fl_error *error) {
    *file = (fl_debug_file){0};
    if (!fl_dyld_image_open(cache, index, &file->object, &file->cached_symbols, error)) {
        return false;
    }
    file->identity = fl_identity_of(&file->object, name);
    return true;
}

void fl_debug_file_close(fl_debug_file *file) {
    fl_joined_symbols_free(&file->cached_symbols);
    fl_object_close(&file->object);
    fl_file_unmap(&file->mapping);
    *file = (fl_debug_file){0};
}

bool fl_is_binary_of(const fl_identity *binary, const fl_identity *dsym) {
    /* A shared cache moves an image, and keeps its UUID. */
    return binary->format != FL_OBJECT_BREAKPAD && !(binary->features & FL_HAS_DEBUG_INFO) &&
           binary->link_address == dsym->link_address;
}

size_t fl_debug_file_symbol_count(const fl_debug_file *file) {
    if (file->is_index) {
        /* Its functions would count those with no name too. */
        return file->index.text.entry_count;
    }
    if (file->object.format == FL_OBJECT_BREAKPAD) {
        return fl_breakpad_symbol_count(&file->object);
    }
    if (file->object.format == FL_OBJECT_PDB || file->object.format == FL_OBJECT_PE) {
        /* Headers do not tell, but a PDB names all that its program does. */
        size_t estimate = file->object.format == FL_OBJECT_PDB ? SIZE_MAX : 1;
        return file->object.features & FL_HAS_SYMBOLS ? estimate : 0;
    }
    size_t wide_size = file->object.format == FL_OBJECT_ELF ? 24 : 16;
    size_t narrow_size = file->object.format == FL_OBJECT_ELF ? 16 : 12;
    return file->object.symbol_entries.len / (file->object.is_64_bit ? wide_size : narrow_size);
}

bool fl_debug_file_check(const fl_debug_file *file, fl_error *error) {
    if (file->object.truncated_from) {
        return fl_fail(error, "truncated: its headers call for %" PRIu64 " bytes",
                       file->object.truncated_from);
    }
    if (file->object.is_relocatable) {
        return fl_fail(error, "an object file that has not been linked: give the program or its "
                              "debug file");
    }
    return true;
}

bool fl_debug_file_open_by_id(fl_debug_file *file, const char *path, fl_uuid id) {
    fl_bytes mapping = {0};
    fl_slices slices = {0};
    bool is_readable =
        fl_file_map(path, &mapping, NULL) && fl_object_slices(mapping, &slices, NULL);
    for (size_t i = 0; is_readable && i < slices.count; i++) {
        if (fl_debug_file_open(file, slices.items[i], FL_NO_STR, NULL) && !file->is_index &&
            (!fl_uuid_is_set(id) || fl_uuid_eq(file->identity.id, id)) &&
            fl_debug_file_check(file, NULL)) {
            file->mapping = mapping;
            return true;
        }
        fl_debug_file_close(file);
    }
    fl_file_unmap(&mapping);
    return false;
}
