/* Looking for any of several words. Each list ends with NULL. */
#pragma once

#include "base/str.h"

#define FL_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static inline bool fl_is_any(fl_str text, const char *const *words) {
    while (*words && !fl_str_is(text, *words)) {
        words++;
    }
    return *words;
}

static inline bool fl_starts_with_any(fl_str text, const char *const *words) {
    while (*words && !(text.len && text.ptr[0] == **words && fl_str_starts(text, *words))) {
        words++;
    }
    return *words;
}

/* In any letter case. */
static inline bool fl_mentions_any(fl_str text, const char *const *words) {
    while (*words && fl_str_ifind(text, *words) == FL_NOT_FOUND) {
        words++;
    }
    return *words;
}
