#include "remap/sourcemap/generated_scopes.h"

#include "remap/sourcemap/script_scan.h"

/* A function's name repeats those around it, so five bytes of script can have kilobytes of name. */
enum { NAMES_ALLOWANCE = 16 << 20, MAX_NAMES_GROWTH = 16 };

static bool is_unbracketed(const fl_nest_level *level) {
    return level->kind == FL_NEST_ARROW || level->kind == FL_NEST_ASSIGNMENT;
}

static void end_expression(fl_script_scan *scan) {
    while (is_unbracketed(fl_scan_level(scan))) {
        fl_scan_leave(scan, scan->previous.end);
    }
    fl_scan_drop_path(scan);
}

static void end_member(fl_script_scan *scan) {
    fl_js_member *member = &fl_scan_level(scan)->member;
    member->is_begun = member->has_value = false;
}

static void end_item(fl_script_scan *scan, fl_js_expectation next) {
    end_expression(scan);
    end_member(scan);
    scan->expects = next;
}

/* A line break ends a statement that the next token cannot continue. */
static void insert_semicolon(fl_script_scan *scan) {
    fl_js_kind kind = scan->token.kind;
    if (kind == FL_JS_WORD ? fl_js_keyword(scan->token.text) != FL_JS_OPERATOR
                           : kind == FL_JS_STRING || kind == FL_JS_NUMBER || kind == FL_JS_STEP ||
                                 kind == FL_JS_OPEN_BRACE) {
        end_item(scan, FL_EXPECT_STATEMENT);
    }
}

static void note_operand(fl_script_scan *scan) {
    if (scan->expects != FL_EXPECT_OPERATOR || !fl_str_is(scan->previous.text, "async")) {
        scan->operand_start = scan->token.start;
        scan->is_operand_in_expression = scan->expects == FL_EXPECT_OPERAND;
    }
}

static void enter(fl_script_scan *scan, fl_nest_kind kind, fl_text_key start) {
    fl_scan_drop_path(scan);
    fl_scan_enter(scan, kind, start);
    scan->expects = kind == FL_NEST_BLOCK ? FL_EXPECT_STATEMENT : FL_EXPECT_OPERAND;
}

static void take_keyword(fl_script_scan *scan) {
    fl_js_kind kind = scan->token.kind;
    fl_scan_drop_path(scan);
    scan->expects = kind == FL_JS_BEFORE_OPERAND || kind == FL_JS_OPERATOR ? FL_EXPECT_OPERAND
                                                                           : FL_EXPECT_STATEMENT;
    if (kind == FL_JS_FUNCTION || kind == FL_JS_CLASS) {
        enter(scan, kind == FL_JS_CLASS ? FL_NEST_CLASS_HEAD : FL_NEST_FUNCTION_HEAD,
              scan->operand_start);
        fl_scan_level(scan)->is_expression = scan->is_operand_in_expression;
    } else if (scan->previous.kind == FL_JS_BEFORE_CONDITION) { /* `for await` */
        scan->token.kind = FL_JS_BEFORE_CONDITION;
    }
}

static void take_word(fl_script_scan *scan) {
    fl_nest_level *level = fl_scan_level(scan);
    if (scan->previous.kind == FL_JS_DOT) {
        fl_scan_extend_path(scan, fl_scan_part(&scan->token));
        scan->expects = FL_EXPECT_OPERATOR;
        return;
    }
    note_operand(scan);
    scan->token.kind = fl_js_keyword(scan->token.text);
    if (scan->token.kind != FL_JS_WORD) {
        take_keyword(scan);
        return;
    }
    if (level->kind == FL_NEST_FUNCTION_HEAD || scan->previous.kind == FL_JS_CLASS) {
        level->name = fl_scan_part(&scan->token);
    }
    fl_scan_begin_path(scan);
    scan->expects = FL_EXPECT_OPERATOR;
}

static void open_paren(fl_script_scan *scan) {
    if (fl_scan_level(scan)->kind == FL_NEST_FUNCTION_HEAD) {
        fl_scan_open_scope(scan);
    }
    note_operand(scan);
    bool is_condition = scan->previous.kind == FL_JS_BEFORE_CONDITION;
    enter(scan, is_condition ? FL_NEST_CONDITION : FL_NEST_GROUP, scan->operand_start);
}

static void open_bracket(fl_script_scan *scan) {
    if (scan->expects == FL_EXPECT_OPERATOR) {
        fl_scan_enter(scan, FL_NEST_INDEX, scan->token.end);
        scan->expects = FL_EXPECT_OPERAND;
    } else {
        enter(scan, FL_NEST_GROUP, scan->token.start);
    }
}

static void open_brace(fl_script_scan *scan) {
    fl_nest_level *level = fl_scan_level(scan);
    fl_scan_drop_path(scan);
    if (level->kind == FL_NEST_FUNCTION_HEAD ||
        (level->kind == FL_NEST_ARROW && scan->previous.kind == FL_JS_ARROW)) {
        level->kind = FL_NEST_FUNCTION;
        scan->expects = FL_EXPECT_STATEMENT;
    } else if (level->kind == FL_NEST_CLASS_HEAD) {
        level->kind = FL_NEST_CLASS;
        fl_scan_open_scope(scan);
    } else {
        enter(scan, scan->expects == FL_EXPECT_OPERAND ? FL_NEST_OBJECT : FL_NEST_BLOCK,
              scan->token.start);
    }
}

/* `start` is where the inside of the brackets began. */
static void add_index_to_path(fl_script_scan *scan, fl_text_key start) {
    fl_name_part index = fl_scan_part(&scan->previous);
    index.kind = index.start == start ? index.kind : FL_PART_COMPUTED;
    index.is_index = true;
    fl_scan_extend_path(scan, index);
}

static void close_bracket(fl_script_scan *scan) {
    end_expression(scan);
    const fl_nest_level *level = fl_scan_level(scan);
    fl_nest_kind kind = level->kind;
    if (kind == FL_NEST_SUBSTITUTION) {
        fl_js_resume_template(&scan->lexer, &scan->token);
        if (scan->token.kind == FL_JS_SUBSTITUTION) {
            scan->expects = FL_EXPECT_OPERAND;
            return;
        }
    }
    bool ends_operand = level->is_expression && kind != FL_NEST_BLOCK && kind != FL_NEST_CONDITION;
    scan->expects = ends_operand ? FL_EXPECT_OPERATOR : FL_EXPECT_STATEMENT;
    scan->operand_start = level->start;
    fl_scan_leave(scan, scan->token.end);
    if (kind == FL_NEST_INDEX) {
        add_index_to_path(scan, scan->operand_start);
    } else if (kind == FL_NEST_FUNCTION && fl_scan_level(scan)->member.is_method) {
        end_member(scan);
    }
}

/* It ends a conditional's first branch, or else a label. */
static void take_colon(fl_script_scan *scan) {
    while (!fl_scan_level(scan)->open_conditionals && is_unbracketed(fl_scan_level(scan))) {
        fl_scan_leave(scan, scan->previous.end);
    }
    fl_nest_level *level = fl_scan_level(scan);
    scan->expects = level->open_conditionals ? FL_EXPECT_OPERAND : FL_EXPECT_STATEMENT;
    level->open_conditionals -= level->open_conditionals > 0;
    fl_scan_drop_path(scan);
}

static void take_token(fl_script_scan *scan) {
    switch (scan->token.kind) {
    case FL_JS_WORD:
        take_word(scan);
        break;
    case FL_JS_OPEN_PAREN:
        open_paren(scan);
        break;
    case FL_JS_OPEN_BRACKET:
        open_bracket(scan);
        break;
    case FL_JS_OPEN_BRACE:
        open_brace(scan);
        break;
    case FL_JS_SUBSTITUTION:
        enter(scan, FL_NEST_SUBSTITUTION, scan->token.start);
        break;
    case FL_JS_CLOSE:
        close_bracket(scan);
        break;
    case FL_JS_COMMA:
        end_item(scan, FL_EXPECT_OPERAND);
        break;
    case FL_JS_SEMICOLON:
    case FL_JS_END:
        end_item(scan, FL_EXPECT_STATEMENT);
        break;
    case FL_JS_COLON:
        take_colon(scan);
        break;
    case FL_JS_ARROW:
        enter(scan, FL_NEST_ARROW, scan->operand_start);
        fl_scan_open_scope(scan);
        break;
    case FL_JS_ASSIGN:
        fl_scan_enter(scan, FL_NEST_ASSIGNMENT, scan->token.start);
        scan->expects = FL_EXPECT_OPERAND;
        break;
    case FL_JS_DOT:
        scan->expects = FL_EXPECT_OPERAND;
        break;
    case FL_JS_STEP:
        break;
    case FL_JS_STRING:
    case FL_JS_NUMBER:
    case FL_JS_LITERAL:
        fl_scan_drop_path(scan);
        scan->expects = FL_EXPECT_OPERATOR;
        break;
    default:
        fl_scan_level(scan)->open_conditionals += scan->token.kind == FL_JS_QUESTION;
        fl_scan_drop_path(scan);
        scan->expects = FL_EXPECT_OPERAND;
    }
}

static bool is_at_key(const fl_nest_level *level) {
    return (level->kind == FL_NEST_OBJECT || level->kind == FL_NEST_CLASS) &&
           !level->member.has_value;
}

static void advance(fl_script_scan *scan) {
    bool follows_operand = scan->expects == FL_EXPECT_OPERATOR;
    scan->previous = scan->token;
    fl_js_next(&scan->lexer, follows_operand, &scan->token);
    if (follows_operand && fl_key_line(scan->token.start) != fl_key_line(scan->previous.end) &&
        !is_at_key(fl_scan_level(scan))) {
        insert_semicolon(scan);
    }
    if (!is_at_key(fl_scan_level(scan)) || !fl_scan_member_key(scan)) {
        take_token(scan);
    }
}

bool fl_add_generated_scopes(fl_sourcemap *map, fl_str script) {
    if (!script.len) {
        return true;
    }
    fl_script_scan scan = {
        .map = map, .lexer = fl_js_lexer_of(script), .token = {.kind = FL_JS_SEMICOLON}};
    size_t memory_limit = map->arena.total + NAMES_ALLOWANCE + MAX_NAMES_GROWTH * script.len;
    fl_scan_enter(&scan, FL_NEST_BLOCK, 0);
    while (!scan.is_lost && scan.token.kind != FL_JS_END) {
        advance(&scan);
        scan.is_lost |= map->arena.total > memory_limit;
    }
    if (scan.is_lost || scan.nest.levels.count != 1) {
        fl_vec_free(&map->generated_scopes);
    }
    fl_vec_free(&scan.nest.levels);
    fl_vec_free(&scan.nest.parts);
    fl_buffer_free(&scan.name);
    return !scan.is_out_of_memory;
}
