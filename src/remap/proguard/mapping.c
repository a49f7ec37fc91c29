#include "remap/proguard/mapping.h"
#include "io/text.h"
#include "remap/proguard/comments.h"
#include "remap/proguard/model.h"

/* The header's comments are far shorter. */
enum { SNIFFED_SIZE = 64 << 10, MAX_CLASSES = 1 << 22 };

static bool is_one_word(fl_str text) {
    return text.len && fl_str_find_char(text, ' ') == FL_NOT_FOUND;
}

/* "original -> obfuscated:", with no white space around it. */
static bool parse_class(fl_str line, fl_str *original, fl_str *obfuscated) {
    size_t arrow = fl_str_ends(line, ":") ? fl_str_find(line, "->") : FL_NOT_FOUND;
    if (arrow == FL_NOT_FOUND || line.ptr[0] == '#') {
        return false;
    }
    *original = fl_str_trim_end(fl_str_take(line, arrow));
    *obfuscated = fl_str_trim(fl_str_drop_last(fl_str_drop(line, arrow + 2), 1));
    return is_one_word(*original) && is_one_word(*obfuscated);
}

/* Few files need more than their mark dropped, and they are too large to search for nothing. */
static bool clean(fl_str contents, fl_buffer *storage, fl_str *text, fl_error *error) {
    *text = contents;
    fl_str_eat(text, "\xef\xbb\xbf");
    bool is_clean = !fl_text_is_wide(contents) &&
                    fl_str_find_char(fl_str_take(contents, SNIFFED_SIZE), '\n') != FL_NOT_FOUND;
    return is_clean || fl_text_clean(contents, storage, text, error);
}

bool fl_is_mapping(fl_str contents) {
    fl_buffer storage = {0};
    fl_str text = FL_NO_STR;
    fl_str line = FL_NO_STR;
    bool ok = clean(fl_str_take(contents, SNIFFED_SIZE), &storage, &text, NULL);
    while (ok && text.len && (!line.len || line.ptr[0] == '#')) {
        line = fl_str_trim(fl_str_next_part(&text, '\n'));
    }
    bool is = parse_class(line, &(fl_str){0}, &(fl_str){0});
    fl_buffer_free(&storage);
    return is;
}

/* Takes the comments that follow a class's line. */
static void read_class_comments(fl_mapped_class *mapped, fl_str *text) {
    while (fl_str_starts(fl_str_trim_start(*text), "#")) {
        *text = fl_str_trim_start(*text);
        fl_str line = fl_str_next_part(text, '\n');
        fl_comment_kind kind = fl_comment_kind_of(line);
        mapped->is_synthesized |= kind == FL_COMMENT_SYNTHESIZED;
        if (kind == FL_COMMENT_SOURCE_FILE) {
            fl_str file = fl_comment_file_name(line);
            bool is_made_up = fl_str_is(file, "R8$$SyntheticClass");
            mapped->file = is_made_up ? fl_outer_class_name(mapped->original) : file;
        }
    }
}

static bool add_class(fl_mapping *mapping, fl_str original, fl_str obfuscated, fl_str *text,
                      fl_error *error) {
    size_t number = mapping->classes.count + 1;
    if (number > MAX_CLASSES) {
        return fl_fail(error, "more classes than the limit of %d", MAX_CLASSES);
    }
    if (!fl_vec_push(&mapping->classes,
                     (fl_mapped_class){.original = original, .obfuscated = obfuscated}) ||
        !fl_map_put(&mapping->by_obfuscated, fl_str_hash(obfuscated), number) ||
        !fl_map_put(&mapping->by_original, fl_str_hash(original), number)) {
        return fl_fail_memory(error);
    }
    read_class_comments(fl_vec_last(&mapping->classes), text);
    fl_vec_last(&mapping->classes)->body = *text;
    return true;
}

static bool find_classes(fl_mapping *mapping, fl_str text, fl_error *error) {
    while (text.len) {
        fl_str line = fl_str_trim_end(fl_str_next_part(&text, '\n'));
        fl_str original;
        fl_str obfuscated;
        if (fl_str_ends(line, ":") &&
            parse_class(fl_str_trim_start(line), &original, &obfuscated)) {
            if (mapping->classes.count) {
                fl_str *body = &fl_vec_last(&mapping->classes)->body;
                *body = fl_str_between(body->ptr, line.ptr);
            }
            if (!add_class(mapping, original, obfuscated, &text, error)) {
                return false;
            }
        } else if (!mapping->classes.count && fl_str_eat(&line, "# pg_map_id:")) {
            mapping->r8_id = fl_str_trim(line);
        }
    }
    return mapping->classes.count ||
           fl_fail(error, "not a ProGuard or R8 mapping: no line renames a class");
}

fl_mapping *fl_mapping_open(fl_str contents, fl_error *error) {
    fl_mapping *mapping = calloc(1, sizeof *mapping);
    fl_str text;
    bool ok = (mapping || fl_fail_memory(error)) &&
              (contents.len <= FL_MAX_MAPPING_SIZE ||
               fl_fail(error, "larger than the limit of %d MiB", FL_MAX_MAPPING_SIZE >> 20)) &&
              clean(contents, &mapping->cleaned, &text, error) &&
              find_classes(mapping, text, error);
    if (!ok) {
        fl_mapping_close(mapping);
    }
    return ok ? mapping : NULL;
}

void fl_mapping_close(fl_mapping *mapping) {
    if (!mapping) {
        return;
    }
    for (size_t i = 0; i < mapping->classes.count; i++) {
        fl_class_members_destroy(mapping->classes.items[i].members);
    }
    fl_vec_free(&mapping->classes);
    fl_map_free(&mapping->by_obfuscated);
    fl_map_free(&mapping->by_original);
    fl_buffer_free(&mapping->cleaned);
    free(mapping);
}

fl_str fl_mapping_r8_id(const fl_mapping *mapping) {
    return mapping->r8_id;
}

fl_str fl_mapping_class(const fl_mapping *mapping, fl_str obfuscated) {
    const fl_mapped_class *mapped = fl_class_by_obfuscated(mapping, obfuscated);
    return mapped ? mapped->original : FL_NO_STR;
}

fl_str fl_outer_class_name(fl_str class_name) {
    fl_str name = fl_str_drop(class_name, fl_str_find_last_char(class_name, '.') + 1);
    return fl_str_or(fl_str_take(name, fl_str_find_char(name, '$')), name);
}
