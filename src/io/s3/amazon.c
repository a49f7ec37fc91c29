#include "io/s3/amazon.h"

#include <ctype.h>
#include <stdio.h>

enum { MAX_CODE_LENGTH = 64 };

fl_str fl_s3_usual_endpoint(fl_arena *arena, const char *region) {
    return fl_arena_printf(arena, "https://s3.%s.amazonaws.com%s", region,
                           fl_str_starts(fl_str_of(region), "cn-") ? ".cn" : "");
}

fl_str fl_s3_element(fl_str answer, const char *name) {
    char tag[32];
    snprintf(tag, sizeof tag, "<%s>", name);
    size_t at = fl_str_find(answer, tag);
    fl_str rest = at == FL_NOT_FOUND ? FL_NO_STR : fl_str_drop(answer, at + strlen(tag));
    return fl_str_next_part(&rest, '<');
}

fl_str fl_s3_error_code(fl_str answer) {
    fl_str code = fl_str_take(fl_s3_element(answer, "Code"), MAX_CODE_LENGTH);
    size_t length = 0;
    while (length < code.len && isalnum((uint8_t)code.ptr[length])) {
        length++;
    }
    return fl_str_take(code, length);
}

const char *fl_s3_advice(fl_str code) {
    if (fl_str_is(code, "PermanentRedirect") || fl_str_is(code, "AuthorizationHeaderMalformed")) {
        return " (is the bucket in another region?)";
    }
    return fl_str_is(code, "AccessDenied")
               ? " (the keys must allow getting, putting, deleting and listing)"
               : "";
}
