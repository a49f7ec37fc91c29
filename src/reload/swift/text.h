/* Swift source as tokens, for the few questions that a binary cannot answer. */
#pragma once

#include "base/str.h"
#include "base/vec.h"

typedef struct {
    fl_str spelling;
    uint32_t line;
} fl_swift_token;

/* Words, whole string literals and single characters, without comments. */
typedef FL_VEC(fl_swift_token) fl_swift_text;

/* The tokens from `start` up to `end`. */
typedef struct {
    const fl_swift_text *text;
    size_t start, end;
} fl_swift_passage;

/* The tokens borrow from `source`. False when out of memory. */
bool fl_swift_tokenise(fl_str source, fl_swift_text *text);

/* Empty past the end. */
static inline fl_str fl_swift_word(const fl_swift_text *text, size_t position) {
    return position < text->count ? text->items[position].spelling : FL_NO_STR;
}

/* From a token to the end of its line, or of a later one if brackets or an operator carry on. */
fl_swift_passage fl_swift_statement(const fl_swift_text *text, size_t start);
fl_swift_passage fl_swift_statement_on(const fl_swift_text *text, uint32_t line);

/* From the first brace at or after a token through the one that closes it. */
fl_swift_passage fl_swift_block(const fl_swift_text *text, size_t from);

/* What comes before the first brace. */
fl_swift_passage fl_swift_head(fl_swift_passage passage);
bool fl_swift_mentions(fl_swift_passage passage, const char *word);

/* Spacing and comments do not count. Never 0. */
uint64_t fl_swift_hash(fl_swift_passage passage);

static inline uint64_t fl_swift_mix(uint64_t hash, uint64_t more) {
    return (hash ^ more) * 0x100000001b3U + (hash >> 29);
}
