/* What is known of the user's build: how each file is compiled, and what it includes.
 * Not thread-safe. All that it gives lives until it is closed. */
#pragma once

#include "reload/commands/command.h"

typedef struct fl_build fl_build;

/* `path` is a build folder, a compile_commands.json, a Swift package, an .xcodeproj or
 * .xcworkspace, or a build log. With NULL, the build is looked for around `program`, which may be
 * NULL too, and then in the current folder. */
fl_build *fl_build_open(const char *path, const char *program, fl_error *error);
void fl_build_close(fl_build *build);

/* The file or folder from which the commands came. */
const char *fl_build_origin(const fl_build *build);

/* A source's command, in the build's order. NULL past the last. */
const fl_build_command *fl_build_command_at(const fl_build *build, size_t index);

/* The command for a source. A file that the build has not seen borrows its nearest neighbour's. */
const fl_build_command *fl_build_find(fl_build *build, const char *source, fl_error *error);

/* Learns what each source includes, from .d files, ninja's log or else its #include lines. The next
 * two do so when needed; call this to have it done before the first save. */
bool fl_build_read_dependencies(fl_build *build, fl_error *error);

/* Appends, unless it is there, the command of each source that is `path` or includes it. A file
 * that means nothing to the build adds none, which is no error. */
bool fl_build_affected(fl_build *build, const char *path, fl_build_commands *commands,
                       fl_error *error);

/* Appends the folders that hold sources and their headers, but not the system's. */
bool fl_build_folders(fl_build *build, fl_build_paths *folders, fl_error *error);

/* Takes in the dependency file that a rewritten command wrote. */
bool fl_build_note_dependencies(fl_build *build, const fl_build_command *command,
                                const char *dependency_file, fl_error *error);

/* The last logged call of codesign on an app, or NULL. Its identity follows "--sign". */
const fl_build_command *fl_build_signing(const fl_build *build);

/* A logged command that linked something; `object` is what it made. NULL past the last. */
const fl_build_command *fl_build_link_at(const fl_build *build, size_t index);
