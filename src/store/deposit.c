#include "store/deposit.h"

#include "base/file.h"
#include "base/output_file.h"
#include "indexer/writer.h"
#include "store/layout.h"
#include "store/unwind_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

typedef struct {
    fl_buffer folder, target, scratch;
} paths;

/* The caller has set the target. */
static bool complete_paths(paths *p, const char *store, fl_uuid id, fl_error *error) {
    fl_store_id_folder(&p->folder, store, (fl_bytes){id.bytes, sizeof id.bytes});
    fl_store_new_scratch_path(&p->scratch, store);
    return !(p->folder.failed || p->target.failed || p->scratch.failed) || fl_fail_memory(error);
}

static void discard_paths(paths *p) {
    unlink(fl_buffer_cstring(&p->scratch));
    fl_buffer_free(&p->folder);
    fl_buffer_free(&p->target);
    fl_buffer_free(&p->scratch);
}

static bool lock(int descriptor) {
    int result = 0;
    do {
        result = flock(descriptor, LOCK_EX);
    } while (result != 0 && errno == EINTR);
    return result == 0;
}

/* The lock on the id's folder makes comparing and replacing one step. Readers need none.
 * Closing the result releases it. */
static int lock_folder(paths *p, fl_error *error) {
    const char *folder = fl_buffer_cstring(&p->folder);
    if (!fl_make_folders(folder, error)) {
        return -1;
    }
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0 && lock(descriptor)) {
        return descriptor;
    }
    fl_error_set_errno(error, folder);
    if (descriptor >= 0) {
        close(descriptor);
    }
    return -1;
}

static bool move_in(paths *p, int folder, fl_outcome *outcome, fl_error *error) {
    const char *target = fl_buffer_cstring(&p->target);
    *outcome = access(target, F_OK) == 0 ? FL_REPLACED : FL_ADDED;
    bool ok = rename(fl_buffer_cstring(&p->scratch), target) == 0 || fl_fail_errno(error, target);
    fsync(folder);
    return ok;
}

static bool move_in_if_better(paths *p, fl_listing_row *row, fl_error *error) {
    int folder = lock_folder(p, error);
    if (folder < 0) {
        return false;
    }
    bool ok = true;
    fl_quality held;
    if (fl_quality_of_index_file(fl_buffer_cstring(&p->target), row->id, &held, NULL) &&
        !fl_quality_exceeds(&row->quality, &held)) {
        row->outcome = FL_KEPT;
        row->quality = held;
    } else {
        ok = move_in(p, folder, &row->outcome, error);
    }
    close(folder);
    return ok;
}

static bool build_and_move_in(paths *p, const fl_symbols *symbols, unsigned threads,
                              fl_listing_row *row, fl_error *error) {
    const char *scratch = fl_buffer_cstring(&p->scratch);
    fl_index_summary summary = {0};
    bool ok = (symbols->file.is_index
                   ? fl_output_file_put(scratch, fl_bytes_as_str(symbols->file.image), error)
                   : fl_index_write(&symbols->plan, scratch, threads, &summary, error)) &&
              fl_quality_of_index_file(scratch, row->id, &row->quality, error);
    if (ok && row->quality.contents == FL_HOLDS_NOTHING) {
        row->outcome = FL_SKIPPED;
    } else if (ok) {
        ok = move_in_if_better(p, row, error);
    }
    if (row->outcome != FL_KEPT) {
        row->quality.damaged_units = fl_max(row->quality.damaged_units, summary.damaged_units);
    }
    return ok;
}

bool fl_store_deposit(const char *store, const fl_symbols *symbols, unsigned threads,
                      fl_listing_row *row, fl_error *error) {
    paths p = {0};
    fl_store_index_path(&p.target, store, row->id);
    bool ok = complete_paths(&p, store, row->id, error);
    fl_quality held;
    if (ok && fl_quality_of_index_file(fl_buffer_cstring(&p.target), row->id, &held, NULL) &&
        held.contents > fl_quality_of_symbols(symbols).contents) {
        row->outcome = FL_KEPT;
        row->quality = held;
    } else if (ok) {
        ok = build_and_move_in(&p, symbols, threads, row, error);
    }
    discard_paths(&p);
    return ok;
}

static bool join_unwind(paths *p, const fl_unwind_tables *given, fl_outcome *outcome,
                        fl_error *error) {
    int folder = lock_folder(p, error);
    if (folder < 0) {
        return false;
    }
    fl_bytes held = {0};
    fl_unwind_tables tables;
    fl_file_map(fl_buffer_cstring(&p->target), &held, NULL);
    fl_unwind_file_read(held, &tables);
    bool ok = !fl_unwind_tables_join(&tables, given) ||
              (fl_unwind_file_write(fl_buffer_cstring(&p->scratch), &tables, error) &&
               move_in(p, folder, outcome, error));
    fl_file_unmap(&held);
    close(folder);
    return ok;
}

bool fl_store_deposit_unwind(const char *store, const fl_debug_file *file, fl_outcome *outcome,
                             fl_error *error) {
    fl_made_tables made;
    bool ok = fl_tables_make(&made, file, error);
    *outcome = FL_SKIPPED;
    if (ok && fl_has_unwind_tables(&made.tables)) {
        paths p = {0};
        *outcome = FL_KEPT;
        fl_store_unwind_path(&p.target, store, file->identity.id);
        ok = complete_paths(&p, store, file->identity.id, error) &&
             join_unwind(&p, &made.tables, outcome, error);
        discard_paths(&p);
    }
    fl_made_tables_free(&made);
    return ok;
}

static bool is_to_stay(const char *path, fl_bytes contents, fl_replacement replacement) {
    fl_bytes held;
    bool stays = fl_file_map(path, &held, NULL) &&
                 (replacement == FL_REPLACE_SMALLER
                      ? held.len >= contents.len
                      : fl_str_eq(fl_bytes_as_str(held), fl_bytes_as_str(contents)));
    fl_file_unmap(&held);
    return stays;
}

bool fl_store_keep(const char *store, fl_uuid id, fl_original_kind kind, fl_bytes contents,
                   fl_replacement replacement, fl_outcome *outcome, fl_error *error) {
    paths p = {0};
    fl_store_original_path(&p.target, store, id, kind);
    int folder = complete_paths(&p, store, id, error) ? lock_folder(&p, error) : -1;
    bool ok = folder >= 0;
    *outcome = FL_KEPT;
    if (ok) {
        ok = is_to_stay(fl_buffer_cstring(&p.target), contents, replacement) ||
             (fl_output_file_put(fl_buffer_cstring(&p.scratch), fl_bytes_as_str(contents), error) &&
              move_in(&p, folder, outcome, error));
        close(folder);
    }
    discard_paths(&p);
    return ok;
}
