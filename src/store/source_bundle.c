#include "store/source_bundle.h"

#include "base/cursor.h"
#include "base/file.h"
#include "base/path.h"
#include "index/debug_id.h"
#include "io/json_values.h"

#include <inttypes.h>
#include <pthread.h>

enum { MAX_FILES = 200000, MAX_MANIFEST_SIZE = 64 << 20, MAX_KEPT_TEXT = 4 << 20 };

typedef struct {
    const fl_zip_member *member;
    fl_str kept_text;
} source_file;

struct fl_source_bundle {
    fl_bytes mapping;
    fl_identity identity;
    uint8_t code_id[64];
    fl_zip_members members;
    fl_map files_by_path;

    pthread_mutex_t lock; /* guards the rest, and each file's kept text */
    fl_arena arena;
    size_t kept_size;
};

bool fl_source_bundle_has_magic(fl_bytes file) {
    return fl_str_starts(fl_bytes_as_str(file), FL_SOURCE_BUNDLE_MAGIC);
}

void fl_put_source_bundle_header(fl_buffer *out) {
    fl_put(out, FL_SOURCE_BUNDLE_MAGIC);
    fl_put_raw(out, &(uint32_t){FL_SOURCE_BUNDLE_VERSION}, sizeof(uint32_t));
}

/* The same for any spelling of the separators, and with or without `.` and `..`. */
static uint64_t path_key(fl_str path) {
    fl_buffer slashed = {0};
    fl_buffer clean = {0};
    fl_put_str(&slashed, path);
    for (size_t i = 0; i < slashed.len; i++) {
        slashed.data[i] = (char)(slashed.data[i] == '\\' ? '/' : slashed.data[i]);
    }
    fl_path_join_source(&clean, (fl_str[]){fl_buffer_str(&slashed)}, 1);
    uint64_t key = fl_str_hash(fl_buffer_str(&clean));
    fl_buffer_free(&slashed);
    fl_buffer_free(&clean);
    return key;
}

static fl_str unpack(const fl_zip_member *member, fl_arena *arena) {
    bool is_plausible = fl_zip_member_is_plausible(member);
    uint8_t *text = is_plausible ? fl_arena_alloc(arena, (size_t)member->size + 1, 1) : NULL;
    return text && fl_zip_member_unpack(member, text) ? (fl_str){(char *)text, member->size}
                                                      : FL_NO_STR;
}

static bool read_identity(fl_source_bundle *bundle, fl_json manifest) {
    fl_identity *identity = &bundle->identity;
    fl_str id = fl_json_text_at(manifest, "debug_id");
    identity->age = fl_uuid_eat(&id, &identity->id) ? fl_eat_age(&id) : 0;
    identity->arch = fl_arch_from_name(fl_json_text_at(manifest, "arch"));
    identity->build_id = fl_decode_hex(fl_json_text_at(manifest, "code_id"), bundle->code_id,
                                       sizeof bundle->code_id);
    identity->name =
        fl_arena_str(&bundle->arena, fl_path_basename(fl_json_text_at(manifest, "object_name")));
    return identity->name.ptr;
}

static bool read_files(fl_source_bundle *bundle, const fl_bundle_contents *contents) {
    FL_JSON_EACH (entry, fl_json_get(contents->manifest, "files")) {
        source_file file = {.member = fl_bundle_member(contents, fl_json_key(&entry))};
        /* A bundle of Java or Kotlin sources names them by package, in their URLs. */
        fl_str url = fl_json_text_at(entry.value, "url");
        fl_str path = fl_str_ends(url, ".jvm") ? url : fl_json_text_at(entry.value, "path");
        if (file.member && file.member->size <= FL_MAX_SOURCE_FILE_SIZE && path.len) {
            const void *kept = fl_arena_copy(&bundle->arena, &file, 1, sizeof file);
            if (!kept || !fl_map_put(&bundle->files_by_path, path_key(path), (uintptr_t)kept)) {
                return false;
            }
        }
    }
    return true;
}

static bool read_manifest(fl_bundle_contents *contents, fl_error *error) {
    const fl_zip_member *member = fl_bundle_member(contents, FL_STR(FL_SOURCE_BUNDLE_MANIFEST));
    if (!member) {
        return fl_fail(error, "a source bundle with no manifest");
    }
    if (member->size > MAX_MANIFEST_SIZE) {
        return fl_fail(error, "its manifest is larger than the limit of %d MiB",
                       MAX_MANIFEST_SIZE >> 20);
    }
    fl_arena scratch = {0};
    fl_str text = unpack(member, &scratch);
    const char *cause = NULL;
    contents->document = fl_json_parse(text.ptr, text.len, &contents->manifest, &cause);
    fl_arena_free(&scratch);
    return contents->document || fl_fail(error, "its manifest is damaged: %s", cause);
}

bool fl_bundle_contents_read(fl_bundle_contents *contents, fl_bytes file, fl_error *error) {
    fl_cursor header = fl_cursor_of(file);
    fl_bytes magic = fl_read_bytes(&header, strlen(FL_SOURCE_BUNDLE_MAGIC));
    uint32_t version = fl_read_u32(&header);
    if (!fl_source_bundle_has_magic(magic)) {
        return fl_fail(error, "not a source bundle");
    }
    if (version > FL_SOURCE_BUNDLE_VERSION) {
        return fl_fail(error, "a source bundle of version %" PRIu32 ", and only %d is known",
                       version, FL_SOURCE_BUNDLE_VERSION);
    }
    bool ok = fl_zip_list(file, MAX_FILES, &contents->members, error);
    for (size_t i = 0; ok && i < contents->members.count; i++) {
        const fl_zip_member *member = &contents->members.items[i];
        ok = fl_map_put(&contents->members_by_name, fl_str_hash(member->name), (uintptr_t)member) ||
             fl_fail_memory(error);
    }
    return ok && read_manifest(contents, error);
}

void fl_bundle_contents_free(fl_bundle_contents *contents) {
    fl_vec_free(&contents->members);
    fl_map_free(&contents->members_by_name);
    fl_json_destroy(contents->document);
}

static bool read_bundle(fl_source_bundle *bundle, fl_bytes file, fl_error *error) {
    fl_bundle_contents contents = {0};
    bool ok = fl_bundle_contents_read(&contents, file, error) &&
              ((read_identity(bundle, contents.manifest) && read_files(bundle, &contents)) ||
               fl_fail_memory(error));
    bundle->members = contents.members;
    contents.members = (fl_zip_members){0};
    fl_bundle_contents_free(&contents);
    return ok;
}

fl_source_bundle *fl_source_bundle_open_bytes(fl_bytes file, fl_error *error) {
    fl_source_bundle *bundle = calloc(1, sizeof *bundle);
    if (!bundle) {
        fl_fail_memory(error);
        return NULL;
    }
    pthread_mutex_init(&bundle->lock, NULL);
    if (!read_bundle(bundle, file, error)) {
        fl_source_bundle_close(bundle);
        return NULL;
    }
    return bundle;
}

fl_source_bundle *fl_source_bundle_open(const char *path, fl_error *error) {
    fl_bytes mapping;
    if (!fl_file_map(path, &mapping, error)) {
        return NULL;
    }
    fl_source_bundle *bundle = fl_source_bundle_open_bytes(mapping, error);
    if (bundle) {
        bundle->mapping = mapping;
    } else {
        fl_file_unmap(&mapping);
        fl_error_add_subject(error, path);
    }
    return bundle;
}

void fl_source_bundle_close(fl_source_bundle *bundle) {
    if (bundle) {
        fl_file_unmap(&bundle->mapping);
        fl_vec_free(&bundle->members);
        fl_map_free(&bundle->files_by_path);
        fl_arena_free(&bundle->arena);
        pthread_mutex_destroy(&bundle->lock);
        free(bundle);
    }
}

const fl_identity *fl_source_bundle_identity(const fl_source_bundle *bundle) {
    return &bundle->identity;
}

fl_str fl_source_bundle_text(fl_source_bundle *bundle, fl_str path, fl_arena *arena) {
    source_file *file = fl_map_get_pointer(&bundle->files_by_path, path_key(path));
    if (!file) {
        return FL_NO_STR;
    }
    pthread_mutex_lock(&bundle->lock);
    if (!file->kept_text.ptr && bundle->kept_size + file->member->size <= MAX_KEPT_TEXT) {
        bundle->kept_size += file->member->size;
        file->kept_text = unpack(file->member, &bundle->arena);
    }
    fl_str text = file->kept_text;
    pthread_mutex_unlock(&bundle->lock);
    return text.ptr ? text : unpack(file->member, arena);
}
