#include "triage/events/sqlite/search.h"

#include "base/cursor.h"

void fl_search_memory_init(fl_search_memory *memory) {
    *memory = (fl_search_memory){0};
    pthread_mutex_init(&memory->lock, NULL);
}

void fl_search_memory_free(fl_search_memory *memory) {
    pthread_mutex_destroy(&memory->lock);
    fl_arena_free(&memory->arena);
}

static void mark_containing(fl_sql *sql, fl_column column, fl_str part, fl_term_marks *marks) {
    fl_buffer pattern = {0};
    fl_put_char(&pattern, '%');
    for (size_t i = 0; i < part.len; i++) {
        char c = part.ptr[i];
        fl_put(&pattern, c == '%' || c == '_' || c == '^' ? "^" : "");
        fl_put_char(&pattern, c);
    }
    fl_put_char(&pattern, '%');
    fl_require_memory(sql, !pattern.failed);
    fl_sql_each(sql,
                FL_SQL("SELECT number FROM terms WHERE kind = $1 AND name LIKE $2 ESCAPE '^'",
                       fl_sql_number(column), fl_sql_text(fl_buffer_str(&pattern))),
                fl_mark_first_column, marks);
    fl_buffer_free(&pattern);
}

typedef struct {
    fl_term_marks functions, *stacks;
} stack_search;

static bool mark_stack(void *context, const fl_sql_value *row) {
    stack_search *search = context;
    fl_cursor members = fl_cursor_of(fl_str_as_bytes(row[1].text));
    while (fl_cursor_left(&members)) {
        if (fl_is_marked(&search->functions, fl_read_uleb(&members))) {
            fl_mark(search->stacks, row[0].number);
            break;
        }
    }
    return true;
}

static void find(fl_terms *terms, fl_str text, fl_search_hits *hits) {
    stack_search search = {fl_no_marks(terms, FL_FUNCTION_TERMS), &hits->stacks};
    mark_containing(terms->sql, FL_COLUMN_TITLE, text, &hits->titles);
    mark_containing(terms->sql, FL_FUNCTION_TERMS, text, &search.functions);
    if (search.functions.count) {
        fl_sql_each(terms->sql,
                    FL_SQL("SELECT number, members FROM terms WHERE kind = $1",
                           fl_sql_number(FL_COLUMN_STACK)),
                    mark_stack, &search);
    }
}

static bool copy_marks(fl_arena *arena, fl_term_marks *marks) {
    marks->is_marked = fl_arena_copy(arena, marks->is_marked, marks->limit, sizeof(bool));
    return marks->is_marked;
}

static bool copy_hits(fl_arena *arena, fl_search_hits *hits) {
    return copy_marks(arena, &hits->titles) && copy_marks(arena, &hits->stacks);
}

static bool recall(fl_terms *terms, fl_search_memory *memory, fl_str text, uint64_t sweep_count,
                   fl_search_hits *hits) {
    pthread_mutex_lock(&memory->lock);
    bool holds = fl_str_eq(memory->text, text) && memory->sweep_count == sweep_count &&
                 memory->hits.titles.limit == hits->titles.limit &&
                 memory->hits.stacks.limit == hits->stacks.limit;
    if (holds) {
        *hits = memory->hits;
        fl_require_memory(terms->sql, copy_hits(&terms->arena, hits));
    }
    pthread_mutex_unlock(&memory->lock);
    return holds;
}

static void remember(fl_search_memory *memory, fl_str text, uint64_t sweep_count,
                     fl_search_hits hits) {
    pthread_mutex_lock(&memory->lock);
    fl_arena_reset(&memory->arena);
    memory->text =
        copy_hits(&memory->arena, &hits) ? fl_arena_str(&memory->arena, text) : FL_NO_STR;
    memory->sweep_count = sweep_count;
    memory->hits = hits;
    pthread_mutex_unlock(&memory->lock);
}

fl_search_hits fl_search_terms(fl_terms *terms, fl_search_memory *memory, fl_str text) {
    fl_search_hits hits = {fl_no_marks(terms, FL_COLUMN_TITLE),
                           fl_no_marks(terms, FL_COLUMN_STACK)};
    uint64_t sweep_count =
        fl_sql_first_number(terms->sql, FL_PLAIN_SQL("SELECT count FROM sweeps"));
    if (!recall(terms, memory, text, sweep_count, &hits)) {
        find(terms, text, &hits);
        if (!fl_sql_has_failed(terms->sql)) {
            remember(memory, text, sweep_count, hits);
        }
    }
    return hits;
}
