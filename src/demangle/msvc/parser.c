#include "demangle/msvc/parser.h"

#include "demangle/style.h"

#include <ctype.h>
#include <inttypes.h>

enum { MAX_DEPTH = 128, MAX_MEMORY = 8 << 20 };

fl_str fl_msvc_fail(fl_msvc *p) {
    p->failed = true;
    p->rest = FL_NO_STR;
    return FL_NO_STR;
}

bool fl_msvc_enter(fl_msvc *p) {
    if (p->failed || p->depth == MAX_DEPTH) {
        fl_msvc_fail(p);
        return false;
    }
    p->depth++;
    return true;
}

void fl_msvc_leave(fl_msvc *p) {
    p->depth--;
}

bool fl_msvc_eat(fl_msvc *p, const char *code) {
    bool is_there = fl_str_starts(p->rest, code);
    p->rest = fl_str_drop(p->rest, is_there ? strlen(code) : 0);
    return is_there;
}

char fl_msvc_peek(const fl_msvc *p) {
    return (char)(p->rest.len ? p->rest.ptr[0] : '\0');
}

char fl_msvc_next(fl_msvc *p) {
    char c = fl_msvc_peek(p);
    p->rest = c ? fl_str_drop(p->rest, 1) : fl_msvc_fail(p);
    return c;
}

size_t fl_msvc_choose(fl_msvc *p, const char *letters) {
    size_t position = fl_str_find_char(fl_str_of(letters), fl_msvc_next(p));
    return position == FL_NOT_FOUND ? fl_msvc_fail(p).len : position;
}

bool fl_msvc_has_more(fl_msvc *p) {
    return !p->failed && !fl_msvc_eat(p, "@");
}

int64_t fl_msvc_number(fl_msvc *p) {
    bool is_negative = fl_msvc_eat(p, "?");
    uint64_t value = 0;
    if (fl_is_digit(fl_msvc_peek(p))) {
        value = fl_msvc_choose(p, "0123456789") + 1;
    } else {
        while (fl_msvc_has_more(p)) {
            value = value << 4 | fl_msvc_choose(p, "ABCDEFGHIJKLMNOP");
        }
    }
    return (int64_t)(is_negative ? -value : value);
}

fl_str fl_msvc_decimal(fl_msvc *p, int64_t number) {
    fl_str text = fl_arena_printf(&p->arena, "%" PRId64, number);
    return text.ptr ? text : fl_msvc_fail(p);
}

fl_str fl_msvc_offsets(fl_msvc *p, size_t count) {
    fl_str list = FL_NO_STR;
    for (size_t i = 0; i < count; i++) {
        list = fl_msvc_append(p, list, fl_msvc_decimal(p, (int32_t)fl_msvc_number(p)));
    }
    return list;
}

void fl_msvc_remember(fl_msvc_memory *memory, fl_str text) {
    if (memory->count < FL_MSVC_MEMORY) {
        memory->items[memory->count++] = text;
    }
}

fl_str fl_msvc_recall(fl_msvc *p, const fl_msvc_memory *memory) {
    size_t position = fl_msvc_choose(p, "0123456789");
    return position < memory->count ? memory->items[position] : fl_msvc_fail(p);
}

static bool ends_word(const fl_msvc *p, char last) {
    return isalnum((unsigned char)last) || last == '>' || (p->is_concise && last == '_');
}

fl_str fl_msvc_fill(fl_msvc *p, const char *pattern, const fl_str *parts) {
    size_t capacity = strlen(pattern);
    const fl_str *part = parts;
    for (const char *at = pattern; *at; at++) {
        capacity += *at == '%' ? part++->len : 0;
    }
    bool fits = !p->failed && capacity <= FL_MAX_DEMANGLED_SIZE && p->arena.total <= MAX_MEMORY;
    char *text = fits ? fl_arena_alloc(&p->arena, capacity, 1) : NULL;
    if (!text) {
        return fl_msvc_fail(p);
    }
    size_t length = 0;
    for (; *pattern; pattern++) {
        if (*pattern == '%') {
            memcpy(text + length, parts->len ? parts->ptr : "", parts->len);
            length += parts++->len;
        } else if (*pattern != '~') {
            text[length++] = *pattern;
        } else if (length && ends_word(p, text[length - 1])) {
            text[length++] = ' ';
        }
    }
    return (fl_str){text, length};
}

fl_str fl_msvc_append(fl_msvc *p, fl_str list, fl_str item) {
    return list.len && item.len ? fl_msvc_text(p, "%, %", list, item) : fl_str_or(list, item);
}
