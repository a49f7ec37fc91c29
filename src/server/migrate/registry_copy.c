#include "server/migrate/registry_copy.h"

#include "base/buffer.h"
#include "server/migrate/inventory.h"

typedef struct {
    const char *name, *columns;
    const char *serial; /* the column that the database numbers, if any */
} table;

/* Each comes after those that it refers to. */
static const table tables[] = {
    {"projects", "id, name, slug, created_ms", "id"},
    {"project_keys", "position, project, public_key, created_ms", "position"},
    {"releases", "position, project, name, first_seen_ms", "position"},
    {"issues",
     "id, project, title, culprit, kind, created_ms, status, status_ms, first_release,"
     " last_release, regressed_in, is_regression, successor, spiked_ms",
     "id"},
    {"issue_groups", "project, digest, issue, origin", NULL},
    {"webhooks",
     "project, url, secret, spike_threshold, last_attempt_ms, last_failure, failures, due_ms",
     NULL},
    {"alerts", "id, project, kind, issue, release_name, event_count, created_ms", "id"},
    {"accounts", "id, name, role, password_hash, created", "id"},
    {"account_secrets", "digest, purpose, account, expires", NULL},
    {"sign_in_attempts", "subject, attempts, expires", NULL},
};

static size_t column_count_of(const table *table) {
    size_t count = 1;
    for (const char *at = table->columns; *at; at++) {
        count += *at == ',';
    }
    return count;
}

/* The statement lasts as long as `text`. */
static fl_sql_statement statement_in(fl_sql *sql, fl_buffer *text) {
    const char *finished = fl_buffer_cstring(text);
    if (text->failed) {
        fl_sql_abandon(sql, "out of memory");
    }
    return FL_PLAIN_SQL(finished);
}

static void visit_rows(fl_sql *sql, const table *table, fl_sql_row_visitor *visit, void *context) {
    fl_buffer text = {0};
    fl_printf(&text, "SELECT %s FROM %s", table->columns, table->name);
    fl_sql_each(sql, statement_in(sql, &text), visit, context);
    fl_buffer_free(&text);
}

typedef struct {
    size_t column_count;
    uint64_t sum; /* so the rows may come in any order */
} row_sum;

static bool add_row(void *context, const fl_sql_value *row) {
    row_sum *rows = context;
    uint64_t checksum = 0;
    for (const fl_sql_value *value = row; value < row + rows->column_count; value++) {
        checksum = fl_checksum_with(
            checksum, value->type == FL_SQL_NUMBER ? FL_BYTES_OF(value->number) : value->text);
    }
    rows->sum += checksum;
    return true;
}

uint64_t fl_registry_checksum(fl_sql *sql) {
    row_sum rows = {0};
    for (size_t i = 0; i < FL_COUNT(tables); i++) {
        rows.column_count = column_count_of(&tables[i]);
        visit_rows(sql, &tables[i], add_row, &rows);
    }
    return rows.sum;
}

bool fl_registry_is_new(fl_sql *sql) {
    return !fl_sql_first_number(
        sql, FL_PLAIN_SQL("SELECT (SELECT count(*) FROM projects WHERE id <> 1) +"
                          " (SELECT count(*) FROM issues) + (SELECT count(*) FROM releases) +"
                          " (SELECT count(*) FROM webhooks) + (SELECT count(*) FROM accounts) +"
                          " (SELECT count(*) FROM upload_tokens)"));
}

typedef struct {
    fl_sql *to;
    fl_sql_statement insert;
} row_copier;

static bool copy_row(void *context, const fl_sql_value *row) {
    row_copier *copier = context;
    copier->insert.parameters = row;
    fl_sql_run(copier->to, copier->insert);
    return true;
}

static void copy_rows(fl_sql *from, fl_sql *to, const table *table) {
    size_t count = column_count_of(table);
    fl_buffer text = {0};
    fl_printf(&text, "INSERT INTO %s (%s) VALUES (", table->name, table->columns);
    for (size_t i = 1; i <= count; i++) {
        fl_printf(&text, "$%zu%c", i, i < count ? ',' : ')');
    }
    row_copier copier = {to, statement_in(to, &text)};
    copier.insert.parameter_count = count;
    visit_rows(from, table, copy_row, &copier);
    fl_buffer_free(&text);
}

/* SQLite remembers the greatest id of a row that has since been deleted. */
static void copy_serial(fl_sql *from, fl_sql *to, const table *table) {
    fl_buffer text = {0};
    fl_printf(&text,
              "SELECT coalesce((SELECT seq FROM sqlite_sequence WHERE name = '%s'),"
              " (SELECT max(%s) FROM %s))",
              table->name, table->serial, table->name);
    uint64_t last = fl_sql_first_number(from, statement_in(from, &text));
    text.len = 0;
    fl_printf(&text, "SELECT setval(pg_get_serial_sequence('%s', '%s'), $1, false)", table->name,
              table->serial);
    fl_sql_run(to, FL_SQL(statement_in(to, &text).text, fl_sql_number(last + 1)));
    fl_buffer_free(&text);
}

void fl_registry_copy(fl_sql *from, fl_sql *to) {
    fl_sql_run(to, FL_PLAIN_SQL("DELETE FROM projects"));
    fl_sql_run(to, FL_PLAIN_SQL("DELETE FROM account_secrets"));
    fl_sql_run(to, FL_PLAIN_SQL("DELETE FROM sign_in_attempts"));
    for (const table *table = tables; table < tables + FL_COUNT(tables); table++) {
        copy_rows(from, to, table);
        if (table->serial) {
            copy_serial(from, to, table);
        }
    }
    if (fl_registry_checksum(from) != fl_registry_checksum(to)) {
        fl_sql_abandon(to, "PostgreSQL did not give back the rows that it was given");
    }
}
