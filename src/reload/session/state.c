#include "reload/session/state.h"

#include "reload/commands/files.h"

#include <stdarg.h>
#include <stdio.h>

void fl_session_say(const fl_session *session, const char *format, ...) {
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    session->options->say(message);
}

static void take_save(void *context, const char *path) {
    fl_session *session = context;
    fl_build_commands affected = {0};
    uint64_t saved_at = fl_modified_at(path);
    fl_error error;
    bool ok = fl_build_affected(session->build, path, &affected, &error);
    for (size_t i = 0; ok && i < affected.count; i++) {
        ok = fl_backlog_add(&session->backlog, affected.items[i], saved_at) ||
             fl_fail_memory(&error);
    }
    if (!ok) {
        fl_session_say(session, "not reloaded %s: %s", path, error.message);
    }
    fl_vec_free(&affected);
}

bool fl_session_take_saves(fl_session *session, fl_error *error) {
    return fl_watcher_take(session->watcher, take_save, session, error);
}

bool fl_session_watch_folders(fl_session *session, fl_error *error) {
    fl_build_paths folders = {0};
    bool ok = fl_build_folders(session->build, &folders, error);
    for (size_t i = 0; ok && i < folders.count; i++) {
        ok = fl_watcher_add(session->watcher, folders.items[i], error);
    }
    fl_vec_free(&folders);
    return ok;
}
