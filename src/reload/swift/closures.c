#include "reload/swift/closures.h"

#include "wire/reload_plan.h"

/* DWARF gives only a closure's line. So it is known by the statement there, by what leads up to the
 * braces, such as `onTap =`, and by the last block that opens on that line. */
enum { WHOLE, HEAD, BODY, MARK_COUNT };

typedef struct {
    uint64_t before[MARK_COUNT], now[MARK_COUNT];
} marks;

/* The marks that some closure has lost, and that some has gained. */
typedef struct {
    fl_map lost, gained;
} changes;

static void find_marks(fl_swift_passage statement, uint64_t found[MARK_COUNT]) {
    const fl_swift_token *tokens = statement.text->items;
    size_t brace = statement.start;
    for (size_t i = brace; i < statement.end && tokens[i].line == tokens[brace].line; i++) {
        brace = fl_str_is(tokens[i].spelling, "{") ? i : brace;
    }
    found[WHOLE] = fl_swift_hash(statement);
    found[HEAD] = fl_swift_hash(fl_swift_head(statement));
    found[BODY] = fl_swift_hash(fl_swift_block(statement.text, brace));
}

static marks marks_of(const fl_swift_edit *edit, const fl_swift_function *fresh) {
    const fl_swift_function *live = fl_swift_function_named(&edit->live, fresh->symbol->name);
    marks closure = {0};
    if (fresh->convention && live && edit->live.has_text) {
        find_marks(fl_swift_text_of(&edit->live, live), closure.before);
        find_marks(fl_swift_text_of(&edit->fresh, fresh), closure.now);
    }
    return closure;
}

static bool note_changes(changes *all, marks closure) {
    bool ok = true;
    for (size_t i = 0; i < MARK_COUNT && ok; i++) {
        ok = closure.before[i] == closure.now[i] || (fl_map_put(&all->lost, closure.before[i], 1) &&
                                                     fl_map_put(&all->gained, closure.now[i], 1));
    }
    return ok;
}

static bool has_changed_places(const changes *all, marks closure) {
    for (size_t i = 0; i < MARK_COUNT; i++) {
        if (closure.before[i] != closure.now[i] && (fl_map_get(&all->lost, closure.now[i]) ||
                                                    fl_map_get(&all->gained, closure.before[i]))) {
            return true;
        }
    }
    return false;
}

static bool is_async(fl_swift_review *review, fl_str closure) {
    fl_str record = fl_arena_printf(&review->patch->arena, "%.*sTu", FL_STR_ARG(closure));
    return fl_app_image_next(review->linked, record, NULL) != NULL;
}

static bool leave(fl_swift_review *review, fl_str closure, const char *reason) {
    fl_patch_remark(review->patch, "%s %s: any that exist keep their old code",
                    fl_swift_readable(review, closure), reason);
    return true;
}

/* Earlier versions lead to the last one already, if they can. */
static bool redirect(fl_swift_review *review, const fl_swift_edit *edit, const changes *all,
                     const fl_swift_function *fresh) {
    fl_str name = fresh->symbol->name;
    if (!fl_swift_live(review, name)) {
        return true;
    }
    marks closure = marks_of(edit, fresh);
    if (is_async(review, name)) {
        bool is_unedited = closure.now[WHOLE] && closure.now[WHOLE] == closure.before[WHOLE];
        return is_unedited || leave(review, name, "is async");
    }
    const fl_swift_function *live = fl_swift_function_named(&edit->live, name);
    if (!live || live->convention != fresh->convention) {
        return leave(review, name, "may be made differently now");
    }
    if (has_changed_places(all, closure)) {
        return leave(review, name, "has changed places with another");
    }
    const fl_app_symbol *old = live->symbol;
    return fl_vec_push(&review->patch->plan->redirects,
                       (fl_plan_redirect){old->address, old->size,
                                          fl_in_patch(fresh->symbol->address), old->name});
}

bool fl_swift_redirect_closures(fl_swift_review *review, const fl_swift_edit *edit) {
    const fl_swift_function *functions = edit->fresh.functions.items;
    changes all = {0};
    bool ok = true;
    for (size_t i = 0; i < edit->fresh.functions.count && ok; i++) {
        ok = note_changes(&all, marks_of(edit, &functions[i]));
    }
    for (size_t i = 0; i < edit->fresh.functions.count && ok; i++) {
        ok = !functions[i].convention || redirect(review, edit, &all, &functions[i]);
    }
    fl_map_free(&all.lost);
    fl_map_free(&all.gained);
    return ok;
}
