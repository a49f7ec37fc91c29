#include "store/unified.h"

#include "base/file.h"
#include "base/json_writer.h"
#include "base/output_file.h"
#include "base/path.h"
#include "io/digest.h"

#include <time.h>
#include <zstd.h>

void fl_put_unified_id(fl_buffer *out, const fl_identity *identity) {
    fl_bytes code_id = fl_code_id_of(identity);
    if (code_id.len > 1 && !identity->age) {
        fl_put_hex_bytes(out, code_id);
    } else {
        /* Breakpad's form: the UUID and an age. */
        fl_printf(out, "%s%x", fl_uuid_format(identity->id, FL_UUID_PLAIN).text, identity->age);
    }
}

static void start_path(fl_buffer *path, const char *root, const fl_identity *identity) {
    fl_buffer id = {0};
    fl_put_unified_id(&id, identity);
    fl_str digits = fl_buffer_str(&id);
    path->len = 0;
    path->failed |= id.failed;
    fl_printf(path, "%s/%.*s/%.*s/", root, FL_STR_ARG(fl_str_take(digits, 2)),
              FL_STR_ARG(fl_str_drop(digits, 2)));
    fl_buffer_free(&id);
}

void fl_unified_path(fl_buffer *path, const fl_unified_folder *folder, const fl_identity *identity,
                     fl_original_kind kind) {
    start_path(path, folder->root, identity);
    fl_put(path, fl_original_name(kind));
}

static bool put_with_folders(fl_buffer *path, fl_str contents, fl_error *error) {
    fl_buffer folder = {0};
    fl_put_str(&folder, fl_path_dirname(fl_buffer_str(path)));
    bool ok = fl_make_folders(fl_buffer_cstring(&folder), error) &&
              fl_output_file_put(fl_buffer_cstring(path), contents, error);
    fl_buffer_free(&folder);
    return ok;
}

static bool put_json(fl_buffer *path, fl_buffer *json, fl_error *error) {
    fl_json_close(json, '}');
    fl_json_end_line(json);
    bool ok =
        json->failed ? fl_fail_memory(error) : put_with_folders(path, fl_buffer_str(json), error);
    fl_buffer_free(json);
    return ok;
}

static const char *format_word(const fl_original *original) {
    if (original->kind != FL_ORIGINAL_EXECUTABLE && original->kind != FL_ORIGINAL_DEBUG_INFO) {
        return fl_original_name(original->kind);
    }
    static const char *const words[] = {[FL_OBJECT_MACHO] = "macho",
                                        [FL_OBJECT_ELF] = "elf",
                                        [FL_OBJECT_PDB] = "pdb",
                                        [FL_OBJECT_PE] = "pe"};
    return words[original->identity.format];
}

static bool put_meta(fl_buffer *path, const fl_original *original, fl_error *error) {
    fl_buffer json = {0};
    fl_json_open(&json, NULL, '{');
    fl_json_put_text(&json, "name", original->identity.name);
    fl_json_put_word(&json, "arch", fl_arch_traits_of(original->identity.arch)->name);
    fl_json_put_word(&json, "file_format", format_word(original));
    size_t length = path->len;
    fl_put(path, ".meta");
    bool ok = put_json(path, &json, error);
    path->len = length;
    return ok;
}

static bool put_contents(fl_buffer *path, fl_bytes contents, int zstd_level, fl_error *error) {
    if (!zstd_level) {
        return put_with_folders(path, fl_bytes_as_str(contents), error);
    }
    size_t bound = ZSTD_compressBound(contents.len);
    char *packed = malloc(bound);
    size_t size = packed ? ZSTD_compress(packed, bound, contents.ptr, contents.len, zstd_level) : 0;
    bool ok = size && !ZSTD_isError(size) ? put_with_folders(path, (fl_str){packed, size}, error)
                                          : fl_fail_memory(error);
    free(packed);
    return ok;
}

bool fl_unified_put(const fl_unified_folder *folder, const fl_original *original, bool *was_there,
                    fl_error *error) {
    fl_buffer path = {0};
    fl_unified_path(&path, folder, &original->identity, original->kind);
    *was_there = fl_is_file(fl_buffer_cstring(&path));
    /* The file comes last, so that a run that was cut short is completed by the next. */
    bool ok = *was_there || (put_meta(&path, original, error) &&
                             put_contents(&path, original->contents, folder->zstd_level, error));
    if (ok && folder->bundle_id) {
        start_path(&path, folder->root, &original->identity);
        fl_printf(&path, "refs/%s", folder->bundle_id);
        ok = fl_is_file(fl_buffer_cstring(&path)) || put_with_folders(&path, FL_NO_STR, error);
    }
    fl_buffer_free(&path);
    return ok;
}

bool fl_unified_put_bundle(const fl_unified_folder *folder, fl_str ids, fl_error *error) {
    char timestamp[sizeof "2000-01-01T00:00:00Z"] = "";
    strftime(timestamp, sizeof timestamp, "%Y-%m-%dT%H:%M:%SZ",
             gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    fl_buffer json = {0};
    fl_json_open(&json, NULL, '{');
    fl_json_put_text(&json, "name", fl_str_of(folder->bundle_id));
    fl_json_put_word(&json, "timestamp", timestamp);
    fl_json_open(&json, "debug_ids", '[');
    while (ids.len) {
        fl_json_put_text(&json, NULL, fl_str_next_part(&ids, '\n'));
    }
    fl_json_close(&json, ']');
    fl_buffer path = {0};
    fl_printf(&path, "%s/bundles/%s", folder->root, folder->bundle_id);
    bool ok = put_json(&path, &json, error);
    fl_buffer_free(&path);
    return ok;
}
