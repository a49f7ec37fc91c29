#include "remap/sourcemap/script_tokens.h"

#include "base/byte_block.h"

static const char *end_of_plain_text(const char *at, const char *end) {
    for (; end - at >= (ptrdiff_t)sizeof(fl_block); at += sizeof(fl_block)) {
        fl_block block = fl_block_at(at);
        fl_block matches = (block == '\n') | (block < 0);
        if (fl_block_any(matches)) {
            return at + fl_block_first(matches);
        }
    }
    while (at < end && *at != '\n' && (uint8_t)*at < 0x80) {
        at++;
    }
    return at;
}

/* Counted at a character's first byte. */
static unsigned utf16_units(uint8_t byte) {
    return (unsigned)(byte >= 0xc0) + (unsigned)(byte >= 0xf0);
}

static void move_anchor(fl_js_lexer *lexer) {
    uint8_t byte = (uint8_t)*lexer->plain_end;
    fl_text_key key = lexer->anchor_key + (size_t)(lexer->plain_end - lexer->anchor);
    lexer->anchor_key =
        byte == '\n' ? fl_text_key_of(fl_key_line(key) + 1, 0) : key + utf16_units(byte);
    lexer->anchor = lexer->plain_end + 1;
    lexer->plain_end = end_of_plain_text(lexer->anchor, lexer->end);
}

FL_INLINE fl_text_key current_key(fl_js_lexer *lexer) {
    while (FL_UNLIKELY(lexer->at > lexer->plain_end)) {
        move_anchor(lexer);
    }
    return lexer->anchor_key + (size_t)(lexer->at - lexer->anchor);
}

fl_js_lexer fl_js_lexer_of(fl_str script) {
    const char *end = script.ptr + script.len;
    return (fl_js_lexer){script.ptr, end, script.ptr, end_of_plain_text(script.ptr, end), 0};
}

FL_INLINE fl_str rest(const fl_js_lexer *lexer) {
    return fl_str_between(lexer->at, lexer->end);
}

FL_INLINE bool eat(fl_js_lexer *lexer, const char *text) {
    bool is_there = fl_str_starts(rest(lexer), text);
    lexer->at += is_there ? strlen(text) : 0;
    return is_there;
}

static void skip_past(fl_js_lexer *lexer, const char *text) {
    size_t at = fl_str_find(rest(lexer), text);
    lexer->at = at == FL_NOT_FOUND ? lexer->end : lexer->at + at + strlen(text);
}

FL_INLINE void skip_space(fl_js_lexer *lexer) {
    while (lexer->at < lexer->end) {
        if (fl_is_space(*lexer->at)) {
            lexer->at++;
        } else if (eat(lexer, "//") || eat(lexer, "#!")) {
            skip_past(lexer, "\n");
        } else if (eat(lexer, "/*")) {
            skip_past(lexer, "*/");
        } else {
            return;
        }
    }
}

FL_INLINE bool is_word_byte(char c) {
    return (uint8_t)((c | 0x20) - 'a') < 26 || fl_is_digit(c) || c == '_' || c == '$' ||
           c == '\\' || (uint8_t)c >= 0x80;
}

FL_INLINE void skip_word(fl_js_lexer *lexer) {
    const char *at = lexer->at;
    while (at < lexer->end && is_word_byte(*at)) {
        at++;
    }
    lexer->at = at;
}

/* The next character of a literal. One that is escaped reads as a backslash. */
FL_INLINE char literal_character(fl_js_lexer *lexer) {
    char c = *lexer->at++;
    if (c == '\\' && !eat(lexer, "\r\n") && lexer->at < lexer->end) {
        lexer->at++;
    }
    return c;
}

static fl_js_kind read_string(fl_js_lexer *lexer, char quote) {
    for (char c = 0; c != quote && c != '\n' && lexer->at < lexer->end;) {
        c = literal_character(lexer);
    }
    return FL_JS_STRING;
}

static fl_js_kind read_template(fl_js_lexer *lexer) {
    for (char c = 0; c != '`' && lexer->at < lexer->end;) {
        c = literal_character(lexer);
        if (c == '$' && eat(lexer, "{")) {
            return FL_JS_SUBSTITUTION;
        }
    }
    return FL_JS_LITERAL;
}

static fl_js_kind read_regular_expression(fl_js_lexer *lexer) {
    for (bool is_in_class = false; lexer->at < lexer->end;) {
        char c = literal_character(lexer);
        if (c == '\n' || (c == '/' && !is_in_class)) {
            break;
        }
        is_in_class = c == '[' || (is_in_class && c != ']');
    }
    skip_word(lexer);
    return FL_JS_LITERAL;
}

static fl_js_kind read_number(fl_js_lexer *lexer) {
    skip_word(lexer);
    if (eat(lexer, ".")) {
        skip_word(lexer);
    }
    return FL_JS_NUMBER;
}

static bool digit_is_at(const fl_js_lexer *lexer, size_t offset) {
    return offset < rest(lexer).len && fl_is_digit(lexer->at[offset]);
}

static fl_js_kind read_operator(fl_js_lexer *lexer, char first) {
    size_t repeats = 0;
    for (; repeats < (first == '>' ? 2 : 1) && lexer->at < lexer->end && *lexer->at == first;
         repeats++) {
        lexer->at++;
    }
    if (repeats && (first == '+' || first == '-')) {
        return FL_JS_STEP;
    }
    bool compares = first == '=' || first == '!' || (!repeats && (first == '<' || first == '>'));
    if (eat(lexer, "=")) {
        if (first == '!') {
            eat(lexer, "=");
        }
        return compares ? FL_JS_OPERATOR : FL_JS_ASSIGN;
    }
    if (first == '=' && !repeats) {
        return eat(lexer, ">") ? FL_JS_ARROW : FL_JS_ASSIGN;
    }
    return first == '?' && !repeats ? FL_JS_QUESTION : FL_JS_OPERATOR;
}

FL_INLINE fl_js_kind read_token(fl_js_lexer *lexer, bool slash_divides) {
    static const uint8_t single[256] = {
        ['('] = FL_JS_OPEN_PAREN, ['['] = FL_JS_OPEN_BRACKET, ['{'] = FL_JS_OPEN_BRACE,
        [')'] = FL_JS_CLOSE,      [']'] = FL_JS_CLOSE,        ['}'] = FL_JS_CLOSE,
        [','] = FL_JS_COMMA,      [';'] = FL_JS_SEMICOLON,    [':'] = FL_JS_COLON,
    };
    char c = *lexer->at++;
    if (single[(uint8_t)c]) {
        return single[(uint8_t)c];
    }
    if (fl_is_digit(c)) {
        return read_number(lexer);
    }
    if (is_word_byte(c) || c == '#') {
        skip_word(lexer);
        return FL_JS_WORD;
    }
    switch (c) {
    case '"':
    case '\'':
        return read_string(lexer, c);
    case '`':
        return read_template(lexer);
    case '/':
        return slash_divides ? read_operator(lexer, c) : read_regular_expression(lexer);
    case '.':
        if (digit_is_at(lexer, 0)) {
            return read_number(lexer);
        }
        return eat(lexer, "..") ? FL_JS_SPREAD : FL_JS_DOT;
    case '?':
        return !digit_is_at(lexer, 1) && eat(lexer, ".") ? FL_JS_DOT : read_operator(lexer, c);
    default:
        return read_operator(lexer, c);
    }
}

void fl_js_next(fl_js_lexer *lexer, bool slash_divides, fl_js_token *token) {
    skip_space(lexer);
    const char *start = lexer->at;
    token->start = current_key(lexer);
    token->kind = start < lexer->end ? read_token(lexer, slash_divides) : FL_JS_END;
    token->text = fl_str_between(start, lexer->at);
    token->end = current_key(lexer);
}

void fl_js_resume_template(fl_js_lexer *lexer, fl_js_token *token) {
    token->kind = read_template(lexer);
    token->end = current_key(lexer);
}

fl_js_kind fl_js_keyword(fl_str word) {
#define KEYWORD(text, kind) {{text, sizeof(text) - 1}, kind}
    static const struct {
        fl_str text;
        fl_js_kind kind;
    } keywords[] = {
        KEYWORD("function", FL_JS_FUNCTION),
        KEYWORD("class", FL_JS_CLASS),
        KEYWORD("in", FL_JS_OPERATOR),
        KEYWORD("instanceof", FL_JS_OPERATOR),
        KEYWORD("return", FL_JS_BEFORE_OPERAND),
        KEYWORD("var", FL_JS_BEFORE_OPERAND),
        KEYWORD("let", FL_JS_BEFORE_OPERAND),
        KEYWORD("const", FL_JS_BEFORE_OPERAND),
        KEYWORD("new", FL_JS_BEFORE_OPERAND),
        KEYWORD("typeof", FL_JS_BEFORE_OPERAND),
        KEYWORD("void", FL_JS_BEFORE_OPERAND),
        KEYWORD("delete", FL_JS_BEFORE_OPERAND),
        KEYWORD("throw", FL_JS_BEFORE_OPERAND),
        KEYWORD("case", FL_JS_BEFORE_OPERAND),
        KEYWORD("default", FL_JS_BEFORE_OPERAND),
        KEYWORD("extends", FL_JS_BEFORE_OPERAND),
        KEYWORD("await", FL_JS_BEFORE_OPERAND),
        KEYWORD("yield", FL_JS_BEFORE_OPERAND),
        KEYWORD("if", FL_JS_BEFORE_CONDITION),
        KEYWORD("for", FL_JS_BEFORE_CONDITION),
        KEYWORD("while", FL_JS_BEFORE_CONDITION),
        KEYWORD("with", FL_JS_BEFORE_CONDITION),
        KEYWORD("switch", FL_JS_BEFORE_CONDITION),
        KEYWORD("catch", FL_JS_BEFORE_CONDITION),
        KEYWORD("else", FL_JS_BEFORE_STATEMENT),
        KEYWORD("do", FL_JS_BEFORE_STATEMENT),
        KEYWORD("export", FL_JS_BEFORE_STATEMENT),
    };
    for (size_t i = 0; word.len > 1 && i < FL_COUNT(keywords); i++) {
        if (word.ptr[0] == keywords[i].text.ptr[0] && fl_str_eq(word, keywords[i].text)) {
            return keywords[i].kind;
        }
    }
    return FL_JS_WORD;
}
