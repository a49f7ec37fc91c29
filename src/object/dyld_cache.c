#include "object/dyld_cache.h"

#include "base/cursor.h"
#include "base/file.h"
#include "base/path.h"
#include "base/sort.h"

enum { MAPPING_SIZE = 32, IMAGE_SIZE = 32, SUFFIX_SIZE = 32 };
enum { MAX_SUB_CACHES = 1024, MAX_MAPPINGS = 64, MAX_IMAGES = 1 << 16, MAX_PATH_SIZE = 1024 };
enum { BUDGET_PER_BYTE = 4, MIN_BUDGET = 16 << 20 };

static fl_cursor table_cursor(fl_bytes file, fl_dyld_table table, size_t item_size) {
    fl_cursor cursor = fl_cursor_at(file, table.offset, false);
    return fl_read_cursor(&cursor, table.count * item_size);
}

static bool is_part_suffix(fl_str suffix) {
    return fl_str_is(suffix, ".symbols") || fl_str_starts(suffix, ".dyld") ||
           (suffix.len > 1 && suffix.ptr[0] == '.' && fl_is_digit(suffix.ptr[1]));
}

/* Sub-caches repeat the main file's list of images, so only the name is a sure sign. */
bool fl_dyld_cache_is_part(const char *path, fl_bytes file, fl_buffer *main_path) {
    fl_dyld_header header;
    if (!fl_dyld_header_read(file, &header, NULL) || !header.may_be_split ||
        header.sub_caches.count) {
        return false;
    }
    fl_str name = fl_path_basename(fl_str_of(path));
    main_path->len = 0;
    for (size_t dot = name.len; dot-- > 0;) {
        if (is_part_suffix(fl_str_drop(name, dot))) {
            main_path->len = 0;
            fl_put_str(main_path, fl_str_drop_last(fl_str_of(path), name.len - dot));
            if (fl_is_file(fl_buffer_cstring(main_path))) {
                return true;
            }
        }
    }
    return main_path->len && fl_str_starts(name, "dyld_");
}

static bool read_images(fl_dyld_cache *cache, fl_bytes file, const fl_dyld_header *header,
                        fl_error *error) {
    /* This list has the UUIDs, and leaves out the aliases that the older one has. */
    bool has_ids = header->image_texts.count;
    fl_dyld_table table = has_ids ? header->image_texts : header->images;
    if (table.count > MAX_IMAGES) {
        return fl_fail(error, "damaged: more images than the limit of 65,536");
    }
    fl_cursor list = table_cursor(file, table, IMAGE_SIZE);
    if (list.failed || !fl_cursor_left(&list)) {
        return fl_fail(error, "truncated or damaged: the dyld shared cache has no list of images");
    }
    while (fl_cursor_left(&list)) {
        fl_dyld_image image = {0};
        fl_read_into(&list, image.id.bytes, has_ids ? sizeof image.id.bytes : 0);
        image.address = fl_read_u64(&list);
        fl_skip(&list, has_ids ? 4 : 16);
        fl_cursor path = fl_cursor_at(file, fl_read_u32(&list), false);
        fl_skip(&list, has_ids ? 0 : 4);
        image.path = fl_read_padded_string(&path, fl_min(fl_cursor_left(&path), MAX_PATH_SIZE));
        if (!fl_vec_push(&cache->images, image)) {
            return fl_fail_memory(error);
        }
    }
    if (!fl_vec_sort(&cache->images)) {
        return fl_fail_memory(error);
    }
    size_t kept = 1;
    for (size_t i = 1; i < cache->images.count; i++) {
        if (cache->images.items[i].address != cache->images.items[kept - 1].address) {
            cache->images.items[kept++] = cache->images.items[i];
        }
    }
    cache->images.count = kept;
    return true;
}

static bool read_mappings(fl_dyld_cache *cache, fl_bytes file, const fl_dyld_header *header,
                          fl_error *error) {
    if (header->mappings.count > MAX_MAPPINGS) {
        return fl_fail(error, "damaged: more mappings than the limit of 64");
    }
    fl_cursor list = table_cursor(file, header->mappings, MAPPING_SIZE);
    if (list.failed) {
        return fl_fail(error, "truncated or damaged: the list of mappings does not fit the file");
    }
    while (fl_cursor_left(&list)) {
        fl_dyld_mapping mapping = {.address = fl_read_u64(&list)};
        uint64_t size = fl_read_u64(&list);
        if (!fl_bytes_slice(file, fl_read_u64(&list), size, &mapping.data)) {
            return fl_fail(error, "truncated: the file ends inside one of its mappings");
        }
        fl_skip(&list, 8);
        cache->base_address = cache->mappings.count ? cache->base_address : mapping.address;
        if (size && !fl_vec_push(&cache->mappings, mapping)) {
            return fl_fail_memory(error);
        }
    }
    return true;
}

static bool read_locals(fl_dyld_cache *cache, fl_bytes file, const fl_dyld_header *header,
                        fl_error *error) {
    fl_dyld_locals *locals = &cache->locals;
    fl_bytes chunk = {0};
    if (!header->local_symbols_offset || !header->local_symbols_size) {
        return true;
    }
    fl_bytes_slice(file, header->local_symbols_offset, header->local_symbols_size, &chunk);
    fl_cursor info = fl_cursor_of(chunk);
    fl_cursor symbols = fl_cursor_at(chunk, fl_read_u32(&info), false);
    fl_skip(&info, 4);
    fl_cursor names = fl_cursor_at(chunk, fl_read_u32(&info), false);
    locals->names = fl_read_bytes(&names, fl_read_u32(&info));
    locals->symbols = fl_read_bytes(&symbols, fl_cursor_left(&symbols));
    locals->has_wide_entries = header->has_wide_local_entries;
    uint64_t entry_size = locals->has_wide_entries ? 16 : 12;
    fl_cursor entries = fl_cursor_at(chunk, fl_read_u32(&info), false);
    locals->entries = fl_read_bytes(&entries, fl_min(fl_read_u32(&info), MAX_IMAGES) * entry_size);
    if (info.failed || symbols.failed || names.failed || entries.failed) {
        return fl_fail(error, "truncated or damaged: the local symbols do not fit the file");
    }
    for (uint64_t at = 0; at < locals->entries.len; at += entry_size) {
        fl_cursor entry = fl_cursor_at(locals->entries, at, false);
        uint64_t image = fl_read_word(&entry, locals->has_wide_entries);
        if (fl_read_u64(&entry) && !fl_map_put(&locals->entry_by_image, image, at + 1)) {
            return fl_fail_memory(error);
        }
    }
    return true;
}

static bool map_file(fl_dyld_cache *cache, const char *path, fl_dyld_header *header,
                     fl_error *error) {
    fl_bytes file;
    if (!fl_file_map(path, &file, NULL)) {
        return fl_fail(error, "%s", fl_is_file(path) ? "cannot be read" : "missing");
    }
    if (!fl_vec_push(&cache->files, file)) {
        fl_file_unmap(&file);
        return fl_fail_memory(error);
    }
    cache->budget += (int64_t)file.len * BUDGET_PER_BYTE;
    return fl_dyld_header_read(file, header, error);
}

typedef bool part_reader(fl_dyld_cache *cache, fl_bytes file, const fl_dyld_header *header,
                         fl_error *error);

static bool open_part(fl_dyld_cache *cache, fl_str stem, fl_str suffix, fl_uuid id,
                      part_reader *read_part, fl_error *error) {
    fl_buffer path = {0};
    fl_printf(&path, "%.*s%.*s", FL_STR_ARG(stem), FL_STR_ARG(suffix));
    fl_dyld_header header;
    fl_error cause;
    bool ok =
        map_file(cache, fl_buffer_cstring(&path), &header, &cause) &&
        (fl_uuid_eq(header.id, id) || fl_fail(&cause, "from another cache: its UUID is %s, not %s",
                                              fl_uuid_format(header.id, FL_UUID_APPLE).text,
                                              fl_uuid_format(id, FL_UUID_APPLE).text)) &&
        read_part(cache, *fl_vec_last(&cache->files), &header, &cause);
    if (!ok) {
        fl_error_set(error, "part %.*s: %s", FL_STR_ARG(fl_path_basename(fl_buffer_str(&path))),
                     cause.message);
    }
    fl_buffer_free(&path);
    return ok;
}

static bool open_sub_caches(fl_dyld_cache *cache, fl_str stem, const fl_dyld_header *header,
                            fl_error *error) {
    if (header->sub_caches.count > MAX_SUB_CACHES) {
        return fl_fail(error, "damaged: more sub-caches than the limit of 1,024");
    }
    size_t suffix_size = header->names_its_sub_caches ? SUFFIX_SIZE : 0;
    fl_cursor list =
        table_cursor(cache->files.items[0], header->sub_caches, sizeof(fl_uuid) + 8 + suffix_size);
    fl_buffer suffix = {0};
    bool ok = !list.failed || fl_fail(error, "damaged: the list of sub-caches does not fit");
    for (unsigned number = 1; ok && fl_cursor_left(&list); number++) {
        fl_uuid id = {{0}};
        fl_read_into(&list, id.bytes, sizeof id.bytes);
        fl_skip(&list, 8);
        suffix.len = 0;
        if (suffix_size) {
            fl_put_str(&suffix, fl_read_padded_string(&list, suffix_size));
        } else {
            fl_printf(&suffix, ".%u", number);
        }
        fl_str text = fl_buffer_str(&suffix);
        ok = text.len && fl_str_find_char(text, '/') == FL_NOT_FOUND
                 ? open_part(cache, stem, text, id, read_mappings, error)
                 : fl_fail(error, "damaged: sub-cache %u has no usable suffix", number);
    }
    fl_buffer_free(&suffix);
    return ok;
}

bool fl_dyld_cache_open(fl_dyld_cache *cache, const char *path, fl_error *error) {
    *cache = (fl_dyld_cache){.budget = MIN_BUDGET};
    fl_dyld_header header;
    if (!map_file(cache, path, &header, error)) {
        return false;
    }
    cache->arch = header.arch;
    fl_bytes file = cache->files.items[0];
    /* The development variant of a main file shares its parts with the customer's. */
    fl_str stem = fl_str_of(path);
    if (header.names_its_sub_caches && fl_str_ends(stem, ".development")) {
        stem = fl_str_drop_last(stem, strlen(".development"));
    }
    return read_images(cache, file, &header, error) && read_mappings(cache, file, &header, error) &&
           open_sub_caches(cache, stem, &header, error) &&
           (fl_uuid_is_set(header.symbols_file_id)
                ? open_part(cache, stem, FL_STR(".symbols"), header.symbols_file_id, read_locals,
                            error)
                : read_locals(cache, file, &header, error)) &&
           (fl_vec_sort(&cache->mappings) || fl_fail_memory(error));
}

void fl_dyld_cache_close(fl_dyld_cache *cache) {
    for (size_t i = 0; i < cache->files.count; i++) {
        fl_file_unmap(&cache->files.items[i]);
    }
    fl_vec_free(&cache->files);
    fl_vec_free(&cache->mappings);
    fl_vec_free(&cache->images);
    fl_map_free(&cache->locals.entry_by_image);
}

fl_bytes fl_dyld_cache_bytes_at(const fl_dyld_cache *cache, uint64_t address) {
    size_t count = fl_vec_count_up_to(&cache->mappings, address);
    if (!count) {
        return (fl_bytes){0};
    }
    const fl_dyld_mapping *mapping = &cache->mappings.items[count - 1];
    fl_cursor cursor = fl_cursor_at(mapping->data, address - mapping->address, false);
    return fl_read_bytes(&cursor, fl_cursor_left(&cursor));
}

bool fl_dyld_cache_local_symbols(const fl_dyld_cache *cache, uint64_t image_address,
                                 size_t symbol_size, fl_bytes *symbols) {
    const fl_dyld_locals *locals = &cache->locals;
    /* Narrow entries hold a file offset, which in their one-file caches is the same distance. */
    uint64_t at_plus_one = fl_map_get(&locals->entry_by_image, image_address - cache->base_address);
    *symbols = (fl_bytes){0};
    if (!at_plus_one) {
        return true;
    }
    fl_cursor entry = fl_cursor_at(locals->entries, at_plus_one - 1, false);
    fl_read_word(&entry, locals->has_wide_entries);
    uint64_t first = fl_read_u32(&entry);
    uint64_t count = fl_read_u32(&entry);
    return fl_bytes_slice(locals->symbols, first * symbol_size, count * symbol_size, symbols);
}
