/* Names take the forms that Sentry gives them, so that a team's issues keep their titles. */
#include "remap/sourcemap/script_nest.h"

enum { MAX_PARTS = 16, MAX_LEVELS = 64, MAX_PART_SIZE = 200 };

typedef struct {
    fl_name_part parts[MAX_PARTS]; /* the innermost first */
    size_t count;
    fl_str accessor;
    bool is_in_object;
} name_path;

static void add_part(name_path *path, fl_name_part part) {
    if (part.kind != FL_PART_NONE && path->count < MAX_PARTS) {
        path->parts[path->count++] = part;
    }
}

static void add_member(name_path *path, const fl_nest_level *level) {
    const fl_js_member *member = &level->member;
    if (member->is_method) {
        path->accessor = member->accessor;
        add_part(path, member->key);
    } else if (level->kind == FL_NEST_OBJECT && member->key.kind == FL_PART_WORD) {
        add_part(path, member->key);
    }
}

/* Whether the level is an assignment to something that has a name. */
static bool add_target(name_path *path, const fl_nest *nest, const fl_nest_level *level) {
    size_t first = level[-1].first_part;
    if (level->kind != FL_NEST_ASSIGNMENT || level->first_part == first) {
        return false;
    }
    for (size_t i = level->first_part; i > first && path->count < MAX_PARTS; i--) {
        add_part(path, nest->parts.items[i - 1]);
    }
    return true;
}

static bool is_function(fl_nest_kind kind) {
    return kind == FL_NEST_FUNCTION_HEAD || kind == FL_NEST_FUNCTION || kind == FL_NEST_ARROW;
}

/* Goes outward, as far as an assignment, a class declaration or another function. */
static void add_surroundings(name_path *path, const fl_nest *nest) {
    const fl_nest_level *level = fl_vec_last(&nest->levels) - 1;
    for (size_t left = fl_min(nest->levels.count - 2, MAX_LEVELS);
         left && !is_function(level->kind); left--, level--) {
        if (level->kind == FL_NEST_OBJECT || level->kind == FL_NEST_CLASS) {
            add_member(path, level);
            add_part(path, level->name);
            path->is_in_object |= level->kind == FL_NEST_OBJECT;
        }
        if ((level->kind == FL_NEST_CLASS && !level->is_expression) ||
            add_target(path, nest, level)) {
            return;
        }
    }
    if (path->is_in_object && path->count > (path->accessor.len ? 1 : 0)) {
        add_part(path, (fl_name_part){.kind = FL_PART_WORD, .text = FL_STR("<object>")});
    }
}

static bool have_one_origin(const fl_segment *a, const fl_segment *b) {
    return a->source == b->source && a->line == b->line && a->column == b->column;
}

static fl_str original_word(const fl_sourcemap *map, const fl_name_part *word) {
    const fl_segment *segment = fl_sourcemap_segment_at(map, word->start);
    /* Some minifiers start the segment at the space or the dot before the word. */
    if (!segment || segment->generated + 1 < word->start || word->text.ptr[0] == '<') {
        return word->text;
    }
    /* And some put the name on the `function` before it. */
    if (segment->name == FL_NO_INDEX && segment > map->segments.items &&
        have_one_origin(segment - 1, segment)) {
        segment--;
    }
    return segment->name == FL_NO_INDEX ? word->text : map->names.items[segment->name];
}

static void put_literal(fl_buffer *out, fl_str text) {
    bool is_string = text.ptr[0] == '"' || text.ptr[0] == '\'';
    fl_put(out, is_string ? "\"" : "");
    fl_put_str(out, is_string ? fl_str_drop_last(fl_str_drop(text, 1), 1) : text);
    fl_put(out, is_string ? "\"" : "");
}

static void put_part(fl_buffer *out, const fl_sourcemap *map, const fl_name_part *part) {
    fl_str text = part->kind == FL_PART_WORD ? original_word(map, part) : part->text;
    if (part->kind == FL_PART_COMPUTED || text.len > MAX_PART_SIZE) {
        fl_put(out, "<computed>");
    } else if (part->kind == FL_PART_LITERAL) {
        fl_put(out, part->is_index ? "" : "<");
        put_literal(out, text);
        fl_put(out, part->is_index ? "" : ">");
    } else {
        /* Maps differ in whether a private name has its sign. */
        fl_put(out, part->text.ptr[0] == '#' && !fl_str_starts(text, "#") ? "#" : "");
        fl_put_str(out, text);
    }
}

/* Compilers such as dart2js name an anonymous function at its `function`. */
static fl_str name_at_start(const fl_sourcemap *map, const fl_nest_level *function) {
    const fl_segment *segment = fl_sourcemap_segment_at(map, function->start);
    bool is_named = function->kind == FL_NEST_FUNCTION_HEAD && segment &&
                    segment->generated == function->start && segment->name != FL_NO_INDEX;
    fl_str name = is_named ? map->names.items[segment->name] : FL_NO_STR;
    return name.len <= MAX_PART_SIZE ? name : FL_NO_STR;
}

static void put_path(fl_buffer *out, const fl_sourcemap *map, const name_path *path) {
    for (size_t i = path->count; i--;) {
        const fl_name_part *part = &path->parts[i];
        fl_put(out, !part->is_index && i + 1 < path->count ? "." : "");
        fl_put(out, part->is_index ? "[" : "");
        put_part(out, map, part);
        fl_put(out, part->is_index ? "]" : "");
    }
}

void fl_put_function_name(fl_buffer *out, const fl_nest *nest, const fl_sourcemap *map) {
    const fl_nest_level *function = fl_vec_last(&nest->levels);
    name_path path = {0};
    if (function->is_expression || function->name.kind == FL_PART_NONE) {
        add_surroundings(&path, nest);
    }
    bool is_class = function->kind == FL_NEST_CLASS;
    if (function->name.kind != FL_PART_NONE) {
        /* A class's own name is added to the path, and a function's replaces the end of it. */
        size_t kept = fl_min(path.count - (!is_class && path.count), MAX_PARTS - 1);
        memmove(path.parts + 1, path.parts + !is_class, kept * sizeof path.parts[0]);
        path.parts[0] = function->name;
        path.count = kept + 1;
    }
    if (!path.count) {
        fl_put_str(out, name_at_start(map, function));
        return;
    }
    fl_str prefix = is_class ? FL_STR("new") : path.accessor;
    fl_put_str(out, prefix);
    fl_put(out, prefix.len ? " " : "");
    put_path(out, map, &path);
}
