#include "server/shared/staging.h"

#include "base/file.h"
#include "base/map.h"
#include "base/output_file.h"
#include "base/path.h"
#include "server/shared/mirror.h"
#include "server/shared/objects.h"
#include "store/reindex.h"
#include "store/symbol_maps.h"

enum { MAX_RUNS = 12 };

typedef struct {
    fl_sharing *sharing;
    fl_error *error;
    bool failed;
    FL_VEC(fl_folder_version) folders; /* that the change depends on */
    fl_map known_folders;              /* by the hash of the path */
    fl_arena arena;
    fl_buffer path;

    /* Of one run. */
    fl_buffer store;
    fl_shared_files held; /* the files of `folders` */
    size_t placed_count;  /* of those, in the store */
    fl_map positions;     /* in `held`, plus one, by the hash of the path */
    fl_shared_files changes;
} staging;

static const char *store_of(staging *s) {
    return fl_buffer_cstring(&s->store);
}

static const char *path_in_store(staging *s, fl_str path) {
    s->path.len = 0;
    fl_printf(&s->path, "%s/%.*s", store_of(s), FL_STR_ARG(path));
    return fl_buffer_cstring(&s->path);
}

static bool check(staging *s, bool ok) {
    s->failed |= !ok;
    return !s->failed;
}

static void depend_on(staging *s, const char *folder) {
    fl_str path = fl_str_drop(fl_str_of(folder), s->store.len + 1);
    if (s->failed || fl_map_get(&s->known_folders, fl_str_hash(path))) {
        return;
    }
    fl_folder_version version = {.path = fl_arena_str(&s->arena, path).ptr};
    check(s,
          ((version.path && fl_vec_push(&s->folders, version) &&
            fl_map_put(&s->known_folders, fl_str_hash(path), 1)) ||
           fl_fail_memory(s->error)) &&
              fl_shared_folder(s->sharing->registry, fl_vec_last(&s->folders), &s->held, s->error));
}

static void depend_on_id(void *context, fl_uuid id) {
    staging *s = context;
    fl_store_id_folder(&s->path, store_of(s), (fl_bytes){id.bytes, sizeof id.bytes});
    depend_on(s, fl_buffer_cstring(&s->path));
}

/* A plist ties its image to a BCSymbolMap, which has another id. */
static bool depend_with_relatives(void *context, const char *folder) {
    staging *s = context;
    fl_uuid id = fl_store_id_of_folder(folder);
    depend_on(s, folder);
    fl_bytes plist = {0};
    fl_uuid map_id;
    fl_store_original_path(&s->path, store_of(s), id, FL_ORIGINAL_UUID_MAP);
    if (fl_file_map(fl_buffer_cstring(&s->path), &plist, NULL) &&
        fl_read_original_id(fl_bytes_as_str(plist), &map_id)) {
        depend_on_id(s, map_id);
    }
    fl_file_unmap(&plist);
    fl_store_original_path(&s->path, store_of(s), id, FL_ORIGINAL_SYMBOL_MAP);
    if (fl_is_file(fl_buffer_cstring(&s->path))) {
        fl_store_map_users_path(&s->path, store_of(s), id);
        depend_on(s, fl_buffer_cstring(&s->path));
        fl_store_visit_map_users(store_of(s), id, depend_on_id, s);
    }
    return !s->failed;
}

/* Whether the cluster has files that belong in the store, and are not in it. */
static bool lacks_files(staging *s) {
    return !s->failed &&
           check(s, fl_store_visit(store_of(s), depend_with_relatives, s, s->error)) &&
           s->placed_count < s->held.list.count;
}

static bool place(staging *s, const fl_shared_file *file) {
    fl_str name = fl_str_of(file->path);
    if (!fl_make_folders(path_in_store(s, fl_path_dirname(name)), s->error)) {
        return false;
    }
    const char *path = path_in_store(s, name);
    return fl_is_note(file->path) ? fl_output_file_put(path, file->contents, s->error)
                                  : fl_object_download(s->sharing->bucket, &file->digest, path,
                                                       s->error) == FL_OBJECT_FOUND;
}

/* A holding is not among a store's files, and is made anew. */
static bool belongs_in_store(const fl_shared_file *file) {
    return *file->digest.text && !fl_str_ends(fl_str_of(file->path), "/" FL_HOLDING_FILE);
}

static void place_held(staging *s) {
    while (!s->failed && s->placed_count < s->held.list.count) {
        const fl_shared_file *file = &s->held.list.items[s->placed_count++];
        uint64_t key = fl_str_hash(fl_str_of(file->path));
        check(s, (fl_map_put(&s->positions, key, s->placed_count) || fl_fail_memory(s->error)) &&
                     (!belongs_in_store(file) || place(s, file)));
    }
}

static bool begin_run(staging *s, const char *work) {
    check(s, fl_make_temporary_folder(&s->store, work, s->error));
    for (size_t i = 0; !s->failed && i < s->folders.count; i++) {
        check(s, fl_shared_folder(s->sharing->registry, &s->folders.items[i], &s->held, s->error));
    }
    while (lacks_files(s)) {
        place_held(s);
    }
    return !s->failed;
}

static void end_run(staging *s) {
    if (s->store.len) {
        fl_remove_tree(store_of(s));
    }
    s->store.len = s->placed_count = 0;
    fl_shared_files_free(&s->held);
    fl_shared_files_free(&s->changes);
    fl_map_clear(&s->positions);
}

static bool offer_file(void *context, const char *path) {
    staging *s = context;
    uint64_t position = fl_map_get(&s->positions, fl_str_hash(fl_str_of(path)));
    return fl_offer_file(s->sharing->registry, s->sharing->bucket, store_of(s), path,
                         position ? &s->held.list.items[position - 1] : NULL, &s->changes,
                         s->error);
}

static bool offer_id(void *context, const char *folder) {
    staging *s = context;
    const char *store = store_of(s);
    fl_holding holding = fl_store_holding(store, fl_store_id_of_folder(folder));
    return check(
        s, fl_visit_store_files(store, fl_within_store(store, folder), offer_file, s, s->error) &&
               fl_offer_holding(&holding, &s->changes, s->error));
}

/* A later build with the same GUID removes the files of the earlier one. */
static bool offer_removals(staging *s) {
    for (size_t i = 0; i < s->held.list.count; i++) {
        const fl_shared_file *file = &s->held.list.items[i];
        if (belongs_in_store(file) && !fl_is_file(path_in_store(s, fl_str_of(file->path))) &&
            !fl_vec_push(&s->changes.list, (fl_shared_file){.path = file->path})) {
            return fl_fail_memory(s->error);
        }
    }
    return true;
}

/* False when it has to be done again, or has failed. */
static bool publish(staging *s) {
    fl_shared_commit commit = {
        .read = s->folders.items, .read_count = s->folders.count, .files = &s->changes};
    return check(s, offer_removals(s) && fl_store_visit(store_of(s), offer_id, s, s->error) &&
                        !s->failed && fl_visit_store_links(store_of(s), offer_file, s, s->error) &&
                        fl_shared_write(s->sharing->registry, &commit, s->error)) &&
           !commit.is_outdated;
}

bool fl_change_shared_store(fl_sharing *sharing, const char *work, fl_store_change *change,
                            void *context, fl_error *error) {
    staging s = {.sharing = sharing, .error = error};
    bool is_done = false;
    for (int runs = 0; !is_done && !s.failed && runs < MAX_RUNS; runs++) {
        is_done = begin_run(&s, work) && (!change(context, store_of(&s)) ||
                                          (!lacks_files(&s) && !s.failed && publish(&s)));
        end_run(&s);
    }
    fl_vec_free(&s.folders);
    fl_map_free(&s.known_folders);
    fl_map_free(&s.positions);
    fl_arena_free(&s.arena);
    fl_buffer_free(&s.path);
    fl_buffer_free(&s.store);
    if (is_done) {
        fl_mirror_catch_up(sharing, true);
    }
    return is_done || (!s.failed && fl_fail(error, "other uploads keep changing the same images"));
}
