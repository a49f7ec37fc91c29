#include "triage/events/sqlite/terms.h"

#include "triage/user_digest.h"

enum { TERM_OVERHEAD = 24 };

typedef struct {
    fl_str name;
    uint64_t number;
} recent_term;

uint64_t fl_term_find(fl_terms *terms, fl_column column, fl_str name) {
    if (!name.len) {
        return 0;
    }
    uint64_t number = fl_sql_first_number(
        terms->sql, FL_SQL("SELECT number FROM terms WHERE kind = $1 AND name = $2",
                           fl_sql_number(column), fl_sql_text(name)));
    return number ? number : FL_NO_TERM;
}

size_t fl_term_limit(fl_sql *sql, fl_column column) {
    uint64_t greatest = fl_sql_first_number(
        sql, FL_SQL("SELECT max(number) FROM terms WHERE kind = $1", fl_sql_number(column)));
    return fl_require_intact(sql, greatest < UINT32_MAX) ? greatest + 1 : 1;
}

static uint64_t insert(fl_terms *terms, fl_column column, fl_str name, fl_str members) {
    uint64_t number = fl_term_limit(terms->sql, column);
    fl_sql_run(terms->sql, FL_SQL("INSERT INTO terms VALUES ($1, $2, $3, $4)",
                                  fl_sql_number(column), fl_sql_number(number), fl_sql_text(name),
                                  fl_sql_bytes(fl_str_as_bytes(members))));
    terms->added_bytes += 2 * name.len + members.len + TERM_OVERHEAD;
    return number;
}

uint64_t fl_term_add(fl_terms *terms, fl_column column, fl_str name) {
    uint64_t key = fl_str_hash(name) + column;
    recent_term *recent = fl_map_get_pointer(&terms->recent, key);
    if (recent && fl_str_eq(recent->name, name)) {
        return recent->number;
    }
    uint64_t number = fl_term_find(terms, column, name);
    recent_term term = {fl_arena_str(&terms->arena, name),
                        number == FL_NO_TERM ? insert(terms, column, name, FL_NO_STR) : number};
    recent = fl_arena_copy(&terms->arena, &term, 1, sizeof term);
    fl_require_memory(terms->sql, term.name.ptr && recent &&
                                      fl_map_put(&terms->recent, key, (uintptr_t)recent));
    return term.number;
}

static fl_buffer *start_name(fl_terms *terms) {
    terms->scratch.len = 0;
    return &terms->scratch;
}

static fl_str finish_name(fl_terms *terms) {
    fl_require_memory(terms->sql, !terms->scratch.failed);
    return fl_buffer_str(&terms->scratch);
}

static void put_line(fl_buffer *name, fl_str text) {
    fl_put_printable(name, text);
    fl_put_char(name, '\n');
}

/* A stack is named as a user is. */
static fl_str digest_name(fl_terms *terms, fl_str text) {
    fl_digest digest;
    fl_error error;
    if (!fl_user_digest(text, &digest, &error)) {
        fl_sql_abandon(terms->sql, error.message);
        return FL_NO_STR;
    }
    fl_put(start_name(terms), digest.text);
    return finish_name(terms);
}

uint64_t fl_term_add_stack(fl_terms *terms, const fl_str *functions, size_t count) {
    fl_buffer *all = start_name(terms);
    for (size_t i = 0; i < count; i++) {
        fl_put_uleb(all, functions[i].len);
        fl_put_str(all, functions[i]);
    }
    fl_str name = digest_name(terms, finish_name(terms));
    uint64_t number = fl_term_find(terms, FL_COLUMN_STACK, name);
    if (number == FL_NO_TERM) {
        fl_buffer members = {0};
        for (size_t i = 0; i < count; i++) {
            fl_put_uleb(&members, fl_term_add(terms, FL_FUNCTION_TERMS, functions[i]));
        }
        fl_require_memory(terms->sql, !members.failed);
        number = insert(terms, FL_COLUMN_STACK, name, fl_buffer_str(&members));
        fl_buffer_free(&members);
    }
    return number;
}

typedef struct {
    fl_arena *arena;
    fl_str text;
} copied_text;

static bool copy_text(void *context, const fl_sql_value *columns) {
    copied_text *copy = context;
    copy->text = fl_arena_str(copy->arena, columns[0].text);
    return copy->text.ptr != NULL;
}

fl_str fl_first_text(fl_sql *sql, fl_sql_statement statement, fl_arena *arena) {
    copied_text copy = {arena, FL_NO_STR};
    fl_sql_each(sql, statement, copy_text, &copy);
    return copy.text.ptr ? copy.text : FL_NO_STR;
}

fl_str fl_term_name(fl_sql *sql, fl_column column, uint64_t number, fl_arena *arena) {
    return fl_first_text(sql,
                         FL_SQL("SELECT name FROM terms WHERE kind = $1 AND number = $2",
                                fl_sql_number(column), fl_sql_number(number)),
                         arena);
}

fl_bytes fl_stack_members(fl_sql *sql, uint64_t stack, fl_arena *arena) {
    return fl_str_as_bytes(
        fl_first_text(sql,
                      FL_SQL("SELECT members FROM terms WHERE kind = $1 AND number = $2",
                             fl_sql_number(FL_COLUMN_STACK), fl_sql_number(stack)),
                      arena));
}

void *fl_term_table(fl_terms *terms, fl_column column, size_t item_size) {
    void *table = fl_arena_zeroed(&terms->arena, fl_term_limit(terms->sql, column), item_size);
    fl_require_memory(terms->sql, table);
    return fl_sql_has_failed(terms->sql) ? NULL : table;
}

fl_term_marks fl_no_marks(fl_terms *terms, fl_column column) {
    bool *table = fl_term_table(terms, column, sizeof *table);
    return (fl_term_marks){table, table ? fl_term_limit(terms->sql, column) : 0, 0};
}

bool fl_mark_first_column(void *context, const fl_sql_value *columns) {
    fl_mark(context, columns[0].number);
    return true;
}

void fl_terms_free(fl_terms *terms) {
    fl_arena_free(&terms->arena);
    fl_map_free(&terms->recent);
    fl_buffer_free(&terms->scratch);
}

fl_str fl_name_of_group(fl_terms *terms, fl_group group) {
    fl_put_decimal(start_name(terms), group);
    return finish_name(terms);
}

fl_str fl_name_of_tag(fl_terms *terms, fl_tag tag) {
    put_line(start_name(terms), tag.key);
    fl_put_str(&terms->scratch, tag.value);
    return finish_name(terms);
}

fl_tag fl_tag_named(fl_str name) {
    fl_str key = fl_str_next_part(&name, '\n');
    return (fl_tag){key, name};
}

fl_str fl_name_of_user(fl_terms *terms, fl_str user) {
    return digest_name(terms, user);
}

fl_str fl_name_of_lack(fl_terms *terms, const fl_event *event, const fl_lacking_image *image) {
    fl_buffer *name = start_name(terms);
    fl_uuid_text id = fl_uuid_format(image->id, FL_UUID_PLAIN);
    put_line(name, fl_str_of(id.text));
    put_line(name, image->is_system ? FL_STR("system") : FL_STR("app"));
    put_line(name, image->name);
    put_line(name, image->arch);
    if (!image->is_system) {
        fl_put_str(name, event->release);
    } else if (event->os.len && event->os_build.len) {
        fl_printf(name, "%.*s (%.*s)", FL_STR_ARG(event->os), FL_STR_ARG(event->os_build));
    } else {
        fl_put_str(name, fl_str_or(event->os, event->os_build));
    }
    return finish_name(terms);
}

fl_lacking_image fl_lack_named(fl_str name, fl_str *release_or_build) {
    fl_lacking_image image = {0};
    fl_str id = fl_str_next_part(&name, '\n');
    fl_uuid_eat(&id, &image.id);
    image.is_system = fl_str_is(fl_str_next_part(&name, '\n'), "system");
    image.name = fl_str_next_part(&name, '\n');
    image.arch = fl_str_next_part(&name, '\n');
    *release_or_build = name;
    return image;
}
