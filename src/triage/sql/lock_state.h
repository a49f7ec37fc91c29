/* A lock as a driver keeps it. */
#pragma once

#include "triage/sql/statement.h"

/* For one thread at a time. Two with the same name exclude each other, in one process too. */
typedef struct {
    fl_database *database;
    uint64_t key;
    uint64_t session; /* in which it was taken, or 0 */
} fl_lock;
