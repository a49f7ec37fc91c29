/* Limits on guessing passwords. The counts are stored, so they hold across restarts and processes.
 * These work within the caller's transaction. */
#pragma once

#include "triage/sql/sql.h"

/* The name need not be an account's, so a refusal tells nobody which ones exist. */
typedef struct {
    fl_str name_digest, address;
} fl_attempt;

/* Counts it as a failure and gives 0, or else the seconds until another may be made. Counting
 * comes first so that guesses made at the same moment cannot pass the limit. */
uint64_t fl_attempt_begin(fl_sql *sql, fl_attempt attempt);
/* Takes that failure back, and the earlier ones of this name at this address. */
void fl_attempt_succeeded(fl_sql *sql, fl_attempt attempt);
