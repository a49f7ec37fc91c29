#include "report/write/json_parts.h"

#include "base/path.h"

static const char *const origins[FL_ORIGIN_COUNT] = {
    [FL_ORIGIN_DEBUG_INFO] = "debug_info",       [FL_ORIGIN_SYMBOL_TABLE] = "symbol_table",
    [FL_ORIGIN_OBJC_METADATA] = "objc_metadata", [FL_ORIGIN_SWIFT_METADATA] = "swift_metadata",
    [FL_ORIGIN_EXPORT_TRIE] = "export_trie",     [FL_ORIGIN_STUB] = "stub"};

enum { MAX_SOURCE_LINE = 1000 };

void fl_json_open_result(fl_buffer *out, const fl_report *report) {
    enum { BYTES_PER_ITEM = 1024, MAX_RESERVED = 4 << 20 };
    size_t item_count = report->frames.count + report->images.count;
    fl_buffer_reserve(out, fl_min(item_count * BYTES_PER_ITEM, MAX_RESERVED));
    fl_json_open(out, NULL, '{');
    fl_json_put_word(out, "status", "completed");
}

void fl_json_open_frame(fl_buffer *out, const fl_frame *frame, size_t index) {
    fl_json_open(out, NULL, '{');
    /* Each word is copied in line, where a table's would be measured first. */
    switch (frame->status) {
    case FL_FRAME_UNKNOWN_IMAGE:
        fl_json_put_word(out, "status", "unknown_image");
        break;
    case FL_FRAME_MISSING:
        fl_json_put_word(out, "status", "missing");
        break;
    case FL_FRAME_MALFORMED:
        fl_json_put_word(out, "status", "malformed");
        break;
    case FL_FRAME_MISSING_SYMBOL:
        fl_json_put_word(out, "status", "missing_symbol");
        break;
    case FL_FRAME_SYMBOLICATED:
        fl_json_put_word(out, "status", "symbolicated");
        break;
    }
    fl_json_put_number(out, "original_index", index);
    if (frame->trust) {
        fl_json_put_word(out, "trust", fl_trust_name(frame->trust));
    }
}

void fl_json_put_relative_mode(fl_buffer *out, uint64_t module_index) {
    fl_put(out, "\"addr_mode\":\"rel:");
    fl_put_decimal(out, module_index);
    fl_put(out, "\",");
}

void fl_json_put_address(fl_buffer *out, const fl_report *report, const fl_frame *frame) {
    const fl_image *image = fl_frame_image(report, frame);
    if (image && !image->address) {
        fl_json_put_relative_mode(out, frame->image_number - 1);
    }
    fl_json_put_hex(out, "instruction_addr", frame->lookup_address);
}

static void put_file(fl_buffer *out, fl_str path) {
    fl_json_put_text(out, "filename", fl_path_basename(path));
    fl_json_put_text(out, "abs_path", path);
}

static void put_source_line(fl_buffer *out, const char *key, fl_str *lines) {
    fl_str line = fl_str_next_part(lines, '\n');
    line = fl_str_drop_last(line, fl_str_ends(line, "\r"));
    fl_json_put_even_if_empty(out, key, fl_str_take(line, MAX_SOURCE_LINE));
}

static void put_source_lines(fl_buffer *out, const char *key, fl_str lines, bool omits_empty) {
    if (lines.len || !omits_empty) {
        fl_json_open(out, key, '[');
        while (lines.len) {
            put_source_line(out, NULL, &lines);
        }
        fl_json_close(out, ']');
    }
}

void fl_json_put_source_context(fl_buffer *out, const fl_place_notes *notes, bool omits_empty) {
    fl_str line = notes->source_line;
    put_source_lines(out, "pre_context", notes->source_before, omits_empty);
    put_source_line(out, "context_line", &line);
    put_source_lines(out, "post_context", notes->source_after, omits_empty);
}

static void put_notes(fl_buffer *out, const fl_place_notes *notes, bool omits_empty) {
    fl_json_put_text(out, "module", notes->module);
    if (notes->is_library) {
        fl_json_put_bool(out, "in_app", false);
    }
    if (notes->near_line) {
        fl_json_open(out, "nearest_line", '{');
        put_file(out, notes->near_path);
        fl_json_put_number(out, "lineno", notes->near_line);
        fl_json_put_bool(out, "is_guess", notes->is_guess);
        fl_json_close(out, '}');
    }
    if (notes->other_function_count) {
        fl_json_open(out, "other_functions", '[');
        for (uint32_t i = 0; i < notes->other_function_count; i++) {
            fl_json_put_text(out, NULL, notes->other_functions[i]);
        }
        fl_json_close(out, ']');
    }
    if (notes->has_source) {
        fl_json_put_source_context(out, notes, omits_empty);
    }
}

void fl_json_put_level(fl_buffer *out, const fl_frame *frame, uint32_t level,
                       const fl_given_frame *given) {
    const fl_place *place = &frame->places[level];
    bool is_inlined = level + 1 < frame->place_count;
    if (frame->language) {
        fl_json_put_word(out, "lang", fl_language_name(frame->language));
    }
    fl_json_put_text(out, "symbol", place->symbol);
    if (!is_inlined && frame->has_symbol_offset && place->function.len) {
        fl_json_put_hex(out, "sym_addr", frame->clean_address - frame->symbol_offset);
    }
    fl_json_put_text(out, "function", place->function);
    if (place->function.len) {
        bool is_ours = frame->is_named_by_us && frame->origin < FL_ORIGIN_COUNT;
        fl_json_put_word(out, "name_source", is_ours ? origins[frame->origin] : "report");
    }
    if (given &&
        (!place->path.len || place->path.ptr == fl_str_or(given->path, given->file_name).ptr)) {
        fl_json_put_text(out, "filename", given->file_name);
        fl_json_put_text(out, "abs_path", given->path);
    } else {
        put_file(out, place->path);
    }
    if (place->line || place->path.len || frame->status == FL_FRAME_SYMBOLICATED) {
        fl_json_put_number(out, "lineno", place->line);
    }
    if (place->column) {
        fl_json_put_number(out, "colno", place->column);
    }
    if (is_inlined) {
        fl_json_put_bool(out, "is_inlined", true);
    }
    if (place->notes) {
        put_notes(out, place->notes, given != NULL);
    }
}

/* A request's names are repeated as they came. */
void fl_json_put_registers(fl_buffer *out, const fl_report *report, const fl_stack *stack) {
    if (!stack->register_count) {
        return;
    }
    fl_json_open(out, "registers", '{');
    for (size_t i = 0; i < stack->register_count; i++) {
        const fl_register *entry = &report->registers.items[stack->first_register + i];
        size_t start = out->len;
        fl_put_json_string(out, entry->name);
        for (size_t at = start; !report->is_request && at < out->len; at++) {
            out->data[at] = fl_lower(out->data[at]);
        }
        fl_put_char(out, ':');
        fl_json_put_hex(out, NULL, entry->value);
    }
    fl_json_close(out, '}');
}

bool fl_is_made_up(const fl_frame *frame, bool is_scanned, size_t index, size_t count) {
    bool is_nowhere = frame->status == FL_FRAME_UNKNOWN_IMAGE;
    if (is_scanned && (is_nowhere || frame->status == FL_FRAME_MISSING_SYMBOL)) {
        return true;
    }
    return is_nowhere && index && index + 1 == count &&
           fl_str_is(fl_frame_outermost(frame - 1).function, "_start");
}
