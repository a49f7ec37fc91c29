#include "triage/sql/postgres/connection.h"

#include "base/clock.h"

#include <poll.h>

/* The server gives up on a process that stalls in a transaction and on a machine that vanishes, so
 * that neither keeps its locks. */
static const char session_settings[] = "SET statement_timeout = '10s';"
                                       "SET idle_in_transaction_session_timeout = '8s';"
                                       "SET tcp_keepalives_idle = 10;"
                                       "SET tcp_keepalives_interval = 5;"
                                       "SET tcp_keepalives_count = 3;"
                                       "SET tcp_user_timeout = '25s';"
                                       "SET client_min_messages = error";

/* An unescaped '@' or '/' spills part of a password into these, which errors repeat. */
static bool may_hold_password(const PQconninfoOption *option) {
    fl_str name = fl_str_of(option->keyword);
    if (fl_str_is(name, "port")) {
        return option->val[strspn(option->val, "0123456789,")] != '\0';
    }
    return (fl_str_is(name, "host") || fl_str_is(name, "dbname")) && strchr(option->val, '@');
}

/* libpq's own complaint quotes the URL. */
bool fl_postgres_check_url(const char *url, fl_error *error) {
    PQconninfoOption *options = PQconninfoParse(url, NULL);
    bool ok = options != NULL;
    for (const PQconninfoOption *option = options; ok && option->keyword; option++) {
        ok = !option->val || !may_hold_password(option);
    }
    PQconninfoFree(options);
    return ok || fl_fail(error, "PostgreSQL's URL must be like postgresql://USER:PASSWORD@HOST:PORT"
                                "/DATABASE, with libpq's parameters and percent-encoding");
}

static bool fail_with(const char *message, fl_error *error) {
    fl_str lines = fl_str_of(message);
    fl_str first = fl_str_next_part(&lines, '\n');
    return fl_fail(error, "PostgreSQL: %.*s", FL_STR_ARG(first));
}

static bool give_up(fl_postgres_connection *connection, const char *cause, fl_error *error) {
    fail_with(cause, error);
    fl_postgres_disconnect(connection);
    return false;
}

static bool give_up_as_broken(fl_postgres_connection *connection, fl_error *error) {
    return give_up(connection, PQerrorMessage(connection->handle), error);
}

static void ignore_notice(void *context, const char *message) {
    (void)context;
    (void)message;
}

bool fl_postgres_connect(fl_postgres_connection *connection, const char *url, fl_error *error) {
    /* The URL comes last, and so overrides the others. */
    static const char *const names[] = {
        "connect_timeout",           "tcp_user_timeout", "target_session_attrs",
        "fallback_application_name", "dbname",           NULL};
    const char *const values[] = {"5", "12000", "read-write", "faultline", url, NULL};
    connection->handle = PQconnectdbParams(names, values, true);
    if (PQstatus(connection->handle) != CONNECTION_OK) {
        return give_up_as_broken(connection, error);
    }
    PQsetNoticeProcessor(connection->handle, ignore_notice, NULL);
    if (!fl_postgres_run_script(connection, session_settings, error)) {
        fl_postgres_disconnect(connection);
    }
    return connection->handle != NULL;
}

void fl_postgres_disconnect(fl_postgres_connection *connection) {
    PQfinish(connection->handle);
    connection->handle = NULL;
    fl_map_free(&connection->prepared);
    fl_arena_free(&connection->scratch);
}

static bool wait_for_result(fl_postgres_connection *connection, uint64_t deadline_ms,
                            fl_error *error) {
    while (PQisBusy(connection->handle)) {
        uint64_t now = fl_now_ms();
        if (now >= deadline_ms) {
            return give_up(connection, "the server does not answer", error);
        }
        struct pollfd socket = {.fd = PQsocket(connection->handle), .events = POLLIN};
        poll(&socket, 1, (int)(deadline_ms - now));
        if (!PQconsumeInput(connection->handle)) {
            return give_up_as_broken(connection, error);
        }
    }
    return true;
}

/* These would come again on this connection: the server no longer takes writes, a prepared
 * statement is gone, or a later schema has changed what one returns. */
static bool needs_new_connection(const PGresult *result) {
    static const char *const codes[] = {"25006", "26000", "0A000"};
    const char *code = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    for (size_t i = 0; code && i < FL_COUNT(codes); i++) {
        if (strcmp(code, codes[i]) == 0) {
            return true;
        }
    }
    return false;
}

static bool check_result(fl_postgres_connection *connection, const PGresult *result,
                         fl_error *error) {
    ExecStatusType status = PQresultStatus(result);
    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK) {
        return true;
    }
    /* Unlike the details, this quotes no row. */
    const char *cause = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    if (!cause || PQstatus(connection->handle) != CONNECTION_OK) {
        return give_up_as_broken(connection, error);
    }
    return needs_new_connection(result) ? give_up(connection, cause, error)
                                        : fail_with(cause, error);
}

/* A script has a result for each statement, and ends at the first that fails. */
PGresult *fl_postgres_await(fl_postgres_connection *connection, bool is_sent, fl_error *error) {
    uint64_t deadline_ms = fl_now_ms() + FL_POSTGRES_WAIT_MS;
    PGresult *last = NULL;
    bool ok = is_sent || give_up_as_broken(connection, error);
    for (PGresult *next; ok && (ok = wait_for_result(connection, deadline_ms, error)) &&
                         (next = PQgetResult(connection->handle));) {
        PQclear(last);
        last = next;
    }
    if (ok && check_result(connection, last, error)) {
        return last;
    }
    PQclear(last);
    return NULL;
}

bool fl_postgres_run_script(fl_postgres_connection *connection, const char *script,
                            fl_error *error) {
    PGresult *result =
        fl_postgres_await(connection, PQsendQuery(connection->handle, script), error);
    PQclear(result);
    return result != NULL;
}
