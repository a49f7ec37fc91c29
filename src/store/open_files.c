#include "store/open_files.h"

#include "base/file.h"

#include <time.h>

enum { UNTOUCHED_SECONDS = 10 };

typedef struct {
    uint64_t inode, device, size;
} file_key;

struct fl_open_file {
    file_key key;
    size_t borrowers;
    size_t memory; /* when it was last returned */
    uint64_t last_use;
    const fl_file_kind *kind;
    void *opened;
    char path[];
};

void fl_open_files_catch_up(const fl_open_files *set) {
    if (set->supplier) {
        set->supplier->catch_up(set->supplier);
    }
}

bool fl_open_files_find(const fl_open_files *set, const char *path, struct stat *status) {
    bool is_there = stat(path, status) == 0;
    if (!set->supplier || (is_there && time(NULL) - status->st_mtime < UNTOUCHED_SECONDS)) {
        return is_there;
    }
    set->supplier->supply(set->supplier, path);
    return stat(path, status) == 0;
}

static bool key_of(const fl_open_files *set, const char *path, file_key *key) {
    struct stat status;
    if (!fl_open_files_find(set, path, &status)) {
        return false;
    }
    *key = (file_key){status.st_ino, (uint64_t)status.st_dev, (uint64_t)status.st_size};
    return true;
}

static bool is_same(const file_key *a, const file_key *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

static void close_file(fl_open_file *file) {
    file->kind->close(file->opened);
    free(file);
}

static void *open_index(const char *path) {
    fl_bytes mapping = {0};
    fl_debug_file file = {0};
    bool ok = fl_file_map(path, &mapping, NULL) && fl_index_has_magic(mapping) &&
              fl_debug_file_open(&file, mapping, FL_NO_STR, NULL);
    file.mapping = mapping;
    if (!ok) {
        fl_debug_file_close(&file);
        return NULL;
    }
    return fl_symbols_create(&file, &(fl_extra_files){0}, path, NULL);
}

static fl_open_file *open_file(const fl_open_files *set, const char *path, const file_key *key,
                               const fl_file_kind *kind) {
    size_t path_size = strlen(path) + 1;
    fl_open_file *file = calloc(1, sizeof *file + path_size);
    if (!file) {
        return NULL;
    }
    memcpy(file->path, path, path_size);
    file->kind = kind;
    file->opened = kind->open(file->path);
    if (!file->opened) {
        free(file);
        return NULL;
    }
    /* One that was replaced meanwhile gets no key, and so serves only this report. */
    file_key after;
    if (key_of(set, path, &after) && is_same(key, &after)) {
        file->key = *key;
    }
    return file;
}

static void close_at(fl_open_files *set, size_t position) {
    close_file(set->files.items[position]);
    set->files.items[position] = set->files.items[--set->files.count];
}

static size_t idle_memory(const fl_open_files *set) {
    size_t total = 0;
    for (size_t i = 0; i < set->files.count; i++) {
        total += set->files.items[i]->borrowers ? 0 : set->files.items[i]->memory;
    }
    return total;
}

static bool close_longest_idle(fl_open_files *set, size_t least_memory) {
    size_t oldest = FL_NOT_FOUND;
    for (size_t i = 0; i < set->files.count; i++) {
        const fl_open_file *file = set->files.items[i];
        if (!file->borrowers && file->memory >= least_memory &&
            (oldest == FL_NOT_FOUND || file->last_use < set->files.items[oldest]->last_use)) {
            oldest = i;
        }
    }
    if (oldest != FL_NOT_FOUND) {
        close_at(set, oldest);
    }
    return oldest != FL_NOT_FOUND;
}

static fl_open_file *lend_if_open(fl_open_files *set, const file_key *key) {
    fl_open_file *file = NULL;
    pthread_mutex_lock(&set->lock);
    for (size_t i = 0; !file && i < set->files.count; i++) {
        file = is_same(&set->files.items[i]->key, key) ? set->files.items[i] : NULL;
    }
    if (file) {
        file->borrowers++;
    }
    pthread_mutex_unlock(&set->lock);
    return file;
}

/* Two threads may open one file at once. The copy that is found second soon lies idle. */
static fl_open_file *open_and_lend(fl_open_files *set, const char *path, const file_key *key,
                                   const fl_file_kind *kind) {
    fl_open_file *file = open_file(set, path, key, kind);
    if (!file) {
        return NULL;
    }
    file->borrowers = 1;
    pthread_mutex_lock(&set->lock);
    bool is_kept = fl_vec_push(&set->files, file);
    pthread_mutex_unlock(&set->lock);
    if (!is_kept) {
        close_file(file);
    }
    return is_kept ? file : NULL;
}

static const fl_open_file *borrow(fl_loans *loans, const char *path, const file_key *key,
                                  const fl_file_kind *kind) {
    for (size_t i = 0; i < loans->held.count; i++) {
        if (is_same(&loans->held.items[i]->key, key)) {
            return loans->held.items[i];
        }
    }
    if (!fl_vec_reserve(&loans->held, loans->held.count + 1)) {
        return NULL;
    }
    fl_open_file *file = lend_if_open(loans->set, key);
    file = file ? file : open_and_lend(loans->set, path, key, kind);
    if (file) {
        loans->held.items[loans->held.count++] = file;
    }
    return file;
}

void *fl_borrow(fl_loans *loans, const char *path, const fl_file_kind *kind, bool *is_malformed) {
    file_key key;
    if (!key_of(loans->set, path, &key)) {
        return NULL;
    }
    const fl_open_file *file = borrow(loans, path, &key, kind);
    *is_malformed |= !file;
    return file && file->kind == kind ? file->opened : NULL;
}

static void close_index(void *symbols) {
    fl_symbols_destroy(symbols);
}

fl_symbols *fl_borrow_index(fl_loans *loans, const char *path, bool *is_malformed) {
    static const fl_file_kind index = {.open = open_index, .close = close_index};
    return fl_borrow(loans, path, &index, is_malformed);
}

static void *open_bundle(const char *path) {
    return fl_source_bundle_open(path, NULL);
}

static void close_bundle(void *bundle) {
    fl_source_bundle_close(bundle);
}

fl_source_bundle *fl_borrow_bundle(fl_loans *loans, const char *path) {
    static const fl_file_kind bundle = {.open = open_bundle, .close = close_bundle};
    return fl_borrow(loans, path, &bundle, &(bool){false});
}

void fl_loans_return(fl_loans *loans) {
    fl_open_files *set = loans->set;
    if (loans->held.count) {
        pthread_mutex_lock(&set->lock);
        bool has_weighed = false;
        for (size_t i = 0; i < loans->held.count; i++) {
            fl_open_file *file = loans->held.items[i];
            file->last_use = ++set->use_count;
            if (!--file->borrowers && file->kind->weigh) {
                file->memory = file->kind->weigh(file->opened);
                has_weighed = true;
            }
        }
        while (has_weighed && idle_memory(set) > FL_MAX_IDLE_MEMORY) {
            close_longest_idle(set, 1);
        }
        while (set->files.count > FL_MAX_IDLE_FILES && close_longest_idle(set, 0)) {
        }
        pthread_mutex_unlock(&set->lock);
    }
    fl_vec_free(&loans->held);
}

void fl_open_files_init(fl_open_files *set) {
    *set = (fl_open_files){0};
    pthread_mutex_init(&set->lock, NULL);
}

void fl_open_files_free(fl_open_files *set) {
    while (set->files.count) {
        close_at(set, 0);
    }
    fl_vec_free(&set->files);
    pthread_mutex_destroy(&set->lock);
}

void fl_open_files_trim(fl_open_files *set) {
    pthread_mutex_lock(&set->lock);
    for (size_t i = set->files.count; i > 0; i--) {
        const fl_open_file *file = set->files.items[i - 1];
        if (!file->borrowers && file->last_use <= set->use_count_at_trim) {
            close_at(set, i - 1);
        }
    }
    set->use_count_at_trim = set->use_count;
    pthread_mutex_unlock(&set->lock);
}

size_t fl_open_files_count(fl_open_files *set) {
    pthread_mutex_lock(&set->lock);
    size_t count = set->files.count;
    pthread_mutex_unlock(&set->lock);
    return count;
}
