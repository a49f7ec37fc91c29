#include "remap/sourcemap/original_scopes.h"

#include "io/json_values.h"
#include "remap/sourcemap/vlq.h"

/* A source's changes are added together, in order. */
static bool add_change(fl_sourcemap *map, size_t source_index, fl_scope_change change) {
    fl_mapped_source *source = &map->sources.items[source_index];
    if (!fl_vec_push(&map->original_scopes, change)) {
        return false;
    }
    source->scope_count++;
    source->first_scope = map->original_scopes.count - source->scope_count;
    return true;
}

/* A segment is a column, a name and perhaps a line, which counts from 1. A semicolon only takes the
 * column back to 0. */
static bool decode_function_map(fl_sourcemap *map, size_t source, fl_json function_map) {
    size_t first_name = map->names.count;
    FL_JSON_EACH (name, fl_json_get(function_map, "names")) {
        if (!fl_sourcemap_add_name(map, fl_json_text(name.value))) {
            return false;
        }
    }
    fl_cursor text = fl_cursor_of(fl_str_as_bytes(fl_json_text_at(function_map, "mappings")));
    for (int64_t line = 0, column = 0, name = 0; fl_cursor_left(&text); fl_vlq_eat(&text, ',')) {
        if (fl_vlq_eat(&text, ';')) {
            column = 0;
            continue;
        }
        column += fl_read_vlq(&text);
        name += fl_vlq_follows(&text) ? fl_read_vlq(&text) : 0;
        line += fl_vlq_follows(&text) ? fl_read_vlq(&text) : 0;
        if (text.failed || (uint64_t)name >= map->names.count - first_name) {
            break;
        }
        fl_scope_change change = {fl_text_key_of((uint32_t)line, (uint32_t)column), FL_SCOPE_NAMED,
                                  (uint32_t)(first_name + (size_t)name)};
        if (!add_change(map, source, change)) {
            return false;
        }
    }
    return true;
}

bool fl_decode_function_maps(fl_sourcemap *map, const fl_map_section *section, fl_json metadata) {
    map->has_function_maps |= fl_json_exists(metadata);
    fl_json_iterator source = fl_json_iterate(metadata);
    for (size_t i = 0; i < section->source_count && fl_json_advance(&source); i++) {
        fl_json_iterator first = fl_json_iterate(source.value);
        if (fl_json_advance(&first) &&
            !decode_function_map(map, section->first_source + i, first.value)) {
            return false;
        }
    }
    return true;
}

enum { NO_SCOPES = 'A', SCOPE_START = 'B', SCOPE_END = 'C' };
enum { HAS_NAME = 1, IS_STACK_FRAME = 4 };

typedef struct {
    FL_VEC(fl_scope_change) outer; /* what each open scope interrupts */
    fl_scope_change current;
    int64_t name;
} scope_tree;

static fl_text_key read_position(fl_cursor *item, fl_text_key last) {
    uint32_t lines = fl_read_unsigned_vlq(item);
    uint32_t column = fl_read_unsigned_vlq(item);
    return lines ? fl_text_key_of(fl_key_line(last) + lines, column) : last + column;
}

static bool start_scope(scope_tree *tree, const fl_map_section *section, fl_cursor *item) {
    if (!fl_vec_push(&tree->outer, tree->current)) {
        return false;
    }
    uint32_t flags = fl_read_unsigned_vlq(item);
    tree->current.start = read_position(item, tree->current.start);
    tree->name += flags & HAS_NAME ? fl_read_vlq(item) : 0;
    if (flags & IS_STACK_FRAME) {
        bool is_named = (flags & HAS_NAME) && (uint64_t)tree->name < section->name_count;
        tree->current.kind = is_named ? FL_SCOPE_NAMED : FL_SCOPE_ANONYMOUS;
        tree->current.name = (uint32_t)(section->first_name + (size_t)tree->name);
    }
    return true;
}

static void end_scope(scope_tree *tree, fl_cursor *item) {
    fl_text_key end = read_position(item, tree->current.start);
    tree->current = tree->outer.items[--tree->outer.count];
    tree->current.start = end;
}

/* There is a tree for each source in turn. Variables and generated ranges are passed over. */
bool fl_decode_scopes(fl_sourcemap *map, const fl_map_section *section, fl_str scopes) {
    scope_tree tree = {0};
    bool ok = true;
    for (size_t source = 0; ok && scopes.len && source < section->source_count;) {
        fl_cursor item = fl_cursor_of(fl_str_as_bytes(fl_str_next_part(&scopes, ',')));
        uint8_t tag = fl_cursor_left(&item) ? fl_read_u8(&item) : NO_SCOPES;
        if (tag == SCOPE_START) {
            ok = start_scope(&tree, section, &item);
        } else if (tag == SCOPE_END && tree.outer.count) {
            end_scope(&tree, &item);
        } else if (tag != NO_SCOPES) {
            continue;
        }
        if (item.failed) {
            break;
        }
        ok = ok &&
             (tag == NO_SCOPES || add_change(map, section->first_source + source, tree.current));
        if (!tree.outer.count) {
            tree.current = (fl_scope_change){0};
            source++;
        }
    }
    fl_vec_free(&tree.outer);
    return ok;
}
