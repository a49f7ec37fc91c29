#include "reload/session/attempt.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "reload/session/attach.h"
#include "reload/session/compile.h"
#include "reload/session/draft.h"
#include "reload/session/journal.h"
#include "reload/session/stages.h"

#include <inttypes.h>

enum { MAX_NAMED_FILES = 3 };

typedef enum {
    APPLIED,
    NOT_COMPILED,
    REFUSED,   /* before the app saw it */
    REJECTED,  /* by the app, which may have loaded it */
    OVERTAKEN, /* by a newer save of one of its files */
    ORPHANED   /* the app has gone, and never saw it */
} outcome;

/* "a.c", "a.c and b.c", or "a.c, b.c, c.c and 4 more". */
static void put_names(fl_buffer *out, const fl_build_commands *batch) {
    size_t named = fl_min(batch->count, MAX_NAMED_FILES);
    for (size_t i = 0; i < named; i++) {
        if (i) {
            fl_put(out, i + 1 == batch->count ? " and " : ", ");
        }
        fl_put_str(out, fl_path_basename(fl_str_of(batch->items[i]->source)));
    }
    if (named < batch->count) {
        fl_printf(out, " and %zu more", batch->count - named);
    }
}

static bool send_plan(fl_connection *connection, fl_plan *plan, fl_applied *applied,
                      fl_error *error) {
    bool ok =
        (!plan->library_path.len || fl_file_map(plan->library_path.ptr, &plan->library, error)) &&
        fl_connection_apply(connection, plan, applied, error);
    fl_file_unmap(&plan->library);
    return ok;
}

static bool send_patch(fl_patch *patch, fl_applied *applied, fl_error *error) {
    fl_plan *plan = patch->plan;
    for (size_t i = 0; i < patch->units.count; i++) {
        if (!fl_vec_push(&plan->sources, fl_str_of(patch->units.items[i].source))) {
            return fl_fail_memory(error);
        }
    }
    plan->library_path = fl_str_of(patch->library ? patch->library : "");
    for (size_t i = 0; i < patch->helpers.count; i++) {
        if (!send_plan(patch->connection, patch->helpers.items[i], applied, error)) {
            return false;
        }
    }
    return send_plan(patch->connection, plan, applied, error);
}

/* The app may have loaded libraries since the last look. */
static bool catch_up(fl_session *session, fl_error *error) {
    return fl_connection_refresh(session->connection, error) &&
           fl_target_follow(&session->target, fl_connection_process(session->connection),
                            session->options->app, error);
}

static outcome carry_out(fl_session *session, const fl_build_commands *batch, fl_patch *patch,
                         fl_error *error) {
    if (!catch_up(session, error)) {
        return fl_connection_is_lost(session->connection) ? ORPHANED : REFUSED;
    }
    bool has_compiled = fl_session_compile(session, batch, patch, error);
    if (!fl_session_take_saves(session, error)) {
        return REFUSED;
    }
    if (fl_backlog_overtakes(&session->backlog, batch)) {
        return OVERTAKEN;
    }
    if (!has_compiled) {
        return NOT_COMPILED;
    }
    patch->first_image = patch->app->images.count;
    if (!fl_stages_make(&session->target, patch, error)) {
        return fl_connection_is_lost(session->connection) ? ORPHANED : REFUSED;
    }
    fl_applied applied = {0};
    if (!send_patch(patch, &applied, error)) {
        return REJECTED;
    }
    fl_put_str(&patch->remarks, applied.remarks);
    patch->slide = applied.slide;
    session->target.reload_count++;
    if (!fl_stages_commit(&session->target, patch, error)) {
        fl_patch_remark(patch, "relaunch before the next save: %s", error->message);
    } else if (!fl_journal_add(session, patch, error)) {
        fl_patch_remark(patch, "warning: no later command can take this over: %s", error->message);
    }
    return APPLIED;
}

static void tell(const fl_session *session, const fl_build_commands *batch, const fl_patch *patch,
                 uint64_t start_ms, const fl_error *failure) {
    fl_buffer names = {0};
    put_names(&names, batch);
    session->options->quote(fl_buffer_str(&patch->remarks));
    if (failure) {
        fl_session_say(session, "not reloaded %s: %s", fl_buffer_cstring(&names), failure->message);
    } else {
        fl_session_say(session, "reloaded %s in %" PRIu64 " ms", fl_buffer_cstring(&names),
                       fl_now_ms() - start_ms);
    }
    fl_buffer_free(&names);
}

bool fl_session_reload(fl_session *session, unsigned held_by) {
    uint64_t start_ms = fl_now_ms();
    fl_build_commands batch = {0};
    if (!fl_backlog_take(&session->backlog, held_by, &batch)) {
        fl_session_say(session, "out of memory");
        session->backlog.count = 0;
        return false;
    }
    fl_error error;
    fl_patch patch;
    outcome end = fl_draft_open(session, &patch, &error)
                      ? carry_out(session, &batch, &patch, &error)
                      : REFUSED;
    bool is_put_off = end == OVERTAKEN || end == ORPHANED;
    if (end == APPLIED || (!held_by && !is_put_off)) {
        tell(session, &batch, &patch, start_ms, end == APPLIED ? NULL : &error);
    }
    if (end != APPLIED && !fl_backlog_return(&session->backlog, &batch,
                                             is_put_off ? 0 : patch.number, end == REFUSED)) {
        fl_session_say(session, "out of memory");
    }
    if (end != APPLIED && patch.first_image) {
        fl_app_drop_images(patch.app, patch.first_image);
    }
    fl_draft_close(session, &patch, end == APPLIED || end == REJECTED);
    if (fl_connection_is_lost(session->connection)) {
        fl_session_detach(session);
    }
    fl_vec_free(&batch);
    return end == APPLIED;
}
