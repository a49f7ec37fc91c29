#include "reload/session/journal.h"

#include "base/file.h"
#include "base/path.h"
#include "io/folder.h"
#include "reload/app_images.h"
#include "reload/commands/files.h"
#include "reload/session/compile.h"
#include "store/layout.h"
#include "wire/reload_fields.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* An entry is the version, the patch's number, its libraries and its units. */
enum { JOURNAL_VERSION = 1, MAX_JOURNAL_SIZE = 1 << 30 };

/* There is no asking whether an app on another machine still runs. */
enum { REMOTE_PID = 0, REMOTE_LIFE_SECONDS = 3 * 24 * 60 * 60 };

static void put_entry(fl_buffer *out, const fl_patch *patch) {
    fl_put_uleb(out, JOURNAL_VERSION);
    fl_put_uleb(out, patch->number);
    fl_put_uleb(out, patch->app->images.count - patch->first_image);
    for (size_t i = patch->first_image; i < patch->app->images.count; i++) {
        const fl_app_image *image = patch->app->images.items[i];
        fl_put_text_field(out, fl_str_of(image->path));
        fl_put_uleb(out, image->slide);
        fl_put_uleb(out, image->home->start);
    }
    fl_put_uleb(out, patch->units.count);
    for (size_t i = 0; i < patch->units.count; i++) {
        const fl_patch_unit *unit = &patch->units.items[i];
        fl_put_uleb(out, unit->kind);
        fl_put_uleb(out, unit->kind != FL_UNIT_SWIFT && fl_unit_omits_types(unit));
        fl_put_text_field(out, fl_str_of(unit->source));
        fl_put_text_field(out, fl_str_of(unit->object));
    }
}

bool fl_journal_add(const fl_session *session, const fl_patch *patch, fl_error *error) {
    const char *path = session->target.journal;
    int descriptor = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (descriptor < 0) {
        return fl_fail_errno(error, path);
    }
    fl_buffer entry = {0};
    put_entry(&entry, patch);
    bool ok = (!entry.failed || fl_fail_memory(error)) &&
              (fl_write_all(descriptor, fl_buffer_str(&entry)) || fl_fail_errno(error, path));
    fl_buffer_free(&entry);
    close(descriptor);
    return ok;
}

static bool check_read(const fl_cursor *in, fl_error *error) {
    return !in->failed || fl_fail(error, "their list is damaged");
}

static bool replay_library(fl_app *app, fl_cursor *in, fl_error *error) {
    fl_str path = fl_read_text_field(in);
    uint64_t slide = fl_read_uleb(in);
    uint64_t home_start = fl_read_uleb(in);
    if (!check_read(in, error)) {
        return false;
    }
    for (size_t i = 0; i < app->images.count; i++) {
        if (app->images.items[i]->start == home_start) {
            return fl_app_add_patch(app, path.ptr, slide, app->images.items[i], error);
        }
    }
    return fl_fail(error, "a library that was patched is gone");
}

static bool replay_unit(fl_session *session, fl_cursor *in, fl_error *error) {
    uint64_t kind = fl_read_uleb(in);
    bool omits_types = fl_read_uleb(in);
    const char *source = fl_read_text_field(in).ptr;
    const char *object = fl_read_text_field(in).ptr;
    fl_layout_check check = {.object = object, .omits_types = omits_types, .is_applied = true};
    bool ok = check_read(in, error) &&
              (kind == FL_UNIT_SWIFT || fl_layouts_check(session->target.layouts, &check, error));
    fl_buffer_free(&check.warnings);
    if (!ok) {
        return false;
    }
    fl_session_recall_headers(session, source, object);
    return fl_target_note_object(&session->target, source, object) || fl_fail_memory(error);
}

static bool replay_entry(fl_session *session, fl_cursor *in, fl_error *error) {
    fl_target *target = &session->target;
    bool ok = fl_read_uleb(in) == JOURNAL_VERSION ||
              fl_fail(error, "their list is from another version of Faultline");
    unsigned number = (unsigned)fl_read_uleb(in);
    session->patch_count = (unsigned)fl_max(session->patch_count, number);
    for (uint64_t left = fl_read_uleb(in); ok && left; left--) {
        ok = replay_library(&target->app, in, error);
    }
    for (uint64_t left = fl_read_uleb(in); ok && left; left--) {
        ok = replay_unit(session, in, error);
    }
    target->reload_count++;
    return ok && check_read(in, error) &&
           (fl_layouts_settle(target->layouts, true) || fl_fail_memory(error));
}

static bool replay(fl_session *session, uint64_t reload_count, fl_error *error) {
    const fl_target *target = &session->target;
    fl_buffer journal = {0};
    bool ok = !fl_is_file(target->journal) ||
              fl_file_read(target->journal, MAX_JOURNAL_SIZE, &journal, error);
    fl_cursor in = fl_cursor_of(fl_str_as_bytes(fl_buffer_str(&journal)));
    while (ok && fl_cursor_left(&in)) {
        ok = replay_entry(session, &in, error);
    }
    fl_buffer_free(&journal);
    return ok && (!reload_count || fl_session_watch_folders(session, error)) &&
           (target->reload_count == reload_count ||
            fl_fail(error, "%" PRIu64 " of its %" PRIu64 " patches are known here",
                    target->reload_count, reload_count));
}

bool fl_journal_open(fl_session *session, const fl_process *process, fl_error *error) {
    fl_target *target = &session->target;
    const char *pairing = fl_buffer_cstring(&session->pairing_folder);
    char whole[PATH_MAX];
    if (!realpath(pairing, whole)) {
        return fl_fail_errno(error, pairing);
    }
    bool is_remote = session->options->host || session->options->uses_usb;
    fl_arena *arena = &target->app.arena;
    fl_str folder = fl_arena_printf(arena, "%s/launches/%" PRIu64 "-%016" PRIx64, whole,
                                    is_remote ? REMOTE_PID : process->pid, process->launch);
    target->folder = folder.ptr;
    target->journal = fl_arena_printf(arena, "%.*s/journal", FL_STR_ARG(folder)).ptr;
    if (!target->folder || !target->journal) {
        return fl_fail_memory(error);
    }
    return fl_make_folders(target->folder, error) &&
           (replay(session, process->reload_count, error) ||
            fl_fail_in(error, "the app's patches cannot be taken over, so relaunch it"));
}

static bool has_ended(uint64_t pid, const char *folder) {
    if (pid == REMOTE_PID) {
        return fl_modified_at(folder) / 1000000000 + REMOTE_LIFE_SECONDS < (uint64_t)time(NULL);
    }
    return kill((pid_t)pid, 0) != 0 && errno == ESRCH;
}

static bool remove_if_ended(void *context, const char *folder) {
    (void)context;
    fl_str name = fl_path_basename(fl_str_of(folder));
    uint64_t pid = 0;
    if (fl_str_eat_decimal(&name, &pid) && pid <= INT_MAX && has_ended(pid, folder)) {
        fl_remove_tree(folder);
    }
    return true;
}

void fl_journal_sweep(fl_session *session) {
    if (session->pairing_folder.len) {
        fl_folder_glob(fl_buffer_cstring(&session->pairing_folder), "launches/*-*", remove_if_ended,
                       NULL);
    }
}
