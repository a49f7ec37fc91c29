#include "base/sort.h"
#include "remap/sourcemap/model.h"

const fl_segment *fl_sourcemap_segment_at(const fl_sourcemap *map, fl_text_key key) {
    size_t signposts = fl_vec_count_up_to(&map->signposts, key);
    if (!signposts) {
        return NULL;
    }
    size_t first = (signposts - 1) * FL_SIGNPOST_SPACING;
    size_t count = fl_min(FL_SIGNPOST_SPACING, map->segments.count - first);
    /* These loads wait for memory together, where a binary search would wait for each in turn. */
    const fl_segment *group = map->segments.items + first;
    size_t passed = 0;
    for (size_t i = 1; i < count; i++) {
        passed += group[i].generated <= key;
    }
    return group + passed;
}

static const fl_scope_change *original_scope(const fl_sourcemap *map,
                                             const fl_mapped_source *source, fl_text_key key) {
    const fl_scope_change *changes = map->original_scopes.items + source->first_scope;
    size_t passed = fl_count_up_to(changes, source->scope_count, sizeof *changes, key);
    return passed ? &changes[passed - 1] : NULL;
}

/* Only the few changes before the next signpost are searched. */
static const fl_scope_change *generated_scope(const fl_sourcemap *map, const fl_segment *segment,
                                              fl_text_key key) {
    if (!map->generated_scopes.count) {
        return NULL;
    }
    const fl_scope_change *changes = map->generated_scopes.items;
    const uint32_t *bounds =
        &map->scopes_passed.items[(segment - map->segments.items) / FL_SIGNPOST_SPACING];
    size_t passed =
        bounds[0] + fl_count_up_to(changes + bounds[0], bounds[1] - bounds[0], sizeof *changes,
                                   segment->is_range ? key : segment->generated);
    return passed ? &changes[passed - 1] : NULL;
}

static void follow_range(const fl_segment *segment, fl_text_key key,
                         fl_original_position *position) {
    uint32_t lines = fl_key_line(key) - fl_key_line(segment->generated);
    position->line += lines;
    position->column = fl_key_column(lines ? key : key - segment->generated + segment->column);
}

bool fl_sourcemap_lookup(const fl_sourcemap *map, uint32_t line, uint32_t column,
                         fl_original_position *position) {
    fl_text_key key = fl_text_key_of(line, column);
    const fl_segment *segment = fl_sourcemap_segment_at(map, key);
    if (!segment || segment->source == FL_NO_INDEX ||
        (!segment->is_range && fl_key_line(segment->generated) != line)) {
        return false;
    }
    const fl_mapped_source *source = &map->sources.items[segment->source];
    *position = (fl_original_position){
        .source = &source->file,
        .line = segment->line,
        .column = segment->column,
        .name = segment->name == FL_NO_INDEX ? FL_NO_STR : map->names.items[segment->name]};
    if (segment->is_range) {
        follow_range(segment, key, position);
    }
    const fl_scope_change *scope =
        source->scope_count
            ? original_scope(map, source, fl_text_key_of(position->line, position->column))
            : generated_scope(map, segment, key);
    position->scope = scope ? scope->kind : FL_SCOPE_UNKNOWN;
    position->function =
        position->scope == FL_SCOPE_NAMED ? map->names.items[scope->name] : FL_NO_STR;
    return true;
}

bool fl_sourcemap_module_line(const fl_sourcemap *map, uint64_t module_id, uint32_t *line) {
    *line = module_id < map->module_lines.count ? map->module_lines.items[module_id] : FL_NO_INDEX;
    return *line != FL_NO_INDEX;
}
