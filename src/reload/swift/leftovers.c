#include "reload/swift/leftovers.h"

#include "reload/swift/symbols.h"

/* Of the `let` that a function sets; 0 for a `var`. */
static uint64_t hash_constant(const fl_swift_version *version, const fl_swift_function *setter,
                              fl_str name) {
    fl_swift_passage around = fl_swift_text_of(version, setter);
    for (size_t i = around.start; i < around.end; i++) {
        if (fl_str_is(fl_swift_word(around.text, i), "let") &&
            fl_str_eq(fl_swift_word(around.text, i + 1), name)) {
            return fl_swift_hash(fl_swift_statement(around.text, i));
        }
    }
    return 0;
}

/* A plain number needs no guard, and the patch has its own copy, with the new value. */
static bool has_guard(fl_swift_review *review, fl_str setter) {
    fl_str stem = fl_str_drop_last(setter, strlen("_WZ"));
    fl_str guard = fl_arena_printf(&review->patch->arena, "%.*s_Wz", FL_STR_ARG(stem));
    return fl_app_image_next(review->linked, guard, NULL) != NULL;
}

/* A global or static `let` has a function that sets it, once. */
static void list_if_set_once(fl_swift_review *review, const fl_swift_edit *edit,
                             const fl_swift_function *live) {
    const fl_swift_function *fresh = fl_swift_function_named(&edit->fresh, live->symbol->name);
    if (!fresh || !fl_str_ends(live->symbol->name, "_WZ") || !edit->live.has_text) {
        return;
    }
    fl_str name = fl_str_of(fl_swift_readable(review, live->symbol->name));
    fl_str_eat(&name, "one-time initialization function for ");
    uint64_t now = hash_constant(&edit->fresh, fresh, name);
    if (now && now != hash_constant(&edit->live, live, name) &&
        has_guard(review, live->symbol->name)) {
        fl_patch_remark(review->patch, "%.*s keeps its old value if the app has already used it",
                        FL_STR_ARG(name));
    }
}

/* A function, initialiser or getter that is not private. */
static bool may_have_callers_elsewhere(const fl_swift_function *function) {
    fl_str name = function->symbol->name;
    fl_str stem = fl_str_drop_last(name, fl_str_ends(name, "Z"));
    return (fl_str_ends(stem, "F") || fl_str_ends(stem, "fC") || fl_str_ends(stem, "vg") ||
            fl_str_ends(stem, "ig")) &&
           !function->is_artificial && !function->symbol->is_weak &&
           function->symbol->scope != FL_APP_FILE_LOCAL &&
           fl_str_find(name, "LL") == FL_NOT_FOUND &&
           fl_swift_role_of(name, true) == FL_SWIFT_REPLACED;
}

static void list_if_gone(fl_swift_review *review, const fl_swift_function *live) {
    fl_str name = live->symbol->name;
    if (!fl_app_image_next(review->linked, name, NULL) && may_have_callers_elsewhere(live)) {
        fl_patch_remark(review->patch,
                        "%s is gone or has another signature: other files call the old one "
                        "until they are saved",
                        fl_swift_readable(review, name));
    }
}

static bool is_declaration(fl_swift_passage statement) {
    static const char *const keywords[] = {"func",   "struct",   "class",     "enum",     "actor",
                                           "import", "protocol", "extension", "typealias"};
    for (size_t i = 0; i < FL_COUNT(keywords); i++) {
        if (fl_swift_mentions(fl_swift_head(statement), keywords[i])) {
            return true;
        }
    }
    return false;
}

static uint64_t hash_top_level_code(const fl_swift_text *text) {
    uint64_t hash = 0;
    for (fl_swift_passage statement = {0}; statement.end < text->count;) {
        statement = fl_swift_statement(text, statement.end);
        hash = is_declaration(statement) ? hash : fl_swift_mix(hash, fl_swift_hash(statement));
    }
    return hash;
}

void fl_swift_list_leftovers(fl_swift_review *review, const fl_swift_edit *edit) {
    for (size_t i = 0; i < edit->live.functions.count; i++) {
        list_if_set_once(review, edit, &edit->live.functions.items[i]);
        list_if_gone(review, &edit->live.functions.items[i]);
    }
    if (fl_str_is(edit->name, "main.swift") && edit->live.has_text &&
        hash_top_level_code(&edit->fresh.text) != hash_top_level_code(&edit->live.text)) {
        fl_patch_remark(review->patch, "main.swift's top-level code does not run again, and a loop "
                                       "in it goes on as it was: move what you edit to a function");
    }
}
