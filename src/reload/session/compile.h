/* Compiling the sources of a patch, on all cores. */
#pragma once

#include "reload/patch.h"
#include "reload/session/state.h"

/* Does ahead of the first save what is slow only once: asking Swift's driver about each module. */
void fl_session_warm_up(const fl_session *session);

/* Learns what a source included when an earlier command compiled it to `object`. */
void fl_session_recall_headers(fl_session *session, const char *source, const char *object);

/* Adds a unit for each command. After a failure the patch's remarks hold what the compiler said.
 * A newer save of one of the sources, or the session's end, stops the compilers. */
bool fl_session_compile(fl_session *session, const fl_build_commands *batch, fl_patch *patch,
                        fl_error *error);
