#include "triage/events/clickhouse/client.h"

#include "base/vec.h"
#include "io/http_client.h"
#include "triage/events/clickhouse/schema.h"

#include <inttypes.h>
#include <pthread.h>

enum {
    CONNECT_SECONDS = 3,
    TOTAL_SECONDS = 120,
    PROBE_SECONDS = 10,
    /* The first that takes all of the current schema and settings. */
    FIRST_CURRENT_MAJOR = 24,
    MAX_ERROR_LENGTH = 300
};

struct fl_clickhouse {
    fl_clickhouse_options options;
    const char *headers[3];
    fl_arena arena;
    atomic_bool is_prepared, is_current;
    atomic_bool is_silent; /* the last probe timed out, so nothing else waits for the server */
    pthread_mutex_t lock;  /* of `idle` */
    FL_VEC(fl_connections) idle;
};

static bool is_name(const char *text) {
    return !text[strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-")];
}

static bool check_options(const fl_clickhouse_options *options, fl_error *error) {
    if (!fl_is_http_url(fl_str_of(options->url)) || strpbrk(options->url, "?#@")) {
        return fl_fail(error,
                       "clickhouse.url must be like http://HOST:8123, with no user or query");
    }
    if (strpbrk(options->user, "\r\n") || strpbrk(options->password, "\r\n")) {
        return fl_fail(error, "clickhouse.user and clickhouse.password may have no line break");
    }
    return (is_name(options->database) && is_name(options->cluster)) ||
           fl_fail(error, "clickhouse.database and clickhouse.cluster may have only letters, "
                          "digits, _ and -");
}

static const char *text_or(const char *text, const char *fallback) {
    return text && *text ? text : fallback;
}

fl_clickhouse *fl_clickhouse_open(const fl_clickhouse_options *options, fl_error *error) {
    fl_clickhouse_options full = {options->url, text_or(options->database, "faultline"),
                                  text_or(options->user, "default"), text_or(options->password, ""),
                                  text_or(options->cluster, "")};
    if (!check_options(&full, error)) {
        return NULL;
    }
    fl_clickhouse *client = calloc(1, sizeof *client);
    if (client) {
        client->options = full;
        pthread_mutex_init(&client->lock, NULL);
        client->headers[0] = "Expect:"; /* spares a large insert a round trip */
        client->headers[1] =
            fl_arena_printf(&client->arena, "X-ClickHouse-User: %s", full.user).ptr;
        client->headers[2] =
            fl_arena_printf(&client->arena, "X-ClickHouse-Key: %s", full.password).ptr;
        if (client->headers[1] && client->headers[2]) {
            return client;
        }
        fl_clickhouse_close(client);
    }
    fl_fail_memory(error);
    return NULL;
}

void fl_clickhouse_close(fl_clickhouse *client) {
    for (size_t i = 0; i < client->idle.count; i++) {
        fl_connections_close(&client->idle.items[i]);
    }
    fl_vec_free(&client->idle);
    fl_arena_free(&client->arena);
    pthread_mutex_destroy(&client->lock);
    free(client);
}

static fl_connections borrow(fl_clickhouse *client) {
    pthread_mutex_lock(&client->lock);
    fl_connections connections =
        client->idle.count ? client->idle.items[--client->idle.count] : (fl_connections){0};
    pthread_mutex_unlock(&client->lock);
    return connections;
}

static void give_back(fl_clickhouse *client, fl_connections connections) {
    pthread_mutex_lock(&client->lock);
    if (!fl_vec_push(&client->idle, connections)) {
        fl_connections_close(&connections);
    }
    pthread_mutex_unlock(&client->lock);
}

typedef struct {
    fl_str body;
    const char *table; /* to insert the body into; else that is a statement */
    bool is_outside;   /* of the database, which may not be there yet */
    bool is_probe;
    fl_buffer answer;
} request;

static void put_url(fl_buffer *url, const fl_clickhouse *client, const request *r) {
    const fl_clickhouse_options *options = &client->options;
    /* Without the wait, an error could follow a 200 and half an answer. */
    fl_printf(url, "%s%s?wait_end_of_query=1&max_query_size=16777216", options->url,
              fl_str_ends(fl_str_of(options->url), "/") ? "" : "/");
    if (r->is_outside) {
        return;
    }
    fl_printf(url, "&database=%s", options->database);
    if (r->table) {
        fl_printf(url, "&query=INSERT%%20INTO%%20%s%%20FORMAT%%20RowBinary", r->table);
    }
    if (client->is_current && r->table) {
        fl_put(url, "&async_insert=0&max_partitions_per_insert_block=0");
        fl_put(url, *options->cluster ? "&insert_quorum=auto&insert_quorum_timeout=60000" : "");
    } else if (client->is_current) {
        fl_put(url, "&do_not_merge_across_partitions_select_final=0&max_partition_size_to_drop=0");
    }
}

static bool fail_with_answer(int status, fl_str answer, fl_error *error) {
    fl_buffer line = {0};
    fl_put_printable(&line, fl_str_take(fl_str_next_part(&answer, '\n'), MAX_ERROR_LENGTH));
    fl_error_set(error, "status %d: %s", status, fl_buffer_cstring(&line));
    fl_buffer_free(&line);
    return false;
}

static bool send_request(fl_clickhouse *client, request *r, fl_error *error) {
    fl_buffer url = {0};
    put_url(&url, client, r);
    fl_connections connections = borrow(client);
    fl_transfer transfer = {.url = fl_buffer_cstring(&url),
                            .headers = client->headers,
                            .header_count = FL_COUNT(client->headers),
                            .connections = &connections,
                            .body = r->body,
                            .answer = &r->answer,
                            .connect_seconds = CONNECT_SECONDS,
                            .total_seconds = r->is_probe ? PROBE_SECONDS : TOTAL_SECONDS,
                            .is_cancelled = r->is_probe ? NULL : &client->is_silent};
    int status = 0;
    r->answer.len = 0;
    bool is_futile = client->is_silent && !r->is_probe;
    fl_transfer_end end =
        is_futile ? FL_TRANSFER_TIMED_OUT : fl_transfer_run(&transfer, &status, error);
    if (r->is_probe) {
        client->is_silent = end == FL_TRANSFER_TIMED_OUT;
    } else if (is_futile || (end != FL_TRANSFER_ANSWERED && client->is_silent)) {
        fl_error_set(error, "the server does not answer");
    }
    bool ok = end == FL_TRANSFER_ANSWERED &&
              (status == 200 || fail_with_answer(status, fl_buffer_str(&r->answer), error));
    give_back(client, connections);
    fl_buffer_free(&url);
    return ok;
}

/* Gives the number that the answer starts with, or 0. */
static bool ask(fl_clickhouse *client, fl_buffer *sql, bool is_probe, uint64_t *number,
                fl_error *error) {
    request r = {.body = fl_buffer_str(sql), .is_outside = true, .is_probe = is_probe};
    bool ok = sql->failed ? fl_fail_memory(error) : send_request(client, &r, error);
    fl_str answer = fl_buffer_str(&r.answer);
    if (!fl_str_eat_decimal(&answer, number)) {
        *number = 0;
    }
    fl_buffer_free(&r.answer);
    fl_buffer_free(sql);
    return ok;
}

static bool read_schema_version(fl_clickhouse *client, bool is_probe, uint64_t *version,
                                fl_error *error) {
    const char *database = client->options.database;
    fl_buffer sql = {0};
    fl_printf(&sql, "SELECT count() FROM system.tables WHERE database = '%s' AND name = 'versions'",
              database);
    bool ok = ask(client, &sql, is_probe, version, error);
    if (ok && *version) {
        fl_printf(&sql, "SELECT max(version) FROM `%s`.versions", database);
        ok = ask(client, &sql, is_probe, version, error);
    }
    return ok;
}

/* Every statement can be repeated, so threads and nodes may all be doing this at once. */
static bool prepare(fl_clickhouse *client, bool is_probe, fl_error *error) {
    fl_buffer sql = {0};
    uint64_t major = 0;
    uint64_t version = 0;
    fl_put(&sql, "SELECT version()");
    if (!ask(client, &sql, is_probe, &major, error) ||
        !read_schema_version(client, is_probe, &version, error)) {
        return false;
    }
    if (!major) {
        return fl_fail(error, "what answers at clickhouse.url is another kind of server");
    }
    if (version > FL_CLICKHOUSE_SCHEMA_VERSION) {
        return fl_fail(error, "the database %s has schema %" PRIu64 ", from a later Faultline",
                       client->options.database, version);
    }
    client->is_current = major >= FIRST_CURRENT_MAJOR;
    fl_clickhouse_layout layout = {client->options.database, client->options.cluster,
                                   client->is_current, version};
    bool is_due = version < FL_CLICKHOUSE_SCHEMA_VERSION;
    bool ok = true;
    for (size_t step = 0; ok && is_due && fl_clickhouse_put_schema_step(&sql, &layout, step);
         step++) {
        ok = ask(client, &sql, false, &(uint64_t){0}, error);
    }
    return ok;
}

static bool perform(fl_clickhouse *client, fl_buffer *body, request *r, fl_error *error) {
    r->body = fl_buffer_str(body);
    bool ok = (!body->failed || fl_fail_memory(error)) &&
              (client->is_prepared || prepare(client, r->is_probe, error)) &&
              send_request(client, r, error);
    /* The server that comes back may be another version, or empty. */
    client->is_prepared = ok;
    fl_buffer_free(body);
    return ok || fl_fail_in(error, "ClickHouse");
}

static bool perform_for_effect(fl_clickhouse *client, fl_buffer *body, request r, fl_error *error) {
    bool ok = perform(client, body, &r, error);
    fl_buffer_free(&r.answer);
    return ok;
}

bool fl_clickhouse_run(fl_clickhouse *client, fl_buffer *sql, fl_error *error) {
    return perform_for_effect(client, sql, (request){0}, error);
}

bool fl_clickhouse_probe(fl_clickhouse *client, fl_error *error) {
    fl_buffer sql = {0};
    fl_put(&sql, "SELECT max(version) FROM versions");
    return perform_for_effect(client, &sql, (request){.is_probe = true}, error);
}

bool fl_clickhouse_select(fl_clickhouse *client, fl_buffer *sql, fl_arena *arena, fl_cursor *rows,
                          fl_error *error) {
    request r = {0};
    fl_put(sql, " FORMAT RowBinary");
    bool ok = perform(client, sql, &r, error);
    fl_str answer = ok ? fl_arena_str(arena, fl_buffer_str(&r.answer)) : FL_NO_STR;
    *rows = fl_cursor_of(fl_str_as_bytes(answer.ptr ? answer : FL_NO_STR));
    fl_buffer_free(&r.answer);
    return ok && (answer.ptr || fl_fail_memory(error));
}

void fl_clickhouse_put_separate_partitions(fl_buffer *sql, fl_clickhouse *client) {
    fl_put(sql,
           client->is_current ? " SETTINGS do_not_merge_across_partitions_select_final = 1" : "");
}

bool fl_clickhouse_select_numbers(fl_clickhouse *client, fl_buffer *sql, uint64_t *numbers,
                                  size_t count, fl_error *error) {
    fl_arena arena = {0};
    fl_cursor row;
    bool ok = fl_clickhouse_select(client, sql, &arena, &row, error);
    bool has_row = fl_cursor_left(&row);
    for (size_t i = 0; i < count; i++) {
        numbers[i] = fl_read_u64(&row);
    }
    fl_arena_free(&arena);
    return ok && (!has_row || fl_clickhouse_was_whole(&row, error));
}

bool fl_clickhouse_insert(fl_clickhouse *client, const char *table, fl_buffer *rows,
                          fl_error *error) {
    bool ok = (!rows->len && !rows->failed) ||
              perform_for_effect(client, rows, (request){.table = table}, error);
    fl_buffer_free(rows);
    return ok;
}

void fl_clickhouse_put_text(fl_buffer *sql, fl_str text) {
    static const char digits[] = "0123456789abcdef";
    fl_put_char(sql, '\'');
    for (size_t i = 0; i < text.len; i++) {
        uint8_t byte = (uint8_t)text.ptr[i];
        if (byte >= ' ' && byte <= '~' && byte != '\'' && byte != '\\') {
            fl_put_char(sql, (char)byte);
        } else {
            const char escape[] = {'\\', 'x', digits[byte >> 4], digits[byte & 15]};
            fl_put_raw(sql, escape, sizeof escape);
        }
    }
    fl_put_char(sql, '\'');
}

void fl_clickhouse_put_id(fl_buffer *sql, fl_uuid id) {
    fl_clickhouse_put_text(sql, (fl_str){(const char *)id.bytes, sizeof id.bytes});
}
