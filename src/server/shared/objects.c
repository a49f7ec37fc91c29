#include "server/shared/objects.h"

#include "base/file.h"
#include "server/shared/loose.h"

#include <stdio.h>
#include <unistd.h>

typedef struct {
    char text[96];
} object_name;

static object_name name_of(const fl_digest *digest) {
    object_name name;
    snprintf(name.text, sizeof name.text, "symbols/v1/%s", digest->text);
    return name;
}

static bool has_digest(const char *path, const fl_digest *digest) {
    fl_bytes contents = {0};
    fl_digest actual;
    bool has_it = fl_file_map(path, &contents, NULL) &&
                  fl_digest_of(FL_SHA256, fl_bytes_as_str(contents), &actual, NULL) &&
                  strcmp(actual.text, digest->text) == 0;
    fl_file_unmap(&contents);
    return has_it;
}

fl_object_status fl_object_download(fl_bucket *bucket, const fl_digest *digest, const char *path,
                                    fl_error *error) {
    object_name name = name_of(digest);
    fl_object_status status = fl_bucket_get_file(bucket, name.text, path, error);
    if (status == FL_OBJECT_FOUND && !has_digest(path, digest)) {
        unlink(path);
        fl_error_set(error, "%s: damaged in the bucket", name.text);
        return FL_OBJECT_MISSING;
    }
    return status;
}

bool fl_object_delete(fl_bucket *bucket, const fl_digest *digest, fl_error *error) {
    return fl_bucket_delete(bucket, name_of(digest).text, error);
}

static bool offer(fl_registry *registry, fl_bucket *bucket, const char *path, fl_str contents,
                  const fl_shared_file *held, fl_shared_files *changes, fl_error *error) {
    bool is_note = fl_is_note(path);
    fl_shared_file file = {.size = contents.len};
    if (!fl_digest_of(FL_SHA256, contents, &file.digest, error)) {
        return false;
    }
    if (held && strcmp(held->digest.text, file.digest.text) == 0) {
        return true;
    }
    file.path = fl_arena_str(&changes->arena, fl_str_of(path)).ptr;
    file.contents = fl_arena_str(&changes->arena, is_note ? contents : FL_NO_STR);
    return (is_note || (fl_loose_announce(registry, &file.digest, error) &&
                        fl_bucket_put(bucket, name_of(&file.digest).text, contents, error))) &&
           ((file.path && file.contents.ptr && fl_vec_push(&changes->list, file)) ||
            fl_fail_memory(error));
}

bool fl_offer_file(fl_registry *registry, fl_bucket *bucket, const char *store, const char *path,
                   const fl_shared_file *held, fl_shared_files *changes, fl_error *error) {
    fl_buffer whole_path = {0};
    fl_bytes contents = {0};
    fl_printf(&whole_path, "%s/%s", store, path);
    bool ok = fl_file_map(fl_buffer_cstring(&whole_path), &contents, error) &&
              offer(registry, bucket, path, fl_bytes_as_str(contents), held, changes, error);
    fl_file_unmap(&contents);
    fl_buffer_free(&whole_path);
    return ok;
}

bool fl_offer_holding(const fl_holding *holding, fl_shared_files *changes, fl_error *error) {
    if (!holding->has_any_file) {
        return true;
    }
    fl_buffer path = {0};
    fl_buffer item = {0};
    fl_store_id_folder(&path, "", (fl_bytes){holding->id.bytes, sizeof holding->id.bytes});
    fl_put(&path, "/" FL_HOLDING_FILE);
    fl_put_holding_json(&item, holding);
    fl_str without_comma = fl_str_drop_last(fl_buffer_str(&item), 1);
    bool ok = path.failed || item.failed
                  ? fl_fail_memory(error)
                  : offer(NULL, NULL, fl_within_store("", fl_buffer_cstring(&path)), without_comma,
                          NULL, changes, error);
    fl_buffer_free(&path);
    fl_buffer_free(&item);
    return ok;
}

fl_holding fl_holding_from_note(fl_str note) {
    fl_buffer text = {0};
    fl_json item;
    fl_put_str(&text, note);
    fl_json_document *document =
        text.len ? fl_json_parse(text.data, text.len, &item, &(const char *){NULL}) : NULL;
    fl_holding holding = document ? fl_holding_from_json(item) : (fl_holding){0};
    fl_json_destroy(document);
    fl_buffer_free(&text);
    return holding;
}

typedef struct {
    const char *store;
    fl_path_visitor *visit;
    void *context;
    fl_error *error;
    bool failed;
} walk;

static bool visit_entry(void *context, const char *path) {
    walk *w = context;
    bool ok = fl_is_folder(path)
                  ? fl_folder_visit(path, visit_entry, w, w->error)
                  : !fl_is_file(path) || w->visit(w->context, fl_within_store(w->store, path));
    w->failed |= !ok;
    return !w->failed;
}

bool fl_visit_store_files(const char *store, const char *folder, fl_path_visitor *visit,
                          void *context, fl_error *error) {
    fl_buffer path = {0};
    fl_printf(&path, "%s/%s", store, folder);
    bool ok = path.failed ? fl_fail_memory(error)
                          : visit_entry(&(walk){store, visit, context, error, false},
                                        fl_buffer_cstring(&path));
    fl_buffer_free(&path);
    return ok;
}

bool fl_visit_store_links(const char *store, fl_path_visitor *visit, void *context,
                          fl_error *error) {
    return fl_visit_store_files(store, "names", visit, context, error) &&
           fl_visit_store_files(store, "scripts", visit, context, error);
}
