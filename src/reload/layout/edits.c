#include "reload/layout/edits.h"

#include "base/sort.h"

/* The lambdas of one function, in the order of their lines. */
typedef struct {
    const fl_lambda_text *items;
    size_t count;
} siblings;

static siblings lambdas_of(const fl_definitions *all, uint32_t owner_key) {
    uint64_t least = (uint64_t)owner_key << 32;
    size_t first = least ? fl_vec_count_up_to(&all->lambdas, least - 1) : 0;
    size_t end = fl_vec_count_up_to(&all->lambdas, least | UINT32_MAX);
    return (siblings){end ? all->lambdas.items + first : NULL, end - first};
}

/* Whether the text is at a position of `here` where `there` has another, or none. */
static bool has_come_to(siblings here, siblings there, uint64_t text) {
    for (size_t i = 0; text && i < here.count; i++) {
        if (here.items[i].text == text && (i >= there.count || there.items[i].text != text)) {
            return true;
        }
    }
    return false;
}

/* Clang counts unnamed structs too, and its older versions count on through the whole file. */
static bool takes_number(siblings old, size_t position, uint64_t number) {
    for (size_t i = 0; number && old.items[position].number != number && i < old.count; i++) {
        if (old.items[i].number == number) {
            return true;
        }
    }
    return false;
}

static const fl_lambda_text *first_displaced(siblings old, siblings fresh) {
    size_t shared = fl_min(old.count, fresh.count);
    for (size_t i = 0; i < shared; i++) {
        uint64_t was = old.items[i].text;
        uint64_t is = fresh.items[i].text;
        /* When some come or go, only an unchanged last one shows that they did so after it. */
        bool is_in_doubt = old.count != fresh.count && i + 1 == shared;
        bool has_moved = was != is && (is_in_doubt || has_come_to(fresh, old, was) ||
                                       has_come_to(old, fresh, is));
        if (has_moved || takes_number(old, i, fresh.items[i].number)) {
            return &fresh.items[i];
        }
    }
    return NULL;
}

bool fl_lambdas_keep_their_places(const fl_definitions *running, const fl_definitions *edited,
                                  fl_error *error) {
    for (size_t i = 0; i < edited->lambdas.count;) {
        uint32_t owner_key = edited->lambdas.items[i].owner_key;
        siblings fresh = lambdas_of(edited, owner_key);
        const fl_lambda_text *lambda = first_displaced(lambdas_of(running, owner_key), fresh);
        if (lambda) {
            return fl_fail(error,
                           "the lambda at line %u in `%.*s` may have taken the place of another, "
                           "which the app may have stored: keep their order, and add or remove "
                           "only at the end, in a save of its own",
                           lambda->line, FL_STR_ARG(fl_str_or(lambda->owner, FL_STR("::"))));
        }
        i += fresh.count;
    }
    return true;
}

static bool index_texts(const fl_definitions *definitions, fl_map *texts) {
    for (size_t i = 0; i < definitions->functions.count; i++) {
        uint64_t text = definitions->functions.items[i].text;
        if (text && !fl_map_put(texts, text, 1)) {
            return false;
        }
    }
    return true;
}

/* A change outside the functions may reach any of them. So may one that is not seen at all, as in
 * a header that holds only macros and so is not named by DWARF. */
static bool is_confined(const fl_definitions *old, const fl_definitions *edited,
                        const fl_map *edited_texts) {
    bool is_seen = old->functions.count != edited->functions.count;
    for (size_t i = 0; !is_seen && i < old->functions.count; i++) {
        is_seen = !fl_map_get(edited_texts, old->functions.items[i].text);
    }
    return is_seen && old->other_text == edited->other_text;
}

bool fl_note_unedited(const fl_definitions *built, const fl_definitions *edited,
                      fl_map *addresses) {
    fl_map texts = {0};
    bool ok = index_texts(edited, &texts);
    size_t count = ok && is_confined(built, edited, &texts) ? built->functions.count : 0;
    for (size_t i = 0; ok && i < count; i++) {
        const fl_function_text *function = &built->functions.items[i];
        ok = !fl_map_get(&texts, function->text) || fl_map_put(addresses, function->address, 1);
    }
    fl_map_free(&texts);
    return ok;
}

static bool index_edited_names(const fl_definitions *running, const fl_definitions *edited,
                               fl_map *names) {
    fl_map texts = {0};
    bool ok = index_texts(edited, &texts);
    for (size_t i = 0; ok && i < running->functions.count; i++) {
        const fl_function_text *function = &running->functions.items[i];
        ok =
            fl_map_get(&texts, function->text) || fl_map_put(names, fl_str_hash(function->name), 1);
    }
    fl_map_free(&texts);
    return ok;
}

void fl_list_unreachable_copies(const fl_definitions *built, const fl_definitions *running,
                                const fl_definitions *edited, fl_buffer *lines) {
    fl_map names = {0};
    lines->failed |= !index_edited_names(running, edited, &names);
    for (size_t i = 0; i < built->functions.count; i++) {
        const fl_function_text *function = &built->functions.items[i];
        uint64_t key = fl_str_hash(function->name);
        if (!fl_map_get(&names, key) || !(function->inlined_into.len || function->is_local)) {
            continue;
        }
        fl_map_remove(&names, key);
        if (function->inlined_into.len) {
            fl_printf(lines, "%.*s was inlined into %.*s", FL_STR_ARG(function->name),
                      FL_STR_ARG(function->inlined_into));
        } else {
            fl_printf(lines, "%.*s is static and optimised", FL_STR_ARG(function->name));
        }
        fl_put(lines, ": a caller that is running now may keep its old code\n");
    }
    fl_map_free(&names);
}
