#include "reload/swift/copies.h"

#include "base/file.h"
#include "base/output_file.h"
#include "base/path.h"
#include "reload/commands/files.h"

#include <inttypes.h>
#include <unistd.h>

static const char *path_in(fl_arena *arena, fl_str folder, const char *source) {
    return fl_arena_printf(arena, "%.*s/%016" PRIx64 ".swift", FL_STR_ARG(folder),
                           fl_str_hash(fl_str_of(source)))
        .ptr;
}

static bool copy(const char *source, const char *path, fl_error *error) {
    fl_buffer text = {0};
    bool ok = fl_file_read(source, FL_MAX_SWIFT_SOURCE, &text, error) &&
              fl_output_file_put(path, fl_buffer_str(&text), error);
    fl_buffer_free(&text);
    return ok;
}

/* When a file is only touched, the build leaves the program alone, but it does write beside the
 * module's map of outputs. */
static uint64_t last_build_of(const fl_build_command *command, const char *program,
                              fl_arena *arena) {
    const char *map = fl_arguments_value(command->arguments, "-output-file-map");
    const char *folder =
        map ? fl_resolve_path(arena, command->directory, fl_path_dirname(fl_str_of(map))) : NULL;
    return fl_max(fl_modified_at(program), folder ? fl_modified_at(folder) : 0);
}

static void copy_if_built(const fl_build_command *command, const char *path, uint64_t built_at) {
    if (fl_modified_at(path) >= built_at) {
        return; /* an earlier launch had the same build */
    }
    fl_error ignored;
    if (fl_modified_at(command->source) > built_at || !copy(command->source, path, &ignored)) {
        unlink(path);
    }
}

void fl_swift_copy_built_sources(const fl_build *build, const char *program,
                                 const char *work_folder) {
    fl_arena arena = {0};
    const fl_build_command *command = NULL;
    for (size_t i = 0; (command = fl_build_command_at(build, i)); i++) {
        const char *path = command->kind == FL_SOURCE_SWIFT
                               ? path_in(&arena, fl_str_of(work_folder), command->source)
                               : NULL;
        if (path) {
            copy_if_built(command, path, last_build_of(command, program, &arena));
        }
    }
    fl_arena_free(&arena);
}

bool fl_swift_copy_source(fl_patch *patch, const char *source, fl_error *error) {
    const char *path = fl_swift_copy_path(patch, patch->library, source);
    return path ? copy(source, path, error) : fl_fail_memory(error);
}

const char *fl_swift_copy_path(fl_patch *patch, const char *library, const char *source) {
    return path_in(&patch->arena, fl_path_dirname(fl_str_of(library ? library : patch->folder)),
                   source);
}
