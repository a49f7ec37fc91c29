/* What `faultline run` and the library that it injects agree on. They are installed together. */
#pragma once

#include "base/error.h"

/* Settings pass through the environment, which the program's own children inherit. Each in-app part
 * has a variable, and starts only if that is set. This one is the crash SDK's folder. */
#define FL_INJECTED_FOLDER_VARIABLE "FAULTLINE_RUN_FOLDER"
#define FL_INJECTED_GUARD_VARIABLE "FAULTLINE_RUN_GUARD"
#define FL_INJECTED_VERSION_VARIABLE "FAULTLINE_RUN_APP_VERSION"

/* One run of a program. */
typedef struct {
    const char *program; /* its file name, which stands in for a release if no record has one */
    const char *version; /* or NULL */
    uint64_t start_ms;   /* since 1970 */
    bool has_exited;     /* rather than died of a signal */
} fl_finished_run;

/* The library exports one of these as `faultline_injected_delivery`. It needs no started SDK. */
typedef struct {
    bool (*check_dsn)(const char *dsn, fl_error *error);
    bool (*upload)(const char *folder, const fl_finished_run *run, const char *dsn,
                   uint32_t timeout_ms, fl_error *error);
} fl_injected_delivery;
