#include "reload/patching/edits.h"

#include "base/clock.h"
#include "reload/patching/memory.h"
#include "reload/patching/pause.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_PAUSES = 1000, PATIENCE_MS = 5000, US_BETWEEN_PAUSES = 200 };

bool fl_edits_add(fl_edits *edits, uint64_t address, const void *bytes, size_t size,
                  fl_error *error) {
    fl_edit edit = {.address = address, .size = size};
    memcpy(edit.bytes, bytes, size);
    return fl_vec_push(edits, edit) || fl_fail_memory(error);
}

static bool check_edit(fl_edit *edit, const fl_ranges *mappings, bool may_write_code,
                       fl_error *error) {
    const fl_range *first = fl_ranges_find(mappings, edit->address);
    const fl_range *last = fl_ranges_find(mappings, edit->address + edit->size - 1);
    if (!first || !last || first->value != last->value || !(first->value & PROT_READ)) {
        return fl_fail(error, "the app has nothing to patch at 0x%" PRIx64, edit->address);
    }
    edit->protection = (int)first->value;
    return may_write_code || !(edit->protection & PROT_EXEC) ||
           fl_fail(error, "0x%" PRIx64 " is in code, which this app may not write", edit->address);
}

bool fl_edits_check(fl_edits *edits, bool may_write_code, fl_error *error) {
    fl_ranges mappings = {0};
    bool ok = !edits->count || fl_mappings_read(&mappings, error);
    for (size_t i = 0; ok && i < edits->count; i++) {
        ok = check_edit(&edits->items[i], &mappings, may_write_code, error);
    }
    fl_vec_free(&mappings);
    return ok;
}

/* The edit takes the old bytes, so doing it again undoes it. */
static bool exchange(fl_edit *edit) {
    fl_edit wanted = *edit;
    memcpy(edit->bytes, fl_at_address(edit->address), edit->size);
    return fl_memory_overwrite(edit->address, (fl_bytes){wanted.bytes, edit->size},
                               edit->protection);
}

static void undo(fl_edits *edits, size_t count) {
    while (count--) {
        exchange(&edits->items[count]);
    }
}

/* The edit that failed, with errno set, or NULL. */
static const fl_edit *exchange_all(fl_edits *edits) {
    for (size_t i = 0; i < edits->count; i++) {
        if (!exchange(&edits->items[i])) {
            int cause = errno;
            undo(edits, i);
            errno = cause;
            return &edits->items[i];
        }
    }
    return NULL;
}

static bool fail_to_write(const fl_edit *edit, int cause, fl_error *error) {
    return fl_fail(error, "the app may not write at 0x%" PRIx64 ": %s", edit->address,
                   strerror(cause));
}

bool fl_edits_make(fl_edits *edits, fl_error *error) {
    const fl_edit *failed = exchange_all(edits);
    return !failed || fail_to_write(failed, errno, error);
}

static bool is_any_thread_in_the_way(const fl_edits *edits) {
    for (size_t i = 0; i < edits->count; i++) {
        const fl_edit *edit = &edits->items[i];
        if (fl_is_any_thread_between(edit->address, edit->address + edit->size)) {
            return true;
        }
    }
    return false;
}

static bool make_paused(fl_edits *edits, bool is_rehearsal, fl_error *error) {
    if (!edits->count) {
        return true;
    }
    uint64_t deadline_ms = fl_now_ms() + PATIENCE_MS;
    for (unsigned pauses = 0; pauses < MAX_PAUSES && fl_now_ms() < deadline_ms; pauses++) {
        bool is_paused = fl_pause_threads();
        bool is_safe = is_paused && !is_any_thread_in_the_way(edits);
        const fl_edit *failed = is_safe ? exchange_all(edits) : NULL;
        int cause = errno;
        if (is_rehearsal && is_safe && !failed) {
            undo(edits, edits->count);
        }
        fl_resume_threads();
        if (!is_paused) {
            return fl_fail(error, "a thread of the app would not pause");
        }
        if (is_safe) {
            return !failed || fail_to_write(failed, cause, error);
        }
        usleep(US_BETWEEN_PAUSES);
    }
    return fl_fail(error, "a thread stays in the first instructions of a changed function");
}

bool fl_edits_make_paused(fl_edits *edits, fl_error *error) {
    return make_paused(edits, false, error);
}

bool fl_edits_rehearse(fl_edits *edits, fl_error *error) {
    return make_paused(edits, true, error);
}
