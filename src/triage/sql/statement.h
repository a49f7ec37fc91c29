/* Statements, and the values that reach them only as parameters. */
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
