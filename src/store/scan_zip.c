#include "store/scan_zip.h"

#include "base/cursor.h"
#include "base/file.h"
#include "store/mapping_identity.h"
#include "store/scan_scripts.h"
#include "store/source_bundle.h"

#include <inttypes.h>

enum { MAX_ZIP_DEPTH = 3, MAX_HEADERS_SIZE = 1 << 20, MAX_KEPT_MAPPINGS = 64 };

bool fl_is_archive(const char *path, fl_bytes magic) {
    fl_str name = fl_str_of(path);
    return fl_zip_has_magic(magic) && (fl_str_iends(name, ".zip") || fl_str_iends(name, ".ipa"));
}

/* A file counts when it is found, though it may be unpacked only later. */
static bool count_size(fl_scan_state *s, const fl_archive_reader *zip, fl_error *cause) {
    uint64_t room = s->unpacked_size_limit - s->catalog->unpacked_size;
    if (zip->size > room) {
        return fl_fail(cause, "unpacks to more than the limit: %" PRIu64 " bytes are left for it",
                       room);
    }
    s->catalog->unpacked_size += zip->size;
    return true;
}

/* A thin Mach-O file is identified from its load commands, and unpacked only if it is needed. */
static bool add_packed_macho(fl_scan_state *s, fl_archive_reader *zip, const char *path,
                             fl_bytes archive, fl_bytes magic, fl_error *cause) {
    uint8_t *headers = malloc(MAX_HEADERS_SIZE);
    if (!headers) {
        return fl_fail_memory(cause);
    }
    memcpy(headers, magic.ptr, magic.len);
    fl_cursor commands_size = fl_cursor_at(magic, 20, magic.ptr[0] == 0xfe);
    size_t size = fl_min(fl_read_u32(&commands_size), MAX_HEADERS_SIZE - magic.len);
    bool ok = fl_archive_reader_read(zip, headers + magic.len, &size, cause);
    if (ok) {
        fl_scan_add_images(s, path, (fl_bytes){headers, magic.len + size},
                           (fl_whereabouts){.bytes = archive, .zip_member = zip->number});
    }
    free(headers);
    return ok;
}

static bool add_packed_plist(fl_scan_state *s, fl_archive_reader *zip, const char *path,
                             fl_whereabouts where, fl_error *cause) {
    char text[FL_MAX_UUID_PLIST_SIZE];
    size_t size = sizeof text;
    return fl_archive_reader_read(zip, text, &size, cause) &&
           (fl_symbol_maps_add_plist(&s->catalog->symbol_maps, path, where, (fl_str){text, size}) ||
            fl_fail_memory(cause));
}

static bool scan_member(fl_scan_state *s, fl_archive_reader *zip, const char *path,
                        fl_bytes archive, fl_error *cause) {
    fl_whereabouts packed = {.bytes = archive, .zip_member = zip->number};
    if (fl_is_uuid_plist(path)) {
        s->found_companion = true;
        return count_size(s, zip, cause) && add_packed_plist(s, zip, path, packed, cause);
    }
    if (fl_is_symbol_map(path)) {
        s->found_companion = true;
        return count_size(s, zip, cause) &&
               (fl_symbol_maps_add(&s->catalog->symbol_maps, path, packed) ||
                fl_fail_memory(cause));
    }
    if (fl_is_called_mapping(path)) {
        return count_size(s, zip, cause) && fl_scan_mapping(s, path, packed);
    }
    uint8_t start[FL_SCAN_MAGIC_SIZE];
    fl_bytes magic = {start, sizeof start};
    if (!fl_archive_reader_read(zip, start, &magic.len, cause)) {
        return false;
    }
    if (fl_source_bundle_has_magic(magic)) {
        s->found_companion = true;
        return count_size(s, zip, cause) &&
               (fl_catalog_add_source_bundle(s->catalog, path, packed) || fl_fail_memory(cause));
    }
    if (fl_is_script_or_map(path, magic)) {
        return count_size(s, zip, cause) && fl_scan_script(s, path, magic, packed);
    }
    if (fl_macho_is_thin(magic)) {
        return count_size(s, zip, cause) && add_packed_macho(s, zip, path, archive, magic, cause);
    }
    if (fl_dyld_cache_has_magic(magic)) {
        return fl_fail(cause, "a dyld shared cache cannot be read inside a zip: unpack it first");
    }
    bool is_nested = fl_is_archive(path, magic);
    if (!is_nested && !fl_debug_file_has_magic(magic)) {
        return !fl_is_meant_as_debug_file(path) ||
               fl_fail(cause, "not a Mach-O file, an ELF file or a Faultline index");
    }
    if (is_nested && s->zip_depth >= MAX_ZIP_DEPTH) {
        return fl_fail(cause, "zip archives are nested more than the limit of %d deep",
                       MAX_ZIP_DEPTH);
    }
    fl_bytes contents = {0};
    bool unpacked =
        count_size(s, zip, cause) && fl_archive_reader_unpack(zip, magic, &contents, cause);
    if (unpacked && !is_nested && s->catalog->mappings.count >= MAX_KEPT_MAPPINGS) {
        /* It is unpacked again if it is needed. */
        fl_scan_add_images(s, path, contents, packed);
        fl_file_unmap(&contents);
    } else if (unpacked && fl_scan_keep_mapping(s, contents)) {
        if (is_nested) {
            fl_scan_zip(s, path, contents);
        } else {
            fl_scan_add_images(s, path, contents, (fl_whereabouts){.bytes = contents});
        }
    }
    return unpacked;
}

void fl_scan_zip(fl_scan_state *s, const char *path, fl_bytes archive) {
    fl_archive_reader zip;
    fl_error cause;
    fl_buffer member_path = {0};
    bool opened = fl_archive_reader_open(&zip, archive, &cause);
    if (!s->zip_depth++) {
        const fl_catalog *catalog = s->catalog;
        uint64_t own = catalog->unpacked_size + fl_archive_size_limit(archive.len);
        s->unpacked_size_limit =
            catalog->max_unpacked_size ? fl_min(own, catalog->max_unpacked_size) : own;
    }
    while (opened && fl_archive_reader_next(&zip, &cause)) {
        member_path.len = 0;
        fl_printf(&member_path, "%s/%.*s", path, FL_STR_ARG(zip.name));
        if (!scan_member(s, &zip, fl_buffer_cstring(&member_path), archive, &cause)) {
            fl_scan_add_problem(s, fl_buffer_cstring(&member_path), &cause);
            zip.failed = false;
        }
    }
    if (!opened || zip.failed) {
        fl_scan_add_problem(s, path, &cause);
    }
    s->zip_depth--;
    fl_buffer_free(&member_path);
    fl_archive_reader_close(&zip);
}
