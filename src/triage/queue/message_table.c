#include "triage/queue/message_table.h"

#include "triage/sql/sqlite.h"

enum { MAX_BATCH_COUNT = 128, MAX_BATCH_BYTES = 2 << 20 };

/* The body is last, so that the other columns can be read without it. */
static const char *const scripts[] = {"CREATE TABLE messages ("
                                      " number INTEGER PRIMARY KEY,"
                                      " attempts INTEGER NOT NULL DEFAULT 0,"
                                      " kind INTEGER NOT NULL,"
                                      " project INTEGER NOT NULL,"
                                      " id BLOB NOT NULL,"
                                      " received_ms INTEGER NOT NULL,"
                                      " name BLOB,"
                                      " body BLOB NOT NULL)"};

static bool take_totals(void *context, const fl_sql_value *columns) {
    *(fl_message_span *)context = (fl_message_span){.first = 1,
                                                    .last = columns[0].number,
                                                    .count = columns[1].number,
                                                    .bytes = columns[2].number};
    return true;
}

fl_database *fl_message_table_open(const char *path, fl_message_span *contents, fl_error *error) {
    fl_database *database =
        fl_sqlite_open(path, (fl_migrations){scripts, FL_COUNT(scripts)}, error);
    if (!database) {
        return NULL;
    }
    fl_sql *sql = fl_sql_begin(database, FL_SQL_READ, error);
    fl_sql_each(sql,
                FL_PLAIN_SQL("SELECT coalesce(max(number), 0), count(*),"
                             " coalesce(sum(length(body)), 0) FROM messages"),
                take_totals, contents);
    if (!fl_sql_end(sql, error)) {
        fl_database_close(database);
        return NULL;
    }
    return database;
}

void fl_message_table_insert(fl_sql *sql, uint64_t number, const fl_message *message) {
    /* A commit that reported a failure may have left rows under the same numbers. */
    fl_sql_run(sql,
               FL_SQL("INSERT OR REPLACE INTO messages"
                      " (number, kind, project, id, received_ms, name, body)"
                      " VALUES ($1, $2, $3, $4, $5, $6, $7)",
                      fl_sql_number(number), fl_sql_number(message->kind),
                      fl_sql_number(message->project),
                      fl_sql_bytes((fl_bytes){message->id.bytes, sizeof message->id.bytes}),
                      fl_sql_number(message->received_ms),
                      fl_sql_bytes(fl_str_as_bytes(message->name)), fl_sql_bytes(message->body)));
}

void fl_message_table_delete(fl_sql *sql, fl_message_span span) {
    fl_sql_run(sql, FL_SQL("DELETE FROM messages WHERE number BETWEEN $1 AND $2",
                           fl_sql_number(span.first), fl_sql_number(span.last)));
}

typedef struct {
    fl_message_span span;
    bool is_complete;
    fl_arena *arena;
    fl_message *messages;
    size_t count;
} batch_reader;

static bool extend_span(void *context, const fl_sql_value *columns) {
    batch_reader *reader = context;
    fl_message_span *span = &reader->span;
    bool is_suspect = columns[1].number > 0;
    uint64_t bytes = span->bytes + columns[2].number;
    reader->is_complete |=
        span->count && (is_suspect || span->is_suspect || bytes > MAX_BATCH_BYTES);
    if (!reader->is_complete) {
        *span =
            (fl_message_span){span->first, columns[0].number, span->count + 1, bytes, is_suspect};
    }
    return true;
}

static bool take_message(void *context, const fl_sql_value *columns) {
    batch_reader *reader = context;
    fl_message *message = &reader->messages[reader->count++];
    *message = (fl_message){.failed_attempts = (uint32_t)columns[0].number,
                            .kind = (fl_message_kind)columns[1].number,
                            .project = columns[2].number,
                            .received_ms = columns[4].number,
                            .name = fl_arena_str(reader->arena, columns[5].text),
                            .body = fl_str_as_bytes(fl_arena_str(reader->arena, columns[6].text))};
    if (columns[3].text.len == sizeof message->id.bytes) {
        memcpy(message->id.bytes, columns[3].text.ptr, sizeof message->id.bytes);
    }
    return message->name.ptr && message->body.ptr;
}

bool fl_message_table_read(fl_database *database, fl_message_span *span, fl_arena *arena,
                           fl_message_batch *batch, fl_error *error) {
    batch_reader reader = {.span = {.first = span->first, .last = span->last},
                           .arena = arena,
                           .messages = fl_arena_alloc(arena, MAX_BATCH_COUNT, sizeof(fl_message))};
    if (!reader.messages) {
        return fl_fail_memory(error);
    }
    fl_sql *sql = fl_sql_begin(database, FL_SQL_READ, error);
    fl_sql_each(sql,
                FL_SQL("SELECT number, attempts, length(body) FROM messages"
                       " WHERE number BETWEEN $1 AND $2 ORDER BY number LIMIT $3",
                       fl_sql_number(span->first), fl_sql_number(span->last),
                       fl_sql_number(MAX_BATCH_COUNT)),
                extend_span, &reader);
    fl_sql_each(sql,
                FL_SQL("SELECT attempts, kind, project, id, received_ms, name, body FROM messages"
                       " WHERE number BETWEEN $1 AND $2 ORDER BY number",
                       fl_sql_number(span->first), fl_sql_number(reader.span.last)),
                take_message, &reader);
    if (!fl_sql_end(sql, error)) {
        return false;
    }
    *span = reader.span;
    *batch = (fl_message_batch){.messages = reader.messages, .count = reader.count};
    return true;
}

static void update(fl_database *database, const char *statement, fl_message_span span) {
    fl_sql *sql = fl_sql_begin(database, FL_SQL_WRITE, NULL);
    fl_sql_run(sql, FL_SQL(statement, fl_sql_number(span.first), fl_sql_number(span.last)));
    fl_sql_end(sql, NULL);
}

void fl_message_table_mark_begun(fl_database *database, fl_message_span span) {
    update(database, "UPDATE messages SET attempts = attempts + 1 WHERE number BETWEEN $1 AND $2",
           span);
}

void fl_message_table_unmark(fl_database *database, fl_message_span span) {
    update(database,
           "UPDATE messages SET attempts = max(attempts - 1, 0) WHERE number BETWEEN $1 AND $2",
           span);
}
