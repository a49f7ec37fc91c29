/* Running a program as our only child, so that our own parent sees little difference. */
#pragma once

#include "base/error.h"

/* Calls `tend` about ten times a second until the program ends, and gives its wait status. One that
 * cannot be executed says why and exits with 126 or 127, as in a shell. */
bool fl_run_child(char *const *arguments, void (*tend)(void *context), void *context, int *status,
                  fl_error *error);

/* By the convention of shells, which wrappers and the dynamic loader keep too. */
bool fl_could_not_start(int status);

/* Dies of the program's signal, or returns its exit status. */
int fl_end_like(int status);
