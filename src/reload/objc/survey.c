#include "reload/objc/survey.h"

#include "reload/objc/ivars.h"

enum { MAX_ANCESTORS = 256 };

typedef struct {
    fl_objc_survey *survey;
    size_t at;
    fl_str owner; /* empty outside a class */
    bool is_implementation;
    int braces; /* open since the class began */
} reader;

static bool add(fl_map *set, fl_str owner, fl_str name) {
    return fl_map_put(set, fl_objc_member_key(owner, name), true);
}

static uint64_t get(const fl_map *map, fl_str owner, fl_str name) {
    return fl_map_get(map, fl_objc_member_key(owner, name));
}

static fl_str token(const reader *r, int ahead) {
    return fl_objc_token(&r->survey->tokens, r->at + (size_t)ahead);
}

static bool is(const reader *r, int ahead, const char *text) {
    return fl_str_is(token(r, ahead), text);
}

static bool is_word(const reader *r, int ahead) {
    return token(r, ahead).len && fl_objc_is_word_character(token(r, ahead).ptr[0]);
}

static void skip_brackets(reader *r, const char *open, const char *close) {
    for (int depth = 0; token(r, 0).len && (depth || is(r, 0, open)); r->at++) {
        depth += is(r, 0, open) - is(r, 0, close);
    }
}

static bool read_class_head(reader *r) {
    fl_objc_survey *s = r->survey;
    r->is_implementation = is(r, 0, "@implementation");
    r->owner = token(r, 1);
    r->braces = 0;
    r->at += 2;
    uint64_t key = fl_str_hash(r->owner);
    bool ok = !r->is_implementation || is(r, 0, "(") || fl_map_put(&s->implemented, key, true);
    skip_brackets(r, "<", ">");
    if (is(r, 0, ":")) {
        ok = ok && fl_map_put(&s->superclasses, key, r->at + 1);
        r->at += 2;
    }
    skip_brackets(r, "(", ")");
    skip_brackets(r, "<", ">");
    for (int depth = 0; ok && token(r, 0).len && (depth || is(r, 0, "{")); r->at++) {
        depth += is(r, 0, "{") - is(r, 0, "}");
        ok = !is_word(r, 0) || add(&s->listed_ivars, r->owner, token(r, 0));
    }
    r->at--;
    return ok;
}

static bool declare(reader *r, fl_objc_property property) {
    fl_objc_survey *s = r->survey;
    size_t position = get(&s->declared, r->owner, property.name);
    if (position && r->owner.len) { /* an extension declares it again, as writable */
        const fl_objc_property *known = &s->properties.items[position - 1];
        property.getter = fl_str_or(property.getter, known->getter);
        property.setter = fl_str_or(property.setter, known->setter);
    }
    return fl_vec_push(&s->properties, property) &&
           fl_map_put(&s->declared, fl_objc_member_key(r->owner, property.name),
                      s->properties.count);
}

/* A declarator's name is its last word outside brackets, or the one in (^name) or (*name). */
static bool read_property(reader *r) {
    fl_objc_property found = {0};
    size_t pointers = 0;
    for (int depth = 0; !is(r, 0, ";") && ++r->at < r->survey->tokens.count;) {
        depth += is(r, 0, "(") + is(r, 0, "<") - is(r, 0, ")") - is(r, 0, ">");
        pointers += depth == 1 && is(r, -1, "(") && (is(r, 0, "^") || is(r, 0, "*"));
        bool ends_pointer = pointers == 1 && is_word(r, 0) && is(r, 1, ")");
        if (is(r, -1, "=") && (is(r, -2, "getter") || is(r, -2, "setter"))) {
            *(is(r, -2, "getter") ? &found.getter : &found.setter) = token(r, 0);
        } else if (ends_pointer || (depth == 0 && is_word(r, 0) && !is(r, 0, "__attribute__"))) {
            found.name = token(r, 0);
            pointers += ends_pointer;
        } else if (is(r, 0, ";") || (depth == 0 && is(r, 0, ","))) {
            pointers = 0;
            if (!declare(r, found)) {
                return false;
            }
        }
    }
    return true;
}

static bool read_synthesize(reader *r) {
    do {
        size_t property = ++r->at;
        r->at += is(r, 1, "=") ? 2 : 0;
        if (!fl_map_put(&r->survey->synthesized, fl_objc_member_key(r->owner, token(r, 0)),
                        property)) {
            return false;
        }
        r->at++;
    } while (is(r, 0, ","));
    return true;
}

static bool read_method_head(reader *r) {
    r->at++;
    skip_brackets(r, "(", ")");
    while (is(r, 0, "__attribute__")) {
        r->at++;
        skip_brackets(r, "(", ")");
    }
    return add(&r->survey->written_methods, r->owner, token(r, 0));
}

/* `object.name`, `[object name]` or `@selector(name)`. */
static bool is_message(const reader *r) {
    bool follows_receiver = is_word(r, -1) || is(r, -1, "]");
    return is(r, -1, ".") || is(r, -2, "@selector") || (follows_receiver && is(r, 1, "]"));
}

static bool read_name(reader *r) {
    fl_objc_survey *s = r->survey;
    if (is(r, -1, ">") && is(r, -2, "-")) {
        return add(&s->used_names, FL_NO_STR, token(r, 0));
    }
    fl_str owner = r->is_implementation && !is_message(r) ? r->owner : FL_NO_STR;
    for (size_t i = 0; owner.len && i < MAX_ANCESTORS; i++) {
        if (!add(&s->used_names, owner, token(r, 0))) {
            return false;
        }
        size_t superclass = fl_map_get(&s->superclasses, fl_str_hash(owner));
        owner = superclass ? fl_objc_token(&s->tokens, superclass) : FL_NO_STR;
    }
    return true;
}

static bool read_token(reader *r) {
    if (is_word(r, 0)) {
        return read_name(r);
    }
    if (is(r, 0, "@interface") || is(r, 0, "@implementation")) {
        return read_class_head(r);
    }
    if (is(r, 0, "@property")) {
        return read_property(r);
    }
    if (is(r, 0, "@synthesize")) {
        return read_synthesize(r);
    }
    if (r->is_implementation && !r->braces && is(r, 0, "-") && !is(r, 1, ">")) {
        return read_method_head(r);
    }
    if (is(r, 0, "@end")) {
        r->owner = FL_NO_STR;
        r->is_implementation = false;
    }
    r->braces += is(r, 0, "{") - is(r, 0, "}");
    return true;
}

bool fl_objc_survey_read(fl_objc_survey *survey, fl_str text) {
    bool ok = fl_objc_tokenise(text, &survey->tokens);
    for (reader r = {.survey = survey}; ok && r.at < survey->tokens.count; r.at++) {
        ok = read_token(&r);
    }
    return ok;
}

void fl_objc_survey_free(fl_objc_survey *survey) {
    fl_vec_free(&survey->tokens);
    fl_vec_free(&survey->properties);
    fl_map *maps[] = {&survey->declared,    &survey->synthesized,  &survey->superclasses,
                      &survey->implemented, &survey->listed_ivars, &survey->written_methods,
                      &survey->used_names};
    for (size_t i = 0; i < FL_COUNT(maps); i++) {
        fl_map_free(maps[i]);
    }
}

bool fl_objc_implements(const fl_objc_survey *survey, fl_str owner) {
    return fl_map_get(&survey->implemented, fl_str_hash(owner));
}

bool fl_objc_writes_method(const fl_objc_survey *survey, fl_str owner, fl_str name) {
    return get(&survey->written_methods, owner, name);
}

bool fl_objc_may_use_ivar(const fl_objc_survey *survey, fl_str owner, fl_str ivar) {
    bool is_visible = fl_objc_implements(survey, owner) || get(&survey->listed_ivars, owner, ivar);
    return is_visible &&
           (get(&survey->used_names, owner, ivar) || get(&survey->used_names, FL_NO_STR, ivar));
}

const fl_objc_property *fl_objc_property_of(const fl_objc_survey *survey, fl_str owner,
                                            fl_str ivar) {
    size_t synthesized = get(&survey->synthesized, owner, ivar);
    fl_str name = ivar;
    if (synthesized) {
        name = fl_objc_token(&survey->tokens, synthesized);
    } else if (!fl_str_eat(&name, "_")) {
        return NULL;
    }
    size_t position = get(&survey->declared, owner, name);
    if (!position && synthesized) {
        position = get(&survey->declared, FL_NO_STR, name);
    }
    return position ? &survey->properties.items[position - 1] : NULL;
}
