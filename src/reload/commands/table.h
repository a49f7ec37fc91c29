/* The commands that have been read, by source. A zeroed table is empty. */
#pragma once

#include "base/map.h"
#include "reload/commands/command.h"

/* One call of a program, as the build made it. */
struct fl_invocation {
    const char *directory;
    fl_arguments arguments;
    fl_build_paths module_sources; /* of Swift */
    fl_arguments frontend;         /* what Swift's driver makes of it, once asked */
    fl_arena frontend_arena;
};

typedef struct {
    fl_arena arena;
    FL_VEC(fl_invocation *) invocations; /* oldest first */
    fl_build_commands commands, links;
    fl_map positions; /* a source's hash to its position in `commands`, plus one */
    const fl_build_command *signing;
    const char *program; /* the app's file name, or NULL */
    fl_error unreadable; /* why some log or record could not be read, or empty */
    fl_error unlisted;   /* why some Swift module's files are unknown, or empty */
} fl_command_table;

void fl_table_free(fl_command_table *table);

/* The position in `commands`, or FL_NOT_FOUND. */
size_t fl_table_position(const fl_command_table *table, const char *source);

/* Takes in a call of any program, whose strings are in the table's arena. It replaces what was
 * known of its sources. With `source` NULL, those are found among the arguments. */
bool fl_table_add(fl_command_table *table, const char *directory, fl_arguments arguments,
                  const char *source, fl_error *error);

/* Gives a source that has no command that of the nearest file in its language. */
bool fl_table_borrow(fl_command_table *table, const char *source, fl_error *error);
