#include "server/shared/adoption.h"

#include "base/path.h"
#include "index/debug_id.h"
#include "server/shared/objects.h"

typedef struct {
    fl_registry *registry;
    fl_bucket *bucket;
    const char *store;
    uint64_t file_count;
    fl_error *error;
    bool failed;

    /* Of the folder at hand. */
    fl_folder_version folder;
    fl_shared_files held, changes;
    bool has_better_index;
} adoption;

static const fl_shared_file *held_as(const adoption *a, fl_str name) {
    for (size_t i = 0; i < a->held.list.count; i++) {
        const fl_shared_file *file = &a->held.list.items[i];
        if (*file->digest.text && fl_str_eq(fl_path_basename(fl_str_of(file->path)), name)) {
            return file;
        }
    }
    return NULL;
}

static bool offer_if_wanted(void *context, const char *path) {
    adoption *a = context;
    fl_str name = fl_path_basename(fl_str_of(path));
    const fl_shared_file *held = held_as(a, name);
    bool stays = held && !(a->has_better_index && fl_str_is(name, FL_STORE_INDEX_NAME));
    return stays ||
           fl_offer_file(a->registry, a->bucket, a->store, path, held, &a->changes, a->error);
}

static bool offer_id(adoption *a, fl_uuid id) {
    const fl_shared_file *note = held_as(a, FL_STR(FL_HOLDING_FILE));
    fl_holding theirs = fl_holding_from_note(note ? note->contents : FL_NO_STR);
    fl_holding ours = fl_store_holding(a->store, id);
    if (!fl_ages_agree(theirs.age, ours.age)) {
        return true;
    }
    a->has_better_index = ours.quality.contents > theirs.quality.contents;
    fl_holding joined = a->has_better_index || !note ? ours : theirs;
    for (fl_original_kind kind = 0; kind < FL_ORIGINAL_KIND_COUNT; kind++) {
        const fl_holding *kept = theirs.original_sizes[kind] ? &theirs : &ours;
        joined.original_sizes[kind] = kept->original_sizes[kind];
    }
    return fl_visit_store_files(a->store, a->folder.path, offer_if_wanted, a, a->error) &&
           fl_offer_holding(&joined, &a->changes, a->error);
}

static bool commit_changes(adoption *a, bool *is_outdated) {
    fl_shared_commit commit = {.read = &a->folder, .read_count = 1, .files = &a->changes};
    bool ok = !a->changes.list.count || fl_shared_write(a->registry, &commit, a->error);
    a->file_count += commit.changed_count;
    *is_outdated = commit.is_outdated;
    return ok;
}

/* An id's folder, with that id, or else one note. */
static bool adopt(adoption *a, const char *folder, const fl_uuid *id, const char *note) {
    a->folder.path = folder;
    for (bool is_outdated = true; is_outdated && !a->failed;) {
        a->failed = !fl_shared_folder(a->registry, &a->folder, &a->held, a->error) ||
                    !(id ? offer_id(a, *id) : offer_if_wanted(a, note)) ||
                    !commit_changes(a, &is_outdated);
        fl_shared_files_free(&a->held);
        fl_shared_files_free(&a->changes);
    }
    return !a->failed;
}

static bool adopt_id(void *context, const char *folder) {
    adoption *a = context;
    fl_uuid id = fl_store_id_of_folder(folder);
    return adopt(a, fl_within_store(a->store, folder), &id, NULL);
}

static bool adopt_link(void *context, const char *path) {
    fl_buffer folder = {0};
    fl_put_str(&folder, fl_path_dirname(fl_str_of(path)));
    bool ok = adopt(context, fl_buffer_cstring(&folder), NULL, path);
    fl_buffer_free(&folder);
    return ok;
}

bool fl_share_whole_store(fl_registry *registry, fl_bucket *bucket, const char *store,
                          uint64_t *file_count, fl_error *error) {
    adoption a = {.registry = registry, .bucket = bucket, .store = store, .error = error};
    bool ok = fl_store_visit(store, adopt_id, &a, error) && !a.failed &&
              fl_visit_store_links(store, adopt_link, &a, error);
    *file_count = a.file_count;
    return ok;
}
