#include "debuginfo/breakpad/file.h"

#include "base/path.h"
#include "debuginfo/breakpad/decoder.h"
#include "debuginfo/breakpad/header.h"

enum { FUNCTIONS_PER_UNIT = 256 };
/* The file says neither where its last public symbol ends nor where the image does. */
enum { LAST_PUBLIC_SIZE = 1 << 20 };

typedef struct {
    fl_buffer storage;
    fl_arena paths;
    fl_str text;
    fl_breakpad_survey survey;
} breakpad_file;

static size_t unit_end(const fl_breakpad_survey *survey, size_t unit_number) {
    return fl_min((unit_number + 1) * FUNCTIONS_PER_UNIT, survey->functions.count);
}

static bool add_units(const fl_breakpad_survey *survey, fl_outline *outline) {
    const fl_range *functions = survey->functions.items;
    outline->unit_count = (survey->functions.count + FUNCTIONS_PER_UNIT - 1) / FUNCTIONS_PER_UNIT;
    for (size_t i = 0; i < outline->unit_count; i++) {
        fl_range claim = {functions[i * FUNCTIONS_PER_UNIT].start,
                          functions[unit_end(survey, i) - 1].end, fl_claim(0, i)};
        if (!fl_vec_push(&outline->claims, claim)) {
            return false;
        }
    }
    return true;
}

static bool add_publics(const fl_breakpad_survey *survey, fl_symbol_table *table) {
    const fl_breakpad_names *publics = &survey->lists[FL_BREAKPAD_PUBLICS];
    fl_buffer *names = &table->recovered_names;
    for (size_t i = 0; i < publics->count && names->len < UINT32_MAX; i++) {
        const fl_breakpad_name *public = &publics->items[i];
        if (fl_ranges_find(&survey->functions, public->key)) {
            continue;
        }
        fl_put_char(names, FL_ORIGIN_SYMBOL_TABLE);
        fl_symbol symbol = {
            .address = public->key, .name_offset = (uint32_t)names->len, .is_recovered = true};
        fl_put_str(names, public->name);
        fl_put_char(names, '\0');
        if (!fl_vec_push(&table->symbols, symbol)) {
            return false;
        }
    }
    return !names->failed;
}

static bool add_code(fl_outline *outline) {
    const fl_symbol_list *symbols = &outline->symbols.symbols;
    uint64_t end = outline->claims.count ? fl_vec_last(&outline->claims)->end : 0;
    if (symbols->count && fl_vec_last(symbols)->address >= end) {
        end =
            fl_min(fl_vec_last(symbols)->address, UINT64_MAX - LAST_PUBLIC_SIZE) + LAST_PUBLIC_SIZE;
    }
    return !end || fl_vec_push(&outline->code, (fl_range){.end = end});
}

static void replace_all(fl_buffer *text, char from, char to) {
    for (size_t i = 0; i < text->len; i++) {
        if (text->data[i] == from) {
            text->data[i] = to;
        }
    }
}

/* Takes `.` and `..` out of the paths, which keep their kind of separator. */
static bool collapse_paths(fl_breakpad_names *files, fl_arena *arena) {
    fl_buffer given = {0};
    fl_buffer collapsed = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < files->count; i++) {
        fl_str *path = &files->items[i].name;
        char separator = fl_str_find_char(*path, '\\') == FL_NOT_FOUND ? '/' : '\\';
        bool has_dots = fl_str_starts(*path, ".") ||
                        fl_str_find(*path, (char[]){separator, '.', '\0'}) != FL_NOT_FOUND;
        if (!has_dots || fl_str_starts(*path, "\\\\") ||
            fl_str_find(*path, "://") != FL_NOT_FOUND) {
            continue;
        }
        given.len = 0;
        fl_put_str(&given, *path);
        replace_all(&given, separator, '/');
        *path = fl_buffer_str(&given);
        fl_path_join_source(&collapsed, path, 1);
        replace_all(&collapsed, '/', separator);
        *path = fl_arena_str(arena, fl_buffer_str(&collapsed));
        ok = path->ptr && !given.failed && !collapsed.failed;
    }
    fl_buffer_free(&given);
    fl_buffer_free(&collapsed);
    return ok;
}

static bool open_file(const fl_object *object, fl_outline *outline, fl_error *error) {
    breakpad_file *file = outline->state = calloc(1, sizeof *file);
    if (!file) {
        return fl_fail_memory(error);
    }
    if (!fl_breakpad_text(object->contents, &file->storage, &file->text, error) ||
        !fl_breakpad_survey_read(&file->survey, file->text, error)) {
        return false;
    }
    outline->unreadable_count = file->survey.malformed_count;
    return (collapse_paths(&file->survey.lists[FL_BREAKPAD_FILES], &file->paths) &&
            add_units(&file->survey, outline) && add_publics(&file->survey, &outline->symbols) &&
            add_code(outline)) ||
           fl_fail_memory(error);
}

static void close_file(void *state) {
    breakpad_file *file = state;
    fl_breakpad_survey_free(&file->survey);
    fl_buffer_free(&file->storage);
    fl_arena_free(&file->paths);
    free(file);
}

static bool decode(const fl_unit_request *request, fl_unit_info *info) {
    const breakpad_file *file = request->state;
    return fl_breakpad_decode(request->scratch, file->text, &file->survey,
                              request->unit_number * FUNCTIONS_PER_UNIT,
                              unit_end(&file->survey, request->unit_number), info);
}

static void free_scratch(void *scratch) {
    fl_breakpad_decoder_free(scratch);
}

const fl_debug_format fl_breakpad_format = {.format = FL_OBJECT_BREAKPAD,
                                            .has_magic = fl_breakpad_has_magic,
                                            .identify = fl_breakpad_identify,
                                            .open = open_file,
                                            .close = close_file,
                                            .decode = decode,
                                            .scratch_size = sizeof(fl_breakpad_decoder),
                                            .free_scratch = free_scratch};
