#include "triage/sql/postgres/statements.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

enum { BINARY = 1, MAX_COLUMNS = 32 };
/* From pg_type. */
enum { ANY_TYPE = 0, BOOLEAN = 16, BYTEA = 17, BIGINT = 20, INTEGER = 23 };

typedef struct {
    int count;
    Oid *types;
    const char **values;
    int *lengths, *formats;
} parameters;

static bool bind_value(parameters *bound, size_t i, fl_sql_value value, fl_arena *arena) {
    static const Oid types[] = {[FL_SQL_NULL] = ANY_TYPE,
                                [FL_SQL_NUMBER] = BIGINT,
                                [FL_SQL_TEXT] = BYTEA,
                                [FL_SQL_BYTES] = BYTEA};
    /* libpq takes a null pointer for NULL, not for an empty value. */
    fl_str bytes = fl_str_or(value.text, FL_NO_STR);
    if (value.type == FL_SQL_NUMBER) {
        uint64_t big_endian = __builtin_bswap64(value.number);
        bytes = fl_arena_str(arena, (fl_str){(const char *)&big_endian, sizeof big_endian});
    }
    bound->types[i] = types[value.type];
    bound->values[i] = value.type == FL_SQL_NULL ? NULL : bytes.ptr;
    bound->lengths[i] = (int)bytes.len;
    bound->formats[i] = BINARY;
    return bytes.ptr && bytes.len <= INT_MAX;
}

static bool bind_all(parameters *bound, fl_sql_statement statement, fl_arena *arena) {
    size_t count = statement.parameter_count;
    *bound = (parameters){(int)count, fl_arena_alloc(arena, count, sizeof *bound->types),
                          fl_arena_alloc(arena, count, sizeof *bound->values),
                          fl_arena_alloc(arena, count, sizeof *bound->lengths),
                          fl_arena_alloc(arena, count, sizeof *bound->formats)};
    bool ok = !count || (bound->types && bound->values && bound->lengths && bound->formats);
    for (size_t i = 0; ok && i < count; i++) {
        ok = bind_value(bound, i, statement.parameters[i], arena);
    }
    return ok;
}

/* A statement is prepared at its first use, and named after its text and its parameters' types. */
static PGresult *send_statement(fl_postgres_connection *connection, const char *text,
                                const parameters *bound, fl_error *error) {
    fl_str types = {(const char *)bound->types, (size_t)bound->count * sizeof *bound->types};
    uint64_t hash = fl_str_hash(fl_str_of(text)) ^ fl_str_hash(types);
    char name[24];
    snprintf(name, sizeof name, "s%" PRIx64, hash);
    PGconn *handle = connection->handle;
    if (!fl_map_get(&connection->prepared, hash)) {
        PGresult *result = fl_postgres_await(
            connection, PQsendPrepare(handle, name, text, bound->count, bound->types), error);
        if (!result) {
            return NULL;
        }
        PQclear(result);
        if (!fl_map_put(&connection->prepared, hash, true)) {
            fl_postgres_disconnect(connection);
            fl_fail_memory(error);
            return NULL;
        }
    }
    return fl_postgres_await(connection,
                             PQsendQueryPrepared(handle, name, bound->count, bound->values,
                                                 bound->lengths, bound->formats, BINARY),
                             error);
}

static fl_sql_value read_column(const PGresult *result, int row, int column) {
    fl_str bytes = {PQgetvalue(result, row, column), (size_t)PQgetlength(result, row, column)};
    Oid type = PQftype(result, column);
    if (PQgetisnull(result, row, column)) {
        return (fl_sql_value){.text = FL_NO_STR};
    }
    if (type != BIGINT && type != INTEGER && type != BOOLEAN) {
        return fl_sql_text(bytes);
    }
    fl_sql_value value = {.type = FL_SQL_NUMBER, .text = FL_NO_STR};
    for (size_t i = 0; i < bytes.len; i++) {
        value.number = value.number << 8 | (uint8_t)bytes.ptr[i];
    }
    return value;
}

static bool visit_rows(fl_sql *sql, const PGresult *result, fl_sql_row_visitor *visit,
                       void *context, fl_error *error) {
    fl_sql_value columns[MAX_COLUMNS];
    int count = PQnfields(result);
    bool ok = count <= MAX_COLUMNS || fl_fail(error, "more than %d columns", MAX_COLUMNS);
    for (int row = 0; ok && row < PQntuples(result); row++) {
        for (int i = 0; i < count; i++) {
            columns[i] = read_column(result, row, i);
        }
        /* A statement that the visitor ran may have failed, and left its own message. */
        ok = (visit(context, columns) || fl_fail_memory(error)) && !sql->has_failed;
    }
    return ok;
}

bool fl_postgres_execute(fl_sql *sql, fl_sql_statement statement, fl_sql_row_visitor *visit,
                         void *context, uint64_t *changed, fl_error *error) {
    fl_postgres_connection *connection = (fl_postgres_connection *)sql;
    parameters bound;
    fl_arena_reset(&connection->scratch);
    if (!bind_all(&bound, statement, &connection->scratch)) {
        return fl_fail_memory(error);
    }
    PGresult *result = send_statement(connection, statement.text, &bound, error);
    bool ok = result && (!visit || visit_rows(sql, result, visit, context, error));
    if (ok && changed && !fl_str_starts(fl_str_of(PQcmdStatus(result)), "SELECT")) {
        fl_str_to_number(fl_str_of(PQcmdTuples(result)), changed);
    }
    PQclear(result);
    return ok;
}
