#include "reload/session/draft.h"

#include "base/file.h"
#include "io/folder.h"
#include "reload/session/stages.h"
#include "store/layout.h"

bool fl_draft_open(fl_session *session, fl_patch *patch, fl_error *error) {
    const fl_session_options *options = session->options;
    fl_connection *connection = session->connection;
    *patch = (fl_patch){.app = &session->target.app,
                        .build = session->build,
                        .connection = connection,
                        .build_folder = fl_build_origin(session->build),
                        .may_write_code =
                            !options->forbids_code_writes &&
                            (!connection || fl_connection_process(connection)->can_write_code),
                        .reruns_tests = options->reruns_tests};
    fl_arena *arena = &patch->arena;
    const char *suffix = session->target.format == FL_OBJECT_MACHO ? "dylib" : "so";
    patch->plan = fl_arena_zeroed(arena, 1, sizeof *patch->plan);
    const char *parent = fl_session_work_folder(session);
    /* An earlier command may have left one, with a library that the app loaded and refused. */
    do {
        patch->number = ++session->patch_count;
        patch->folder = fl_arena_printf(arena, "%s/%u", parent, patch->number).ptr;
    } while (patch->folder && fl_is_folder(patch->folder));
    if (patch->folder) {
        patch->library =
            fl_arena_printf(arena, "%s/patch-%u.%s", patch->folder, patch->number, suffix).ptr;
    }
    return patch->plan && patch->library ? fl_make_folders(patch->folder, error)
                                         : fl_fail_memory(error);
}

void fl_draft_close(fl_session *session, fl_patch *patch, bool was_loaded) {
    fl_stages_release(&session->target, patch);
    if (patch->folder && !was_loaded) {
        fl_remove_tree(patch->folder);
    }
    if (patch->plan) {
        fl_plan_free(patch->plan);
    }
    for (size_t i = 0; i < patch->helpers.count; i++) {
        fl_plan_free(patch->helpers.items[i]);
    }
    fl_vec_free(&patch->helpers);
    fl_vec_free(&patch->units);
    fl_buffer_free(&patch->remarks);
    fl_arena_free(&patch->arena);
}
