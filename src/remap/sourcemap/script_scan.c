#include "remap/sourcemap/script_scan.h"

enum { MAX_DEPTH = 1 << 16 };

static void check_memory(fl_script_scan *scan, bool ok) {
    scan->is_out_of_memory |= !ok;
    scan->is_lost |= !ok;
}

void fl_scan_enter(fl_script_scan *scan, fl_nest_kind kind, fl_text_key start) {
    fl_nest *nest = &scan->nest;
    scan->is_lost |= nest->levels.count == MAX_DEPTH;
    check_memory(scan, fl_vec_push(&nest->levels, (fl_nest_level){.kind = kind,
                                                                  .is_expression = true,
                                                                  .first_part = nest->parts.count,
                                                                  .start = start,
                                                                  .outer_scope = scan->scope}));
}

static void change_scope(fl_script_scan *scan, fl_scope_change scope, fl_text_key start) {
    fl_sourcemap *map = scan->map;
    /* An arrow function is recognised only after any functions among its parameters. */
    scope.start = fl_max(start, scan->scope.start);
    scan->scope = scope;
    check_memory(scan, fl_vec_push(&map->generated_scopes, scope));
}

void fl_scan_leave(fl_script_scan *scan, fl_text_key end) {
    if (scan->nest.levels.count == 1) {
        scan->is_lost = true;
        return;
    }
    fl_scope_change outer = fl_scan_level(scan)->outer_scope;
    if (outer.kind != scan->scope.kind || outer.name != scan->scope.name) {
        change_scope(scan, outer, end);
    }
    fl_scan_drop_path(scan);
    scan->nest.levels.count--;
}

void fl_scan_open_scope(fl_script_scan *scan) {
    fl_sourcemap *map = scan->map;
    scan->name.len = 0;
    fl_put_function_name(&scan->name, &scan->nest, map);
    fl_str name = fl_buffer_str(&scan->name);
    fl_scope_change scope = {.kind = FL_SCOPE_ANONYMOUS};
    if (name.len) {
        bool is_repeated = map->names.count && fl_str_eq(name, *fl_vec_last(&map->names));
        check_memory(scan, is_repeated || fl_sourcemap_add_name(map, name));
        scope = (fl_scope_change){.kind = FL_SCOPE_NAMED, .name = (uint32_t)map->names.count - 1};
    }
    check_memory(scan, !scan->name.failed);
    change_scope(scan, scope, fl_scan_level(scan)->start);
}

fl_name_part fl_scan_part(const fl_js_token *token) {
    bool is_literal = token->kind == FL_JS_STRING || token->kind == FL_JS_NUMBER;
    fl_name_part_kind other = is_literal ? FL_PART_LITERAL : FL_PART_COMPUTED;
    return (fl_name_part){.kind = token->kind == FL_JS_WORD ? FL_PART_WORD : other,
                          .text = token->text,
                          .start = token->start};
}

void fl_scan_begin_path(fl_script_scan *scan) {
    fl_scan_drop_path(scan);
    check_memory(scan, fl_vec_push(&scan->nest.parts, fl_scan_part(&scan->token)));
}

void fl_scan_extend_path(fl_script_scan *scan, fl_name_part part) {
    size_t length = scan->nest.parts.count - fl_scan_level(scan)->first_part;
    if (length && length < MAX_DEPTH) {
        check_memory(scan, fl_vec_push(&scan->nest.parts, part));
    }
}

static void start_method(fl_script_scan *scan, fl_nest_level *owner) {
    owner->member.is_method = true;
    /* The class as a whole is its constructor's scope, as its fields are set there. */
    bool is_constructor =
        owner->kind == FL_NEST_CLASS && fl_str_is(owner->member.key.text, "constructor");
    fl_scan_enter(scan, FL_NEST_FUNCTION_HEAD, owner->member.start);
    if (!is_constructor) {
        fl_scan_open_scope(scan);
    }
    fl_scan_enter(scan, FL_NEST_GROUP, scan->token.start);
}

/* A key that another follows was a modifier. */
static void set_key(fl_js_member *member, const fl_js_token *token) {
    fl_str last = member->key.text;
    member->accessor = fl_str_is(last, "get") || fl_str_is(last, "set") ? last : FL_NO_STR;
    member->key = fl_scan_part(token);
}

bool fl_scan_member_key(fl_script_scan *scan) {
    fl_nest_level *level = fl_scan_level(scan);
    fl_js_member *member = &level->member;
    if (!member->is_begun) {
        *member = (fl_js_member){.is_begun = true, .start = scan->token.start};
    }
    scan->expects = FL_EXPECT_OPERAND;
    switch (scan->token.kind) {
    case FL_JS_WORD:
    case FL_JS_STRING:
    case FL_JS_NUMBER:
        set_key(member, &scan->token);
        return true;
    case FL_JS_OPEN_BRACKET:
        set_key(member, &scan->token);
        fl_scan_enter(scan, FL_NEST_GROUP, scan->token.start);
        return true;
    case FL_JS_OPEN_PAREN:
        start_method(scan, level);
        return true;
    case FL_JS_OPEN_BRACE: /* after `static` */
        member->is_begun = false;
        member->key.kind = FL_PART_NONE;
        scan->expects = FL_EXPECT_STATEMENT;
        return false;
    case FL_JS_COLON:
    case FL_JS_ASSIGN:
    case FL_JS_SPREAD:
        member->has_value = true;
        fl_scan_drop_path(scan);
        return true;
    default:
        return false;
    }
}
