/* Indexes and source bundles, kept open between reports. Thread-safe.
 *
 * A file is known by its inode, and its path is looked up at each use. So a new or replaced file is
 * seen at once, and a missing one costs a system call and no memory. */
#pragma once

#include "store/source_bundle.h"
#include "store/symbols.h"

#include <sys/stat.h>

enum { FL_MAX_IDLE_FILES = 512, FL_MAX_IDLE_MEMORY = 512 << 20 };

typedef struct fl_open_file fl_open_file;

/* For a store whose files lie elsewhere until they are wanted. Both functions may wait. */
typedef struct fl_file_supplier fl_file_supplier;
struct fl_file_supplier {
    void (*catch_up)(fl_file_supplier *self);
    /* Told of a file that is missing, or that has not been touched for a while. */
    void (*supply)(fl_file_supplier *self, const char *path);
};

typedef struct {
    fl_file_supplier *supplier; /* or NULL */
    pthread_mutex_t lock;
    FL_VEC(fl_open_file *) files;
    uint64_t use_count, use_count_at_trim;
} fl_open_files;

void fl_open_files_init(fl_open_files *set);
void fl_open_files_free(fl_open_files *set);

/* Lets what follows see all that has been stored so far. */
void fl_open_files_catch_up(const fl_open_files *set);
/* stat, once the supplier has had its chance. Borrowing does this by itself. */
bool fl_open_files_find(const fl_open_files *set, const char *path, struct stat *status);

/* Closes the files that nobody has used since the last call. */
void fl_open_files_trim(fl_open_files *set);
size_t fl_open_files_count(fl_open_files *set);

/* The files that one report uses, which stay open until they are returned. For one thread. */
typedef struct {
    fl_open_files *set;
    FL_VEC(fl_open_file *) held;
} fl_loans;

/* NULL when there is no such file, or when it cannot be used, which sets `*is_malformed`. */
fl_symbols *fl_borrow_index(fl_loans *loans, const char *path, bool *is_malformed);
fl_source_bundle *fl_borrow_bundle(fl_loans *loans, const char *path);

/* How to read another kind of file. Threads share what `open` gives, or NULL on failure. */
typedef struct {
    void *(*open)(const char *path);
    void (*close)(void *opened);
    size_t (*weigh)(const void *opened); /* its memory while nobody uses it; may be NULL */
} fl_file_kind;

void *fl_borrow(fl_loans *loans, const char *path, const fl_file_kind *kind, bool *is_malformed);
void fl_loans_return(fl_loans *loans);
