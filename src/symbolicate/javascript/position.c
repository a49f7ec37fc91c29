#include "symbolicate/javascript/position.h"

#include "store/scripts/url.h"

enum { MAX_SCRIPTS = 1024, MAX_URL = 4096, MAX_MINIFIED_NAME = 2 };

void fl_js_library_free(fl_js_library *library) {
    fl_map_free(&library->ids);
    fl_map_free(&library->scripts);
    fl_map_free(&library->files);
}

static void *remember(fl_js_library *library, fl_map *table, uint64_t key, const void *item,
                      size_t size) {
    void *copy = item ? fl_arena_copy(library->arena, item, 1, size) : NULL;
    library->out_of_memory |= !copy || !fl_map_put(table, key, (uintptr_t)copy);
    return copy;
}

void fl_js_note_debug_id(fl_js_library *library, fl_str url, fl_uuid id) {
    remember(library, &library->ids, fl_str_hash(url), &id, sizeof id);
}

/* A RAM bundle's modules go by their numbers, but so do webpack's chunks. */
static bool is_module_name(fl_str url, uint64_t *number) {
    fl_str name = fl_url_file_name(url);
    return fl_str_eat_decimal(&name, number) && fl_str_is(name, ".js");
}

static void seek(fl_js_library *library, fl_js_script *script, fl_script_query query) {
    uint64_t number = 0;
    script->finding = library->provider->find_script(library->provider, &query);
    const fl_sourcemap *map = fl_js_map_of(script);
    if (!map || !is_module_name(script->label.url, &number)) {
        return;
    }
    uint32_t line = 0;
    if (fl_sourcemap_module_line(map, number, &line)) {
        script->first_line = line;
    } else if (query.takes_any) {
        script->finding = (fl_script_finding){0};
    }
}

fl_js_script *fl_js_script_at(fl_js_library *library, fl_str url) {
    uint64_t key = fl_str_hash(url);
    fl_js_script *known = fl_map_get_pointer(&library->scripts, key);
    if (known || library->scripts.count >= MAX_SCRIPTS || url.len > MAX_URL) {
        return known;
    }
    const fl_uuid *id = fl_map_get_pointer(&library->ids, key);
    fl_js_script script = {.label = {.id = id ? *id : (fl_uuid){{0}},
                                     .url = url,
                                     .release = library->release,
                                     .dist = library->dist}};
    fl_script_query query = {.label = script.label};
    seek(library, &script, query);
    bool is_nameless = !url.len || fl_str_is(url, "unknown") || is_module_name(url, &(uint64_t){0});
    if (!script.finding.script && is_nameless) {
        query.label.url = FL_NO_STR;
        query.takes_any = true;
        seek(library, &script, query);
    }
    return remember(library, &library->scripts, key, &script, sizeof script);
}

void fl_js_take_any_map(fl_js_library *library, fl_js_script *script) {
    seek(library, script, (fl_script_query){script->label, .takes_any = true});
    script->finding.match = FL_BY_GUESS;
}

bool fl_js_look_up(const fl_js_script *script, uint32_t line, uint32_t column,
                   fl_original_position *position) {
    const fl_sourcemap *map = fl_js_map_of(script);
    return map && line &&
           fl_sourcemap_lookup(map, script->first_line + line - 1, column - (column > 0), position);
}

static bool says_nothing(fl_str name) {
    return !name.len || fl_str_is(name, "<anonymous>") || fl_str_is(name, "__webpack_require__") ||
           fl_str_is(name, "__webpack_modules__");
}

static bool is_minified(fl_str name) {
    fl_str_eat(&name, "new ");
    return fl_str_drop(name, fl_str_find_last_char(name, '.') + 1).len <= MAX_MINIFIED_NAME;
}

fl_str fl_js_function_name(const fl_js_script *script, const fl_original_position *position,
                           fl_str given, fl_str called) {
    if (position->scope == FL_SCOPE_UNKNOWN) {
        /* Without the script, only the call can say what the function was named. */
        bool is_blind = !script->finding.script->text.len;
        return is_blind && given.len && is_minified(given) ? fl_str_or(called, given) : given;
    }
    fl_str own = position->scope == FL_SCOPE_NAMED ? position->function : FL_STR("<anonymous>");
    if (fl_str_starts(own, "$async$")) { /* Dart's compiler makes these */
        return fl_str_or(position->name, own);
    }
    return says_nothing(own) ? fl_str_or(called, fl_str_or(given, own)) : own;
}

const fl_source_file *fl_js_lines_of(fl_js_library *library, fl_str text, uint32_t line) {
    if (!text.len) {
        return NULL;
    }
    const fl_source_file *file = fl_map_get_pointer(&library->files, (uintptr_t)text.ptr);
    if (!file) {
        file = remember(library, &library->files, (uintptr_t)text.ptr,
                        fl_source_file_split(library->arena, text), sizeof *file);
    }
    return file && line && line <= file->line_count ? file : NULL;
}
