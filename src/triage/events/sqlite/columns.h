/* What is recorded of each event and session in order to count it. These numbers are stored. */
#pragma once

#include "triage/sql/sql.h"

typedef enum {
    /* These hold the numbers of terms. */
    FL_COLUMN_RELEASE = 0,
    FL_COLUMN_ENVIRONMENT = 1,
    FL_COLUMN_OS = 2,
    FL_COLUMN_DEVICE = 3,
    FL_COLUMN_KIND = 4,
    FL_COLUMN_GROUP = 5,
    FL_COLUMN_USER = 6,
    FL_COLUMN_TITLE = 7,
    FL_COLUMN_STACK = 8,
    /* So do these, any number for each row. A tag and its key stand at the same place. */
    FL_COLUMN_TAGS = 9,
    FL_COLUMN_TAG_KEYS = 10,
    FL_COLUMN_LACKING = 11,
    /* Where each row's part of those ends. */
    FL_COLUMN_TAGS_END = 12,
    FL_COLUMN_LACKING_END = 13,

    FL_COLUMN_OCCURRED = 14,
    FL_COLUMN_RECEIVED = 15,
    FL_COLUMN_WEIGHT = 16,
    FL_COLUMN_EVENT = 17, /* its number in the table of events */
    FL_COLUMN_CRASHED =
        18, /* the weight of the sessions that this row is the first to call crashed */
    FL_COLUMN_HAS_CRASHED = 19,
    FL_COLUMN_COUNT = 20,

    /* Terms that no column holds: a stack's members. */
    FL_FUNCTION_TERMS = 31
} fl_column;

enum { FL_TERM_COLUMN_COUNT = FL_COLUMN_LACKING + 1 };

typedef uint32_t fl_column_set;

#define FL_WITH(column) ((fl_column_set)1 << FL_COLUMN_##column)
#define FL_ALL_COLUMNS (((fl_column_set)1 << FL_COLUMN_COUNT) - 1)

/* Makes the transaction fail unless `is_allocated`, which it passes on. */
static inline bool fl_require_memory(fl_sql *sql, bool is_allocated) {
    if (!is_allocated) {
        fl_sql_abandon(sql, "out of memory");
    }
    return is_allocated;
}

/* Likewise for what was read from the file. */
static inline bool fl_require_intact(fl_sql *sql, bool is_intact) {
    if (!is_intact) {
        fl_sql_abandon(sql, "the event store's counts are damaged");
    }
    return is_intact;
}
