#include "triage/events/sqlite/sweep.h"

#include "base/cursor.h"
#include "triage/events/sqlite/block.h"
#include "triage/events/sqlite/terms.h"

typedef struct {
    fl_terms terms;
    fl_block block;
    fl_term_marks columns[FL_TERM_COLUMN_COUNT], functions;
} sweeper;

static bool note_block(void *context, const fl_sql_value *row) {
    sweeper *sweep = context;
    fl_block_choose(&sweep->block, row[0].number, row[1].number);
    fl_block_load(&sweep->block, (1U << FL_TERM_COLUMN_COUNT) - 1);
    for (size_t column = 0; column < FL_TERM_COLUMN_COUNT; column++) {
        const fl_numbers *terms = &sweep->block.columns[column];
        for (size_t i = 0; i < terms->count; i++) {
            fl_mark(&sweep->columns[column], terms->items[i]);
        }
    }
    return true;
}

static bool note_members(void *context, const fl_sql_value *row) {
    for (fl_cursor members = fl_cursor_of(fl_str_as_bytes(row[0].text));
         fl_cursor_left(&members);) {
        fl_mark(context, fl_read_uleb(&members));
    }
    return true;
}

static void delete_unused(fl_sql *sql, fl_column column, const fl_term_marks *uses) {
    for (size_t start = 1, end = 1; start < uses->limit; start = ++end) {
        while (end < uses->limit && !uses->is_marked[end]) {
            end++;
        }
        if (end > start) {
            fl_sql_run(sql,
                       FL_SQL("DELETE FROM terms WHERE kind = $1 AND number >= $2 AND number < $3",
                              fl_sql_number(column), fl_sql_number(start), fl_sql_number(end)));
        }
    }
}

bool fl_sweep_terms(fl_database *database, fl_error *error) {
    fl_sql *sql = fl_sql_begin(database, FL_SQL_WRITE, error);
    sweeper sweep = {.terms.sql = sql, .block.sql = sql};
    for (size_t column = 0; column < FL_TERM_COLUMN_COUNT; column++) {
        sweep.columns[column] = fl_no_marks(&sweep.terms, (fl_column)column);
    }
    fl_sql_each(sql, FL_PLAIN_SQL("SELECT number, row_count FROM blocks"), note_block, &sweep);
    for (size_t column = 0; column < FL_TERM_COLUMN_COUNT; column++) {
        delete_unused(sql, (fl_column)column, &sweep.columns[column]);
    }
    sweep.functions = fl_no_marks(&sweep.terms, FL_FUNCTION_TERMS);
    fl_sql_each(sql,
                FL_SQL("SELECT members FROM terms WHERE kind = $1", fl_sql_number(FL_COLUMN_STACK)),
                note_members, &sweep.functions);
    delete_unused(sql, FL_FUNCTION_TERMS, &sweep.functions);
    fl_sql_run(sql, FL_PLAIN_SQL("UPDATE sweeps SET count = count + 1"));
    fl_block_free(&sweep.block);
    fl_terms_free(&sweep.terms);
    return fl_sql_end(sql, error);
}
