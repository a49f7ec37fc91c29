/* The text of source files, which tells what DWARF does not: whether a definition was edited. */
#pragma once

#include "base/arena.h"
#include "base/map.h"

#include <time.h>

/* Copies of files, each as it was when first asked for. A zeroed one is empty. */
typedef struct {
    fl_arena arena;
    fl_map by_path;
} fl_texts;

typedef struct {
    fl_str contents; /* empty for the toolchain's files, and for one that could not be kept */
    const uint32_t *line_starts;
    size_t line_count;
    bool is_toolchains;
} fl_text;

/* A file modified after `not_after`, unless that is NULL, is not the one wanted and is left empty.
 * NULL when out of memory. */
const fl_text *fl_texts_get(fl_texts *texts, fl_str path, const time_t *not_after);
void fl_texts_free(fl_texts *texts);

/* From the start of a line to the end of the first line on which its braces close. Empty when there
 * is no such line. */
fl_str fl_text_definition_at(const fl_text *text, uint64_t line);

/* Continues `hash` over code, leaving out its comments and spacing. */
uint64_t fl_hash_code(uint64_t hash, fl_str code);
