/* JavaScript's tokens, told apart only as far as finding functions needs. */
#pragma once

#include "remap/sourcemap/model.h"

typedef enum {
    FL_JS_END,
    FL_JS_WORD,
    FL_JS_STRING,
    FL_JS_NUMBER,
    FL_JS_LITERAL,      /* a regular expression, or a template as far as its end */
    FL_JS_SUBSTITUTION, /* a template as far as `${` */
    FL_JS_OPEN_PAREN,
    FL_JS_OPEN_BRACKET,
    FL_JS_OPEN_BRACE,
    FL_JS_CLOSE,
    FL_JS_COMMA,
    FL_JS_SEMICOLON,
    FL_JS_QUESTION,
    FL_JS_COLON,
    FL_JS_DOT,
    FL_JS_SPREAD,
    FL_JS_ARROW,
    FL_JS_ASSIGN,
    FL_JS_STEP, /* `++` or `--` */
    FL_JS_OPERATOR,
    /* The rest, and operators that are words, come from fl_js_keyword. */
    FL_JS_FUNCTION,
    FL_JS_CLASS,
    FL_JS_BEFORE_OPERAND,   /* such as `return` */
    FL_JS_BEFORE_CONDITION, /* such as `if` */
    FL_JS_BEFORE_STATEMENT  /* such as `else` */
} fl_js_kind;

typedef struct {
    fl_js_kind kind;
    fl_str text;
    fl_text_key start, end;
} fl_js_token;

typedef struct {
    const char *at, *end;
    /* From `anchor` to `plain_end`, each byte is one column. */
    const char *anchor, *plain_end;
    fl_text_key anchor_key;
} fl_js_lexer;

fl_js_lexer fl_js_lexer_of(fl_str script);
/* Only the grammar knows whether a slash divides. */
void fl_js_next(fl_js_lexer *lexer, bool slash_divides, fl_js_token *token);
/* Goes on with a template after the `}` of a substitution. */
void fl_js_resume_template(fl_js_lexer *lexer, fl_js_token *token);
/* What a word is, where it is not a property's name. */
fl_js_kind fl_js_keyword(fl_str word);
