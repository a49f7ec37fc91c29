/* What is recorded of each event and session in order to count it. These numbers are stored. */
#pragma once

#include "triage/sql/sql.h"

typedef enum {
    /* These hold the numbers of terms. */
    FL_COLUMN_RELEASE,
    FL_COLUMN_ENVIRONMENT,
    FL_COLUMN_OS,
    FL_COLUMN_DEVICE,
    FL_COLUMN_KIND,
    FL_COLUMN_GROUP,
    FL_COLUMN_USER,
    FL_COLUMN_TITLE,
    FL_COLUMN_STACK,
    /* So do these, any number for each row. A tag and its key stand at the same place. */
    FL_COLUMN_TAGS,
    FL_COLUMN_TAG_KEYS,
    FL_COLUMN_LACKING,
    /* Where each row's part of those ends. */
    FL_COLUMN_TAGS_END,
    FL_COLUMN_LACKING_END,

    FL_COLUMN_OCCURRED,
    FL_COLUMN_RECEIVED,
    FL_COLUMN_WEIGHT,
    FL_COLUMN_EVENT,   /* its number in the table of events */
    FL_COLUMN_CRASHED, /* the weight of the sessions that this row is the first to call crashed */
    FL_COLUMN_HAS_CRASHED,
    FL_COLUMN_COUNT,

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
