/* Writing a patch with no app running. */
#include "base/file.h"
#include "base/output_file.h"
#include "reload/session/compile.h"
#include "reload/session/draft.h"
#include "reload/session/stages.h"

static bool add_affected(fl_build *build, const char *path, fl_build_commands *batch,
                         fl_error *error) {
    char *whole = realpath(path, NULL);
    if (!whole) {
        return fl_fail_errno(error, path);
    }
    fl_build_commands own = {0};
    bool ok =
        fl_build_affected(build, whole, &own, error) &&
        (own.count || fl_fail(error, "%s: the build neither compiles nor includes it", path)) &&
        fl_build_affected(build, whole, batch, error);
    fl_vec_free(&own);
    free(whole);
    return ok;
}

static bool copy_file(const char *from, const char *to, fl_error *error) {
    fl_bytes contents = {0};
    bool ok = fl_file_map(from, &contents, error) &&
              fl_output_file_put(to, fl_bytes_as_str(contents), error);
    fl_file_unmap(&contents);
    return ok;
}

static bool write_batch(fl_session *session, const fl_build_commands *batch, const char *output,
                        fl_error *error) {
    fl_patch patch;
    bool ok = fl_draft_open(session, &patch, error) &&
              fl_session_compile(session, batch, &patch, error) &&
              fl_stages_make(&session->target, &patch, error) &&
              (patch.library || fl_fail(error, "a patch library holds no storyboards or xibs")) &&
              copy_file(patch.library, output, error);
    session->options->quote(fl_buffer_str(&patch.remarks));
    fl_draft_close(session, &patch, false);
    return ok;
}

bool fl_session_write_patch(fl_session *session, char *const *paths, const char *output,
                            fl_error *error) {
    const fl_session_options *options = session->options;
    fl_build_commands batch = {0};
    bool ok = fl_target_read(&session->target, options->app, options->load_address, error);
    if (ok && !session->target.app.images.items[0]->start &&
        session->target.format == FL_OBJECT_ELF) {
        fl_session_say(session, "warning: to be loaded into %s, the patch needs --load-address",
                       options->app);
    }
    for (; ok && *paths; paths++) {
        ok = add_affected(session->build, *paths, &batch, error);
    }
    ok = ok && write_batch(session, &batch, output, error);
    fl_vec_free(&batch);
    return ok;
}
