/* A command that the user's build ran. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"

typedef enum {
    FL_SOURCE_OTHER, /* a header, precompiled or not, or no source at all */
    FL_SOURCE_C,
    FL_SOURCE_CXX,
    FL_SOURCE_OBJC,
    FL_SOURCE_OBJCXX,
    FL_SOURCE_SWIFT,
    FL_SOURCE_INTERFACE /* a storyboard or xib */
} fl_source_kind;

/* A program and its arguments, with a NULL after them. */
typedef struct {
    const char *const *items;
    size_t count;
} fl_arguments;

typedef struct fl_invocation fl_invocation;

/* Paths are absolute, with links resolved, except among the arguments. */
typedef struct {
    fl_source_kind kind;
    const char *source;
    const char *directory; /* in which it runs */
    fl_arguments arguments;
    const char *object;          /* NULL when unknown, as are the next two */
    const char *dependency_file; /* in make's syntax */
    const char *module;          /* of a Swift file */
    bool is_borrowed;            /* from a neighbour, for a file that the build has not seen */
    fl_invocation *invocation;   /* shared by the files of one call of the compiler */
} fl_build_command;

/* By the name's extension. */
fl_source_kind fl_source_kind_of(const char *path);

/* The position of the last argument that is `flag`, or FL_NOT_FOUND. */
size_t fl_arguments_find(fl_arguments arguments, const char *flag);
/* The argument after that one, or NULL. */
const char *fl_arguments_value(fl_arguments arguments, const char *flag);

typedef FL_VEC(const fl_build_command *) fl_build_commands;
typedef FL_VEC(const char *) fl_build_paths;
