/* A relational database, with no word of which. Values reach a statement only as parameters. */
#pragma once

#include "base/error.h"

typedef enum { FL_SQL_NULL, FL_SQL_NUMBER, FL_SQL_TEXT, FL_SQL_BYTES } fl_sql_type;

typedef struct {
    fl_sql_type type;
    uint64_t number; /* below 2^63 */
    fl_str text;     /* or the bytes */
} fl_sql_value;

/* `text` has $1, $2... for its parameters. It is prepared once for each connection. */
typedef struct {
    const char *text;
    const fl_sql_value *parameters;
    size_t parameter_count;
} fl_sql_statement;

static inline fl_sql_value fl_sql_number(uint64_t number) {
    return (fl_sql_value){.type = FL_SQL_NUMBER, .number = number};
}

static inline fl_sql_value fl_sql_text(fl_str text) {
    return (fl_sql_value){.type = FL_SQL_TEXT, .text = text};
}

static inline fl_sql_value fl_sql_bytes(fl_bytes bytes) {
    return (fl_sql_value){.type = FL_SQL_BYTES, .text = fl_bytes_as_str(bytes)};
}

#define FL_SQL(text, ...)                                                                          \
    ((fl_sql_statement){text, (const fl_sql_value[]){__VA_ARGS__},                                 \
                        FL_COUNT(((const fl_sql_value[]){__VA_ARGS__}))})
#define FL_PLAIN_SQL(statement_text) ((fl_sql_statement){.text = (statement_text)})

/* The row lasts until this returns, and other statements may run meanwhile. False means that memory
 * ran out. */
typedef bool fl_sql_row_visitor(void *context, const fl_sql_value *columns);

typedef struct fl_database fl_database;
typedef struct fl_sql fl_sql;

typedef enum { FL_SQL_READ, FL_SQL_WRITE } fl_sql_mode;

/* Starts a transaction on a connection that is the caller's alone until it ends. Writers take
 * turns, and readers wait for nobody. NULL on failure, which the next three accept. */
fl_sql *fl_sql_begin(fl_database *database, fl_sql_mode mode, fl_error *error);

/* After a failure these do nothing, so a caller checks once, at the end. `run` gives the number of
 * rows that changed. */
uint64_t fl_sql_run(fl_sql *sql, fl_sql_statement statement);
void fl_sql_each(fl_sql *sql, fl_sql_statement statement, fl_sql_row_visitor *visit, void *context);

/* Commits durably, or else rolls back and gives the first failure. */
bool fl_sql_end(fl_sql *sql, fl_error *error);

/* Makes the transaction fail, unless it has already. */
void fl_sql_abandon(fl_sql *sql, const char *reason);
bool fl_sql_has_failed(const fl_sql *sql);

/* The first column of the first row, or 0. */
uint64_t fl_sql_first_number(fl_sql *sql, fl_sql_statement statement);

void fl_database_close(fl_database *database);
