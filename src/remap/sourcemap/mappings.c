#include "remap/sourcemap/mappings.h"

#include "remap/sourcemap/vlq.h"

/* Each field is written as the difference from its last value. */
typedef struct {
    int64_t generated_column, source, line, column, name;
} running_fields;

FL_INLINE bool is_position(int64_t value) {
    return (uint64_t)value <= INT32_MAX;
}

/* These give what is wrong, or NULL. */

FL_INLINE const char *read_origin(fl_cursor *text, const fl_map_section *section,
                                  running_fields *last, fl_segment *segment) {
    last->source += fl_read_vlq(text);
    last->line += fl_read_vlq(text);
    last->column += fl_read_vlq(text);
    if (fl_vlq_follows(text)) {
        last->name += fl_read_vlq(text);
        segment->name = (section->first_name + (size_t)last->name) & FL_NO_INDEX;
        if ((uint64_t)last->name >= section->name_count) {
            return "a name that is not in `names`";
        }
    }
    segment->source = (uint32_t)(section->first_source + (size_t)last->source);
    segment->line = (uint32_t)last->line;
    segment->column = (uint32_t)last->column;
    if ((uint64_t)last->source >= section->source_count) {
        return "a source that is not in `sources`";
    }
    return is_position(last->line | last->column) ? NULL : "an original position out of range";
}

FL_INLINE const char *read_segment(fl_cursor *text, const fl_map_section *section,
                                   fl_text_key line_start, running_fields *last,
                                   fl_segment *segment) {
    last->generated_column += fl_read_vlq(text);
    *segment = (fl_segment){.generated = line_start + (uint64_t)last->generated_column,
                            .source = FL_NO_INDEX,
                            .name = FL_NO_INDEX};
    const char *fault = fl_vlq_follows(text) ? read_origin(text, section, last, segment) : NULL;
    if (text->failed || (!fl_vlq_eat(text, ',') && fl_cursor_left(text))) {
        return "a segment that is not 1, 4 or 5 base64 numbers of 32 bits";
    }
    return is_position(last->generated_column) ? fault : "a generated column out of range";
}

static const char *read_line(fl_sourcemap *map, const fl_map_section *section, fl_str line,
                             fl_text_key line_start, running_fields *fields) {
    fl_cursor text = fl_cursor_of(fl_str_as_bytes(line));
    running_fields last = *fields;
    last.generated_column = 0;
    fl_segment *segment = map->segments.items + map->segments.count;
    const char *fault = NULL;
    while (!fault && fl_cursor_left(&text)) {
        fault = read_segment(&text, section, line_start, &last, segment++);
    }
    map->segments.count = (size_t)(segment - map->segments.items);
    *fields = last;
    return fault;
}

/* A line of `rangeMappings` counts its way through the line's segments, from 1. */
static bool mark_ranges(fl_str line, fl_segment *segments, size_t count) {
    fl_cursor text = fl_cursor_of(fl_str_as_bytes(line));
    for (uint64_t number = 0; fl_cursor_left(&text);) {
        uint32_t step = fl_read_unsigned_vlq(&text);
        number += step;
        if (!step || number > count) {
            return false;
        }
        segments[number - 1].is_range = true;
    }
    return true;
}

/* No fewer than there are, and at least 1. */
static size_t count_segments(fl_str mappings) {
    size_t count = 1;
    for (size_t i = 0; i < mappings.len; i++) {
        count += (size_t)(mappings.ptr[i] == ',') + (size_t)(mappings.ptr[i] == ';');
    }
    return count;
}

bool fl_decode_mappings(fl_sourcemap *map, const fl_map_section *section, fl_str mappings,
                        fl_str ranges, fl_error *error) {
    size_t total = map->segments.count + count_segments(mappings);
    if (total > FL_MAX_SEGMENTS) {
        return fl_fail(error, "`mappings` has more than %d segments", FL_MAX_SEGMENTS);
    }
    if (!fl_vec_reserve(&map->segments, total)) {
        return fl_fail_memory(error);
    }
    running_fields fields = {0};
    fl_text_key line_start = section->offset;
    for (size_t number = 1; mappings.len || ranges.len; number++) {
        size_t first = map->segments.count;
        fl_str line = fl_str_next_part(&mappings, ';');
        const char *fault = read_line(map, section, line, line_start, &fields);
        if (fault) {
            return fl_fail(error, "`mappings` has %s, for line %zu", fault, number);
        }
        if (ranges.len && !mark_ranges(fl_str_next_part(&ranges, ';'), map->segments.items + first,
                                       map->segments.count - first)) {
            return fl_fail(error, "`rangeMappings` names no segment, for line %zu", number);
        }
        line_start = fl_text_key_of(fl_key_line(line_start) + 1, 0);
    }
    return true;
}
