#include "reload/swift/protocols.h"

/* The braces and requirements of a protocol that is declared at `at`. Empty if none is. */
static fl_swift_passage body_at(const fl_swift_text *text, size_t at) {
    fl_str after_name = fl_swift_word(text, at + 2);
    bool is_declared = fl_str_is(fl_swift_word(text, at), "protocol") &&
                       (fl_str_is(after_name, "{") || fl_str_is(after_name, ":") ||
                        fl_str_is(after_name, "<") || fl_str_is(after_name, "where"));
    return is_declared ? fl_swift_block(text, at) : (fl_swift_passage){text, at, at};
}

/* The source of the line on which two bodies part. */
static fl_str first_difference(fl_swift_passage fresh, fl_swift_passage live) {
    size_t at = fresh.start;
    while (at + 1 < fresh.end &&
           fl_str_eq(fl_swift_word(fresh.text, at), fl_swift_word(live.text, live.start++))) {
        at++;
    }
    fl_swift_passage line = fl_swift_statement_on(fresh.text, fresh.text->items[at].line);
    fl_str last = fl_swift_word(fresh.text, line.end - 1);
    fl_str rest = fl_str_between(fl_swift_word(fresh.text, line.start).ptr, last.ptr + last.len);
    return fl_str_trim(fl_str_next_part(&rest, '\n'));
}

/* Types may each nest a protocol of one name, so any namesake that agrees will do. */
static bool check_protocol(const fl_swift_text *before, fl_str name, fl_swift_passage body,
                           fl_error *error) {
    fl_swift_passage namesake = {0};
    for (size_t i = 0; i < before->count; i++) {
        if (fl_str_eq(fl_swift_word(before, i + 1), name)) {
            fl_swift_passage old = body_at(before, i);
            if (fl_swift_hash(old) == fl_swift_hash(body)) {
                return true;
            }
            namesake = old.start < old.end ? old : namesake;
        }
    }
    if (!namesake.text) {
        return true;
    }
    fl_str line = first_difference(body, namesake);
    return fl_fail(error, "%.*s changed: a requirement has moved or is declared differently: %.*s",
                   FL_STR_ARG(name), FL_STR_ARG(line));
}

bool fl_swift_check_protocols(fl_swift_review *review, const fl_swift_edit *edit, fl_error *error) {
    const fl_swift_text *text = &edit->fresh.text;
    for (size_t i = 0; i < text->count; i++) {
        fl_swift_passage body = body_at(text, i);
        fl_str name = fl_swift_word(text, i + 1);
        if (body.start == body.end) {
            continue;
        }
        if (!check_protocol(&edit->live.text, name, body, error)) {
            return false;
        }
        if (!edit->live.has_text && edit->is_in_app) {
            fl_patch_remark(review->patch,
                            "the order of %.*s's requirements is not checked: the text that "
                            "%.*s was built from is gone",
                            FL_STR_ARG(name), FL_STR_ARG(edit->name));
        }
    }
    return true;
}
