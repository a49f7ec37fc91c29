/* A Windows build goes by a GUID and an age, which rises each time that it is linked in place.
 * Every other id has the age 0. */
#pragma once

#include "base/uuid.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    char text[sizeof(fl_uuid_text) + sizeof "ffffffff"];
} fl_debug_id_text;

static inline fl_debug_id_text fl_debug_id_format(fl_uuid id, uint32_t age, fl_uuid_style style) {
    fl_debug_id_text formatted;
    snprintf(formatted.text, sizeof formatted.text, age ? "%s-%" PRIx32 : "%s",
             fl_uuid_format(id, style).text, age);
    return formatted;
}

/* Reads what follows the UUID in a debug id: "-1a", or in Breakpad's form "1a". */
static inline uint32_t fl_eat_age(fl_str *text) {
    uint64_t age = 0;
    fl_str rest = fl_str_drop(*text, fl_str_starts(*text, "-"));
    bool is_there = rest.len && fl_str_eat_hex_digits(&rest, &age) && age <= UINT32_MAX;
    *text = is_there ? rest : *text;
    return is_there ? (uint32_t)age : 0;
}

/* An age that is not stated agrees with any. */
static inline bool fl_ages_agree(uint32_t a, uint32_t b) {
    return a == b || !a || !b;
}
