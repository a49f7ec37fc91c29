/* Each rule consumes its part of the symbol and gives the finished text. After a failure nothing is
 * left to consume and all text is empty, so rules need not check. */
#pragma once

#include "base/arena.h"

enum { FL_MSVC_MEMORY = 10 };

/* A digit stands for a name or a parameter's type that came earlier. */
typedef struct {
    fl_str items[FL_MSVC_MEMORY];
    unsigned count;
} fl_msvc_memory;

typedef struct {
    fl_str rest;
    bool is_concise; /* worded as Sentry does, not as llvm-undname does */
    bool failed;
    unsigned depth;
    fl_msvc_memory names, parameters;
    fl_arena arena;
} fl_msvc;

/* Gives empty text. */
fl_str fl_msvc_fail(fl_msvc *p);
/* Around each rule that can hold itself. Only an entry that succeeds is left. */
bool fl_msvc_enter(fl_msvc *p);
void fl_msvc_leave(fl_msvc *p);

bool fl_msvc_eat(fl_msvc *p, const char *code);
/* Both give a NUL at the end, where the second fails. */
char fl_msvc_peek(const fl_msvc *p);
char fl_msvc_next(fl_msvc *p);
/* Consumes one of the letters, and gives its position among them. */
size_t fl_msvc_choose(fl_msvc *p, const char *letters);
/* Whether a list goes on. If not, its "@" is consumed. */
bool fl_msvc_has_more(fl_msvc *p);
int64_t fl_msvc_number(fl_msvc *p);
fl_str fl_msvc_decimal(fl_msvc *p, int64_t number);
/* Reads `count` offsets of 32 bits, and lists them with commas. */
fl_str fl_msvc_offsets(fl_msvc *p, size_t count);

void fl_msvc_remember(fl_msvc_memory *memory, fl_str text);
/* Consumes the digit. */
fl_str fl_msvc_recall(fl_msvc *p, const fl_msvc_memory *memory);

/* Copies `pattern`, with the next part for each "%". A "~" is a space if a word is before it. */
fl_str fl_msvc_fill(fl_msvc *p, const char *pattern, const fl_str *parts);
#define fl_msvc_text(p, pattern, ...) fl_msvc_fill(p, pattern, (const fl_str[]){__VA_ARGS__})
/* Adds an item, unless it is empty, to a list with commas. */
fl_str fl_msvc_append(fl_msvc *p, fl_str list, fl_str item);
