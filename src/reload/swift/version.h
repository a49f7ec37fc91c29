/* One source file as one image has it: its functions, going by the DWARF, and its text. */
#pragma once

#include "reload/swift/review.h"
#include "reload/swift/text.h"

typedef struct {
    const fl_app_symbol *symbol;
    uint32_t line;
    bool is_artificial;
    /* For a closure, a hash of how it is called and of which others its function has; else 0. */
    uint64_t convention;
} fl_swift_function;

typedef struct {
    FL_VEC(fl_swift_function) functions;
    fl_map positions; /* in `functions`, from 1, by the hash of the name */
    bool has_text;
    fl_buffer source;
    fl_swift_text text;
} fl_swift_version;

/* A file of the patch, and the last version of it that the app took. */
typedef struct {
    fl_str name;    /* without its folder */
    bool is_in_app; /* else `live` is empty */
    fl_swift_version fresh, live;
} fl_swift_edit;

/* Close the edit whatever the result. */
bool fl_swift_edit_open(fl_swift_edit *edit, fl_swift_review *review, const char *source,
                        fl_error *error);
void fl_swift_edit_close(fl_swift_edit *edit);

/* NULL when that version has none of this name. */
const fl_swift_function *fl_swift_function_named(const fl_swift_version *version, fl_str name);

static inline fl_swift_passage fl_swift_text_of(const fl_swift_version *version,
                                                const fl_swift_function *function) {
    return fl_swift_statement_on(&version->text, function->line);
}
