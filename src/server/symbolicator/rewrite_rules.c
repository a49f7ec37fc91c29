/* Patterns come in Rust's syntax and are turned into POSIX's. What could make the C library's
 * matcher slow is refused: counted repetition, a repeated group and back-references. */
#include "server/symbolicator/rewrite_rules.h"

#include "base/buffer.h"
#include "io/json_values.h"

#include <ctype.h>

enum { MAX_RULES = 8, MAX_PATTERN_SIZE = 128, MAX_NAME_SIZE = 512 };

typedef struct {
    fl_str rest;
    fl_buffer posix;
    fl_rewrite_rule *rule;
    size_t group_count;
} translation;

static char next(fl_str *text) {
    char c = *(text->len ? text->ptr : "");
    *text = fl_str_drop(*text, 1);
    return c;
}

/* Writes what an escape stands for, as members of a bracket expression. */
static bool put_escaped(translation *t) {
    char c = next(&t->rest);
    const char *members = c == 'd'   ? "0-9"
                          : c == 'w' ? "[:alnum:]_"
                          : c == 's' ? "[:space:]"
                                     : NULL;
    if (members) {
        fl_put(&t->posix, members);
    } else {
        fl_printf(&t->posix, strchr("[]^-", c) ? "[.%c.]" : "%c", c);
    }
    return members || ispunct((unsigned char)c);
}

static bool put_class(translation *t) {
    for (char c; (c = next(&t->rest));) {
        if (c != '\\') {
            fl_put_char(&t->posix, c);
        } else if (!put_escaped(t)) {
            return false;
        }
        if (c == ']' || c == '[') {
            return c == ']';
        }
    }
    return false;
}

static bool open_group(translation *t) {
    if (++t->group_count > FL_MAX_REWRITE_GROUPS) {
        return false;
    }
    if (fl_str_eat(&t->rest, "?<") || fl_str_eat(&t->rest, "?P<")) {
        t->rule->group_names[t->group_count] = fl_str_next_part(&t->rest, '>');
    }
    return true;
}

static bool translate_next(translation *t) {
    char previous = *(t->posix.len ? &t->posix.data[t->posix.len - 1] : "(");
    char c = next(&t->rest);
    fl_put_char(&t->posix, (char)(c == '\\' ? '[' : c));
    switch (c) {
    case '\\': {
        bool ok = put_escaped(t);
        fl_put_char(&t->posix, ']');
        return ok;
    }
    case '[':
        return put_class(t);
    case '(':
        return open_group(t);
    case '*':
    case '+':
        return !strchr("()*+?|^$", previous);
    case '?':
        return !strchr("(*+?|^$", previous);
    case '^':
        return t->posix.len == 1;
    case '$':
        return !t->rest.len;
    default:
        return c && c != '{';
    }
}

static bool compile(fl_rewrite_rule *rule, fl_str pattern) {
    translation t = {.rest = pattern, .rule = rule};
    bool ok = pattern.len <= MAX_PATTERN_SIZE;
    while (ok && t.rest.len) {
        ok = translate_next(&t);
    }
    ok = ok && !t.posix.failed &&
         regcomp(&rule->pattern, fl_buffer_cstring(&t.posix), REG_EXTENDED) == 0;
    fl_buffer_free(&t.posix);
    return ok;
}

static bool add_rule(fl_rewrite_rules *rules, fl_json json, fl_error *error) {
    fl_str from = fl_json_text_at(json, "from");
    fl_json to = fl_json_get(json, "to");
    if (!from.len || fl_json_type_of(to) != FL_JSON_STRING ||
        fl_json_text(to).len > MAX_NAME_SIZE) {
        return fl_fail(error,
                       "rewrite_first_module: expected `from`, and a `to` of at most %d bytes",
                       MAX_NAME_SIZE);
    }
    fl_rewrite_rule *rule = fl_arena_zeroed(&rules->arena, 1, sizeof *rule);
    from = fl_arena_str(&rules->arena, from);
    fl_str replacement = fl_arena_str(&rules->arena, fl_json_text(to));
    if (!rule || !from.ptr || !replacement.ptr || !fl_vec_reserve(&rules->list, MAX_RULES)) {
        return fl_fail_memory(error);
    }
    rule->replacement = replacement;
    return (compile(rule, from) && fl_vec_push(&rules->list, rule)) ||
           fl_fail(error, "rewrite_first_module: pattern %zu is not valid, or not supported",
                   rules->list.count + 1);
}

bool fl_rewrite_rules_read(fl_rewrite_rules *rules, fl_json array, fl_error *error) {
    if (fl_json_exists(array) &&
        (fl_json_type_of(array) != FL_JSON_ARRAY || fl_json_count(array) > MAX_RULES)) {
        return fl_fail(error, "rewrite_first_module: expected an array of at most %d rules",
                       MAX_RULES);
    }
    FL_JSON_EACH (entry, array) {
        if (!add_rule(rules, entry.value, error)) {
            return false;
        }
    }
    return true;
}

void fl_rewrite_rules_free(fl_rewrite_rules *rules) {
    for (size_t i = 0; i < rules->list.count; i++) {
        regfree(&rules->list.items[i]->pattern);
    }
    fl_vec_free(&rules->list);
    fl_arena_free(&rules->arena);
}

/* What follows a `$`: "1", "name" or "{name}". */
static fl_str next_reference(fl_str *text) {
    if (fl_str_eat(text, "{")) {
        return fl_str_next_part(text, '}');
    }
    size_t size = 0;
    while (size < text->len &&
           (isalnum((unsigned char)text->ptr[size]) || text->ptr[size] == '_')) {
        size++;
    }
    fl_str reference = fl_str_take(*text, size);
    *text = fl_str_drop(*text, size);
    return reference;
}

static void put_group(fl_buffer *out, const fl_rewrite_rule *rule, fl_str reference, fl_str name,
                      const regmatch_t *groups) {
    uint64_t number = 0;
    bool is_number = fl_str_to_number(reference, &number);
    for (size_t i = 0; i <= FL_MAX_REWRITE_GROUPS; i++) {
        if ((is_number ? number == i : fl_str_eq(reference, rule->group_names[i])) &&
            groups[i].rm_so >= 0) {
            fl_put_str(out, fl_str_between(name.ptr + groups[i].rm_so, name.ptr + groups[i].rm_eo));
        }
    }
}

static fl_str replaced(fl_report *report, const fl_rewrite_rule *rule, fl_str name,
                       const regmatch_t *groups) {
    fl_buffer out = {0};
    fl_printf(&out, "%.*s", (int)groups->rm_so, name.ptr);
    for (fl_str rest = rule->replacement; rest.len;) {
        char c = next(&rest);
        fl_str reference = c == '$' && !fl_str_eat(&rest, "$") ? next_reference(&rest) : FL_NO_STR;
        if (reference.len) {
            put_group(&out, rule, reference, name, groups);
        } else {
            fl_put_char(&out, c);
        }
    }
    fl_put_str(&out, fl_str_drop(name, (size_t)groups->rm_eo));
    fl_report_stored(report, !out.failed);
    fl_str kept = fl_report_keep(report, fl_buffer_str(&out));
    fl_buffer_free(&out);
    return kept;
}

void fl_rewrite_first_module(const void *rules, fl_report *report) {
    const fl_rewrite_rules *all = rules;
    if (!report->dump.is_present || !report->images.count) {
        return;
    }
    const fl_image *first = report->images.items;
    fl_str name = fl_report_keep(report, fl_str_or(first->debug_file, first->path));
    regmatch_t groups[FL_MAX_REWRITE_GROUPS + 1];
    for (size_t i = 0; i < all->list.count && name.len <= MAX_NAME_SIZE; i++) {
        if (regexec(&all->list.items[i]->pattern, name.ptr, FL_COUNT(groups), groups, 0) == 0) {
            report->dump.first_debug_file = replaced(report, all->list.items[i], name, groups);
            return;
        }
    }
}
