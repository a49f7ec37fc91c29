#include "remap/sourcemap/decode.h"

#include "io/json_values.h"
#include "remap/sourcemap/mappings.h"
#include "remap/sourcemap/original_scopes.h"

enum { VERSION = 3, MAX_SECTION_DEPTH = 32, MAX_ROOT_SIZE = 4096, MAX_ROOTS_MIB = 64 };

static bool check_fields(fl_json object, fl_error *error) {
    static const struct {
        const char *key;
        fl_json_type type;
    } fields[] = {
        {"file", FL_JSON_STRING},          {"sourceRoot", FL_JSON_STRING},
        {"mappings", FL_JSON_STRING},      {"rangeMappings", FL_JSON_STRING},
        {"sources", FL_JSON_ARRAY},        {"names", FL_JSON_ARRAY},
        {"sourcesContent", FL_JSON_ARRAY}, {"ignoreList", FL_JSON_ARRAY},
        {"sections", FL_JSON_ARRAY},
    };
    for (size_t i = 0; i < FL_COUNT(fields); i++) {
        fl_json value = fl_json_get(object, fields[i].key);
        if (fl_json_exists(value) && fl_json_type_of(value) != fields[i].type) {
            return fl_fail(error, "`%s` is not a %s", fields[i].key,
                           fields[i].type == FL_JSON_ARRAY ? "list" : "string");
        }
    }
    return true;
}

static bool is_text_or_null(fl_json value) {
    return !fl_json_exists(value) || fl_json_type_of(value) == FL_JSON_STRING;
}

static bool is_absolute(fl_str path) {
    return fl_str_starts(path, "/") || fl_str_find(path, "://") != FL_NOT_FOUND;
}

static fl_str rooted_path(fl_arena *arena, fl_str root, fl_str path) {
    if (!root.len || !path.len || is_absolute(path)) {
        return fl_arena_str(arena, path);
    }
    return fl_arena_printf(arena, "%.*s%s%.*s", FL_STR_ARG(root), fl_str_ends(root, "/") ? "" : "/",
                           FL_STR_ARG(path));
}

static bool decode_sources(fl_sourcemap *map, fl_json object, fl_error *error) {
    fl_str root = fl_json_text_at(object, "sourceRoot");
    if (root.len > MAX_ROOT_SIZE) {
        return fl_fail(error, "`sourceRoot` is longer than %d bytes", MAX_ROOT_SIZE);
    }
    map->roots_size += root.len * fl_json_count(fl_json_get(object, "sources"));
    if (map->roots_size > (size_t)MAX_ROOTS_MIB << 20) {
        return fl_fail(error, "`sourceRoot` adds more than %d MiB to the paths of `sources`",
                       MAX_ROOTS_MIB);
    }
    fl_json_iterator contents = fl_json_iterate(fl_json_get(object, "sourcesContent"));
    FL_JSON_EACH (path, fl_json_get(object, "sources")) {
        fl_json content = fl_json_advance(&contents) ? contents.value : (fl_json){{0}};
        if (!is_text_or_null(path.value) || !is_text_or_null(content)) {
            return fl_fail(error, "`%s` has an item that is neither a string nor null",
                           is_text_or_null(content) ? "sources" : "sourcesContent");
        }
        if (map->sources.count == FL_MAX_SOURCES) {
            return fl_fail(error, "there are more than %d sources", FL_MAX_SOURCES);
        }
        fl_sourcemap_source file = {.path =
                                        rooted_path(&map->arena, root, fl_json_text(path.value)),
                                    .content = fl_arena_str(&map->arena, fl_json_text(content))};
        if (!file.path.ptr || !file.content.ptr ||
            !fl_vec_push(&map->sources, (fl_mapped_source){.file = file})) {
            return fl_fail_memory(error);
        }
    }
    return true;
}

static bool decode_names(fl_sourcemap *map, fl_json object, fl_error *error) {
    FL_JSON_EACH (name, fl_json_get(object, "names")) {
        /* Old minifiers list numeric keys as numbers. */
        fl_json_type type = fl_json_type_of(name.value);
        if (type != FL_JSON_STRING && type != FL_JSON_NUMBER) {
            return fl_fail(error, "`names` has an item that is not a string");
        }
        if (!fl_sourcemap_add_name(map, fl_json_text(name.value))) {
            return fl_fail_memory(error);
        }
    }
    return true;
}

static bool decode_ignore_list(fl_sourcemap *map, const fl_map_section *section, fl_json object,
                               fl_error *error) {
    FL_JSON_EACH (item, fl_json_or(fl_json_get(object, "ignoreList"),
                                   fl_json_get(object, "x_google_ignoreList"))) {
        uint64_t index = 0;
        if (!fl_json_unsigned(item.value, &index) || index >= section->source_count) {
            return fl_fail(error, "`ignoreList` has an item that is not an index of `sources`");
        }
        map->sources.items[section->first_source + index].file.is_ignored = true;
    }
    return true;
}

static bool decode_plain(fl_sourcemap *map, fl_json object, fl_text_key offset, fl_error *error) {
    fl_json mappings = fl_json_get(object, "mappings");
    if (!fl_json_exists(mappings) || !fl_json_exists(fl_json_get(object, "sources"))) {
        return fl_fail(error, "`%s` is missing", fl_json_exists(mappings) ? "sources" : "mappings");
    }
    fl_map_section section = {
        .offset = offset, .first_source = map->sources.count, .first_name = map->names.count};
    if (!decode_sources(map, object, error) || !decode_names(map, object, error)) {
        return false;
    }
    section.source_count = map->sources.count - section.first_source;
    section.name_count = map->names.count - section.first_name;
    if (!decode_ignore_list(map, &section, object, error) ||
        !fl_decode_mappings(map, &section, fl_json_text(mappings),
                            fl_json_text_at(object, "rangeMappings"), error)) {
        return false;
    }
    fl_json metadata = fl_json_get(object, "x_facebook_sources");
    bool ok = fl_json_exists(metadata)
                  ? fl_decode_function_maps(map, &section, metadata)
                  : fl_decode_scopes(map, &section, fl_json_text_at(object, "scopes"));
    return ok || fl_fail_memory(error);
}

static bool read_offset(fl_json section, fl_text_key outer, fl_text_key *offset) {
    uint64_t line = 0;
    uint64_t column = 0;
    if (!fl_json_unsigned(fl_json_path(section, "offset.line"), &line) ||
        !fl_json_unsigned(fl_json_path(section, "offset.column"), &column) ||
        (line | column) > INT32_MAX) {
        return false;
    }
    column += line ? 0 : fl_key_column(outer);
    line += fl_key_line(outer);
    *offset = fl_text_key_of(line, column);
    return (line | column) <= INT32_MAX;
}

static bool follows_all_segments(const fl_sourcemap *map, fl_text_key offset) {
    const fl_segment *last = map->segments.count ? fl_vec_last(&map->segments) : NULL;
    return !last || last->generated < offset ||
           (last->generated == offset && last->source == FL_NO_INDEX);
}

static bool decode_map(fl_sourcemap *map, fl_json object, fl_text_key offset, unsigned depth,
                       fl_error *error);

static bool decode_sections(fl_sourcemap *map, fl_json sections, fl_text_key outer, unsigned depth,
                            fl_error *error) {
    if (depth == MAX_SECTION_DEPTH) {
        return fl_fail(error, "sections are nested more than %d deep", MAX_SECTION_DEPTH);
    }
    size_t number = 0;
    FL_JSON_EACH (section, sections) {
        number++;
        fl_text_key offset = 0;
        fl_json object = fl_json_get(section.value, "map");
        if (!read_offset(section.value, outer, &offset)) {
            return fl_fail(error, "section %zu has no `offset` with a line and a column", number);
        }
        if (fl_json_type_of(object) != FL_JSON_OBJECT) {
            return fl_fail(error, "section %zu has no `map`", number);
        }
        if (!follows_all_segments(map, offset)) {
            return fl_fail(error, "section %zu starts before the previous one ends", number);
        }
        /* The previous section's last segment must not reach into this one. */
        fl_segment gap = {.generated = offset, .source = FL_NO_INDEX, .name = FL_NO_INDEX};
        if (!fl_vec_push(&map->segments, gap)) {
            return fl_fail_memory(error);
        }
        if (!decode_map(map, object, offset, depth + 1, error)) {
            return false;
        }
    }
    return true;
}

static bool decode_map(fl_sourcemap *map, fl_json object, fl_text_key offset, unsigned depth,
                       fl_error *error) {
    uint64_t version = 0;
    if (!fl_json_integer(fl_json_get(object, "version"), &version) || version != VERSION) {
        return fl_fail(error, "`version` is not %d", VERSION);
    }
    if (!check_fields(object, error)) {
        return false;
    }
    fl_json sections = fl_json_get(object, "sections");
    if (!fl_json_exists(sections)) {
        return decode_plain(map, object, offset, error);
    }
    if (fl_json_text_at(object, "mappings").len) {
        return fl_fail(error, "there are both `sections` and `mappings`");
    }
    return decode_sections(map, sections, offset, depth, error);
}

static bool decode_module_lines(fl_sourcemap *map, fl_json root) {
    FL_JSON_EACH (item, fl_json_get(root, "x_facebook_offsets")) {
        uint64_t line = 0;
        bool is_line = fl_json_unsigned(item.value, &line) && line < FL_NO_INDEX;
        if (!fl_vec_push(&map->module_lines, is_line ? (uint32_t)line : FL_NO_INDEX)) {
            return false;
        }
    }
    return true;
}

bool fl_sourcemap_decode(fl_sourcemap *map, fl_json root, fl_error *error) {
    if (!decode_map(map, root, 0, 0, error)) {
        return false;
    }
    fl_str id = fl_str_or(fl_json_text_at(root, "debug_id"), fl_json_text_at(root, "debugId"));
    fl_uuid debug_id;
    if (fl_uuid_eat(&id, &debug_id)) {
        map->debug_id = debug_id;
    }
    return decode_module_lines(map, root) || fl_fail_memory(error);
}
