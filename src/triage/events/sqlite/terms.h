/* Each distinct text of a column is a term with a small number. The empty text is 0. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/map.h"
#include "triage/event.h"
#include "triage/events/sqlite/columns.h"

/* Finds and makes terms during one transaction. Set `sql` in a zeroed one. */
typedef struct {
    fl_sql *sql;
    fl_arena arena; /* for all that lasts as long as it does */
    fl_map recent;
    fl_buffer scratch;
    uint64_t added_bytes; /* roughly */
} fl_terms;

#define FL_NO_TERM UINT64_MAX

uint64_t fl_term_find(fl_terms *terms, fl_column column, fl_str name);
uint64_t fl_term_add(fl_terms *terms, fl_column column, fl_str name);
uint64_t fl_term_add_stack(fl_terms *terms, const fl_str *functions, size_t count);
fl_str fl_term_name(fl_sql *sql, fl_column column, uint64_t number, fl_arena *arena);
/* One above the greatest number. */
size_t fl_term_limit(fl_sql *sql, fl_column column);
/* Zeroed, with an item for each of the column's terms. NULL once the transaction has failed. */
void *fl_term_table(fl_terms *terms, fl_column column, size_t item_size);
void fl_terms_free(fl_terms *terms);

/* A set of one column's terms. */
typedef struct {
    bool *is_marked;
    size_t limit, count;
} fl_term_marks;

fl_term_marks fl_no_marks(fl_terms *terms, fl_column column);
fl_sql_row_visitor fl_mark_first_column;

static inline bool fl_is_marked(const fl_term_marks *marks, uint64_t term) {
    return term < marks->limit && marks->is_marked[term];
}

static inline void fl_mark(fl_term_marks *marks, uint64_t term) {
    if (term < marks->limit) {
        marks->count += !marks->is_marked[term];
        marks->is_marked[term] = true;
    }
}

/* The numbers of a stack's functions, each a ULEB128. */
fl_bytes fl_stack_members(fl_sql *sql, uint64_t stack, fl_arena *arena);

/* A copy of the first column of the only row, or the empty text. */
fl_str fl_first_text(fl_sql *sql, fl_sql_statement statement, fl_arena *arena);

/* Names for what is not one text. Each lasts until the next is made. */
fl_str fl_name_of_group(fl_terms *terms, fl_group group);
fl_str fl_name_of_tag(fl_terms *terms, fl_tag tag);
/* A digest, because counts are kept for longer than a user's id should be. */
fl_str fl_name_of_user(fl_terms *terms, fl_str user);
/* It starts with the image's plain UUID, and ends with the release or the OS build. */
fl_str fl_name_of_lack(fl_terms *terms, const fl_event *event, const fl_lacking_image *image);

fl_tag fl_tag_named(fl_str name);
fl_lacking_image fl_lack_named(fl_str name, fl_str *release_or_build);
