#include "reload/session/compile.h"

#include "base/path.h"
#include "io/parallel.h"
#include "reload/commands/rewrite.h"
#include "reload/objc/interface.h"
#include "reload/session/lookout.h"
#include "reload/session/stages.h"
#include "reload/swift/modules.h"
#include "reload/tool.h"

#include <stdatomic.h>

typedef struct {
    const fl_build_command *command;
    fl_rewrite outputs;
    fl_arguments arguments;
    fl_buffer diagnostics;
    fl_error error; /* empty unless it ran and failed */
} compile_job;

typedef struct {
    fl_session *session;
    compile_job *jobs;
    size_t count;
    fl_lookout lookout;
    atomic_bool has_failure;
} compile_jobs;

static fl_unit_kind unit_kind_of(fl_source_kind kind) {
    switch (kind) {
    case FL_SOURCE_CXX:
        return FL_UNIT_CXX;
    case FL_SOURCE_OBJC:
        return FL_UNIT_OBJC;
    case FL_SOURCE_OBJCXX:
        return FL_UNIT_OBJCXX;
    case FL_SOURCE_SWIFT:
        return FL_UNIT_SWIFT;
    default:
        return FL_UNIT_C;
    }
}

static const char *dependency_file_of(fl_arena *arena, const char *object) {
    return object ? fl_arena_printf(arena, "%s.d", object).ptr : NULL;
}

/* A storyboard or xib is no unit: it is compiled into the patch's folder, and sent as files. */
static bool add_interface(fl_patch *patch, compile_job *job, fl_error *error) {
    job->outputs = (fl_rewrite){.object = patch->folder};
    return fl_command_rewrite(job->command, &job->outputs, &patch->arena, &job->arguments, error);
}

static bool add_unit(const fl_target *target, fl_patch *patch, compile_job *job, fl_error *error) {
    const fl_build_command *command = job->command;
    if (command->kind == FL_SOURCE_INTERFACE) {
        return add_interface(patch, job, error);
    }
    size_t index = patch->units.count;
    fl_patch_unit unit = {.kind = unit_kind_of(command->kind),
                          .source = command->source,
                          .object =
                              fl_arena_printf(&patch->arena, "%s/%zu.o", patch->folder, index).ptr,
                          .built_object = command->object,
                          .previous_object = fl_target_newest_object(target, command->source),
                          .folder = command->directory,
                          .arguments = command->arguments.items};
    job->outputs = (fl_rewrite){.object = unit.object,
                                .dependency_file = dependency_file_of(&patch->arena, unit.object),
                                .extra = fl_compile_flags(target, unit.kind)};
    if (!unit.object || !job->outputs.dependency_file || !fl_vec_push(&patch->units, unit)) {
        return fl_fail_memory(error);
    }
    return fl_command_rewrite(command, &job->outputs, &patch->arena, &job->arguments, error);
}

static void compile(compile_jobs *all, compile_job *job) {
    if (!fl_tool_run_until(all->lookout.cancel, job->arguments.items, job->command->directory,
                           &job->diagnostics, &job->error)) {
        all->has_failure = true;
    }
}

/* The job after the compilers' reads the app's side of the layout check meanwhile. */
static void run_job(void *context, unsigned worker, size_t index) {
    (void)worker;
    compile_jobs *all = context;
    if (all->has_failure) {
        return;
    }
    if (index < all->count) {
        compile(all, &all->jobs[index]);
        return;
    }
    for (size_t i = 0; i < all->count; i++) {
        fl_layouts_prepare(all->session->target.layouts, all->jobs[i].command->source);
    }
}

/* A broken header fails in each file that includes it, so only the first failure is shown. */
static bool gather(const compile_jobs *all, fl_patch *patch, fl_error *error) {
    for (size_t i = 0; i < all->count; i++) {
        const compile_job *job = &all->jobs[i];
        if (*job->error.message) {
            fl_str name = fl_path_basename(fl_str_of(job->command->source));
            patch->remarks.len = 0;
            fl_put_str(&patch->remarks, fl_buffer_str(&job->diagnostics));
            return job->diagnostics.len ? fl_fail(error, "%.*s does not compile", FL_STR_ARG(name))
                                        : fl_fail(error, "%s", job->error.message);
        }
        fl_put_str(&patch->remarks, fl_buffer_str(&job->diagnostics));
        /* Without the file, what the build knew of the source's headers still stands. */
        fl_error ignored;
        fl_build_note_dependencies(patch->build, job->command, job->outputs.dependency_file,
                                   &ignored);
    }
    return true;
}

bool fl_session_compile(fl_session *session, const fl_build_commands *batch, fl_patch *patch,
                        fl_error *error) {
    compile_jobs all = {.session = session,
                        .jobs = fl_arena_zeroed(&patch->arena, batch->count, sizeof(compile_job)),
                        .count = batch->count};
    if (!all.jobs) {
        return fl_fail_memory(error);
    }
    for (size_t i = 0; i < all.count; i++) {
        all.jobs[i].command = batch->items[i];
        if (!add_unit(&session->target, patch, &all.jobs[i], error)) {
            return false;
        }
    }
    for (size_t i = 0; i < all.count; i++) {
        compile_job *job = &all.jobs[i];
        if (job->command->kind == FL_SOURCE_SWIFT &&
            !fl_swift_import_reloaded(patch, &session->target.newest_objects, job->command,
                                      &job->arguments, error)) {
            return false;
        }
    }
    if (!fl_lookout_start(&all.lookout, session, batch, error)) {
        return false;
    }
    fl_parallel_for(all.count + 1, fl_thread_count(0, all.count + 1), run_job, &all);
    bool has_interfaces = patch->units.count < all.count;
    bool ok = fl_lookout_stop(&all.lookout, error) && gather(&all, patch, error) &&
              (!has_interfaces || fl_objc_plan_interface(patch, patch->folder, error));
    for (size_t i = 0; i < all.count; i++) {
        fl_buffer_free(&all.jobs[i].diagnostics);
    }
    return ok;
}

void fl_session_recall_headers(fl_session *session, const char *source, const char *object) {
    fl_arena arena = {0};
    fl_error ignored;
    const fl_build_command *command = fl_build_find(session->build, source, &ignored);
    const char *dependency_file = dependency_file_of(&arena, object);
    if (command && dependency_file) {
        fl_build_note_dependencies(session->build, command, dependency_file, &ignored);
    }
    fl_arena_free(&arena);
}

void fl_session_warm_up(const fl_session *session) {
    fl_arena arena = {0};
    const char *last_module = "";
    const fl_build_command *command = NULL;
    for (size_t i = 0; (command = fl_build_command_at(session->build, i)); i++) {
        if (command->module && strcmp(command->module, last_module) != 0) {
            last_module = command->module;
            fl_arguments unused;
            fl_error told_at_the_save;
            fl_command_rewrite(command, &(fl_rewrite){.object = "unused.o"}, &arena, &unused,
                               &told_at_the_save);
        }
    }
    fl_arena_free(&arena);
}
