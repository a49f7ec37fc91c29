#include "reload/session/attach.h"

#include "base/path.h"
#include "reload/session/journal.h"
#include "reload/swift/copies.h"
#include "reload/usb.h"

static const char loopback[] = "127.0.0.1";

static bool is_system_program(const char *path) {
    fl_str text = fl_str_of(path);
    return fl_str_starts(text, "/usr/") || fl_str_starts(text, "/bin/");
}

/* The first to start that is not a shell, make or the like; or else simply the first. */
static const fl_listening_app *choose_own(const fl_listening_apps *apps) {
    for (size_t i = apps->count; i-- > 0;) {
        if (!is_system_program(apps->items[i].program)) {
            return &apps->items[i];
        }
    }
    return apps->count ? fl_vec_last(apps) : NULL;
}

static fl_str name_of(const char *app) {
    fl_str path = fl_str_of(app);
    fl_str name = fl_path_basename(fl_str_drop_last(path, fl_str_ends(path, "/")));
    return fl_str_drop_last(name, fl_str_ends(name, ".app") ? strlen(".app") : 0);
}

/* The newest launch of the app that was named, or of the only one. */
static const fl_listening_app *choose_named(const fl_listening_apps *apps, const char *app,
                                            fl_error *error) {
    for (size_t i = 0; i < apps->count; i++) {
        const char *program = apps->items[i].program;
        if (app && fl_str_eq(name_of(program), name_of(app))) {
            return &apps->items[i];
        }
        if (!app && strcmp(program, apps->items[0].program) != 0) {
            fl_error_set(error, "both %s and %s are running: name one", apps->items[0].program,
                         program);
            return NULL;
        }
    }
    return !app && apps->count ? &apps->items[0] : NULL;
}

static fl_connection *connect_here(fl_session *session, fl_error *error) {
    const fl_session_options *options = session->options;
    fl_arena arena = {0};
    fl_listening_apps apps = {0};
    const fl_listening_app *app = NULL;
    if (fl_find_listening_apps(fl_buffer_cstring(&session->pairing_folder), &arena, &apps, error)) {
        app = options->owns_pairing_folder ? choose_own(&apps)
                                           : choose_named(&apps, options->app, error);
    }
    bool is_stopgap = app && options->owns_pairing_folder && is_system_program(app->program);
    fl_connection *connection = NULL;
    if (app && !(is_stopgap && session->connection)) {
        connection = fl_connection_open(loopback, app->port, &session->secret, error);
    }
    if (connection) {
        session->is_stopgap = is_stopgap;
    }
    fl_vec_free(&apps);
    fl_arena_free(&arena);
    return connection;
}

/* NULL with no message when there is no app yet. */
static fl_connection *connect_to_app(fl_session *session, fl_error *error) {
    const fl_session_options *options = session->options;
    if (options->uses_usb) {
        int socket = fl_usb_connect(options->usb_device, options->port, error);
        return socket < 0 ? NULL : fl_connection_adopt(socket, &session->secret, error);
    }
    if (options->host) {
        return fl_connection_open(options->host, options->port, &session->secret, error);
    }
    return connect_here(session, error);
}

static fl_str program_of(const fl_process *process) {
    for (size_t i = 0; i < process->images.count; i++) {
        if (process->images.items[i].is_main) {
            return fl_path_basename(process->images.items[i].path);
        }
    }
    return FL_STR("the app");
}

/* Patches die with their launch: replaying them could make an app crash at every start. */
static bool follow(fl_session *session, const fl_process *process, bool was_stopgap,
                   fl_error *error) {
    fl_target *target = &session->target;
    if (process->launch == session->lost_launch) {
        return false;
    }
    bool is_new = process->launch != target->launch;
    /* Another command may have served the app while this one was cut off. */
    bool is_unknown = is_new || process->reload_count != target->reload_count;
    if (is_unknown) {
        fl_target_free(target);
        fl_journal_sweep(session);
    }
    if (!fl_target_follow(target, process, session->options->app, error)) {
        fl_target_free(target);
        return false;
    }
    if (is_unknown && !fl_journal_open(session, process, error)) {
        session->lost_launch = process->launch;
        fl_target_free(target);
        return false;
    }
    const fl_app *app = &target->app;
    if (is_new && app->images.count) {
        fl_backlog_restart(&session->backlog, app->images.items[0]->path, was_stopgap);
        fl_swift_copy_built_sources(session->build, app->images.items[0]->path,
                                    fl_session_work_folder(session));
    }
    return true;
}

void fl_session_attach(fl_session *session) {
    fl_error obstacle = {0};
    bool was_stopgap = session->is_stopgap;
    fl_connection *connection = connect_to_app(session, &obstacle);
    if (connection) {
        fl_session_detach(session);
        session->connection = connection;
        const fl_process *process = fl_connection_process(connection);
        if (follow(session, process, was_stopgap, &obstacle)) {
            fl_session_say(session, "ready to reload %.*s", FL_STR_ARG(program_of(process)));
            session->last_obstacle = (fl_error){0};
            return;
        }
        fl_session_detach(session);
    }
    if (*obstacle.message && strcmp(obstacle.message, session->last_obstacle.message) != 0) {
        fl_session_say(session, "cannot reload yet: %s", obstacle.message);
        session->last_obstacle = obstacle;
    }
}

void fl_session_detach(fl_session *session) {
    if (session->connection) {
        fl_connection_close(session->connection);
        session->connection = NULL;
    }
}
