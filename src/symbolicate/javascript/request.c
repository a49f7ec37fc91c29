#include "symbolicate/javascript/request.h"

#include "base/json_writer.h"
#include "io/json_values.h"
#include "store/scripts/url.h"
#include "symbolicate/javascript/position.h"
#include "symbolicate/javascript/provenance.h"
#include "symbolicate/javascript/spelling.h"
#include "symbolicate/source_context.h"

#include <inttypes.h>

typedef struct {
    fl_json sent;
    fl_str url;
    uint32_t line, column;
    fl_js_script *script;
    fl_original_position position;
    bool is_mapped;
    fl_str called; /* by its caller */
} js_frame;

typedef struct {
    fl_js_library library;
    fl_js_provenance provenance;
    bool wants_source, is_callee_first;
    size_t max_size;
    FL_VEC(js_frame) frames;
    fl_buffer *out;
    fl_buffer raw, errors;
    fl_map said_errors;
    fl_buffer text, map_url, source_url;
} answer;

static fl_buffer *emptied(fl_buffer *buffer) {
    buffer->len = 0;
    return buffer;
}

static void put_printed(void *out, const char *text, size_t size) {
    fl_put_raw(out, text, size);
}

static void repeat(fl_buffer *out, fl_json sent, const char *key) {
    if (fl_json_exists(fl_json_get(sent, key))) {
        fl_json_put_key(out, key);
        fl_json_print(fl_json_get(sent, key), put_printed, out);
        fl_put_char(out, ',');
    }
}

static void put_lines(answer *a, fl_buffer *out, const char *key, fl_str lines, uint32_t column) {
    while (lines.len) {
        fl_str line = fl_str_next_part(&lines, '\n');
        fl_put_snipped_line(emptied(&a->text), fl_str_drop_last(line, fl_str_ends(line, "\r")),
                            column);
        fl_json_put_key(out, key);
        fl_put_json_item(out, fl_buffer_str(&a->text));
    }
}

static void put_line_list(answer *a, fl_buffer *out, const char *key, fl_str lines,
                          uint32_t column) {
    if (lines.len) {
        fl_json_open(out, key, '[');
        put_lines(a, out, NULL, lines, column);
        fl_json_close(out, ']');
    }
}

/* What was sent stands where `text` does not have the line. */
static void put_context(answer *a, fl_buffer *out, fl_json sent, fl_str text, uint32_t line,
                        uint32_t column) {
    const fl_source_file *file = a->wants_source ? fl_js_lines_of(&a->library, text, line) : NULL;
    if (!file) {
        repeat(out, sent, "pre_context");
        repeat(out, sent, "context_line");
        repeat(out, sent, "post_context");
        return;
    }
    fl_place_notes notes = {0};
    fl_note_source_lines(&notes, file, line);
    put_line_list(a, out, "pre_context", notes.source_before, column);
    put_lines(a, out, "context_line", notes.source_line, column);
    put_line_list(a, out, "post_context", notes.source_after, column);
}

static const fl_script *found_for(const js_frame *frame) {
    return frame->script ? frame->script->finding.script : NULL;
}

static void put_raw_frame(answer *a, fl_buffer *out, const js_frame *frame) {
    static const char *const keys[] = {"platform", "function", "filename", "module",
                                       "abs_path", "lineno",   "colno",    "in_app"};
    const fl_script *found = found_for(frame);
    fl_json_open(out, NULL, '{');
    for (size_t i = 0; i < FL_COUNT(keys); i++) {
        repeat(out, frame->sent, keys[i]);
    }
    put_context(a, out, frame->sent, found ? fl_buffer_str(&found->text) : FL_NO_STR, frame->line,
                frame->column);
    fl_put(out, "\"data\":{\"symbolicated\":false},");
    fl_json_close(out, '}');
}

static void locate_map_and_source(answer *a, const js_frame *frame) {
    const fl_script *found = found_for(frame);
    fl_str link = !found->map_file                       ? FL_NO_STR
                  : found->code && found->code->link.len ? found->code->link
                                                         : fl_url_file_name(found->map_file->url);
    emptied(&a->map_url);
    if (link.len) {
        fl_put_joined_url(&a->map_url, frame->url, link);
    } else {
        fl_put_str(&a->map_url, frame->url);
    }
    fl_put_joined_url(emptied(&a->source_url), fl_buffer_str(&a->map_url),
                      frame->is_mapped ? frame->position.source->path : FL_NO_STR);
}

static void put_source_names(answer *a, const js_frame *frame) {
    fl_buffer *out = a->out;
    fl_str source = frame->position.source->path;
    fl_str url = source.len ? fl_buffer_str(&a->source_url) : frame->url;
    fl_buffer name = {0};
    fl_put_source_file_name(&name, fl_str_or(source, fl_json_text_at(frame->sent, "filename")));
    fl_json_put_text(out, "filename", fl_buffer_str(&name));
    fl_json_put_text(out, "abs_path", url);
    bool is_webpacks = fl_str_starts(source, "webpack:");
    bool has_module = fl_json_exists(fl_json_get(frame->sent, "module"));
    if (is_webpacks ||
        (!has_module && (fl_str_starts(url, "http") || fl_str_starts(url, "app:")))) {
        fl_put_module_name(emptied(&a->text), is_webpacks ? fl_buffer_str(&name) : url);
        fl_json_put_text(out, "module", fl_buffer_str(&a->text));
    } else {
        repeat(out, frame->sent, "module");
    }
    out->failed |= name.failed;
    fl_buffer_free(&name);
}

static void put_mapped_frame(answer *a, const js_frame *frame) {
    fl_buffer *out = a->out;
    const fl_original_position *position = &frame->position;
    fl_str function = fl_js_function_name(frame->script, position,
                                          fl_json_text_at(frame->sent, "function"), frame->called);
    fl_json_open(out, NULL, '{');
    repeat(out, frame->sent, "platform");
    fl_put_folded_function(emptied(&a->text), fl_str_or(function, FL_STR("<unknown>")));
    fl_json_put_text(out, "function", fl_buffer_str(&a->text));
    put_source_names(a, frame);
    fl_json_put_number(out, "lineno", (uint64_t)position->line + 1);
    fl_json_put_number(out, "colno", (uint64_t)position->column + 1);
    put_context(a, out, frame->sent, position->source->content, position->line + 1,
                position->column + 1);
    if (position->source->is_ignored) {
        fl_json_put_bool(out, "in_app", false);
    } else {
        repeat(out, frame->sent, "in_app");
    }
    fl_json_open(out, "data", '{');
    fl_json_put_text(out, "sourcemap", fl_buffer_str(&a->map_url));
    fl_put_js_map_origin(out, frame->script);
    fl_json_put_bool(out, "symbolicated", true);
    fl_json_close(out, '}');
    fl_json_close(out, '}');
}

static void put_error_kind(answer *a, fl_buffer *out, const js_frame *frame) {
    const fl_script *found = found_for(frame);
    if (frame->is_mapped) {
        fl_json_put_word(out, "type", "missing_source_content");
        fl_json_put_text(out, "source", fl_buffer_str(&a->source_url));
        fl_json_put_text(out, "sourcemap", fl_buffer_str(&a->map_url));
    } else if (!frame->line || (found && found->map)) {
        fl_printf(out, "\"type\":\"invalid_location\",\"line\":%" PRIu32 ",\"col\":%" PRIu32 ",",
                  frame->line, frame->column);
    } else if (found) {
        fl_json_put_word(out, "type", "malformed_sourcemap");
        fl_json_put_text(out, "url", fl_buffer_str(&a->map_url));
    } else {
        fl_json_put_word(out, "type", fl_js_lack_of(frame->script));
    }
}

static void note_error(answer *a, const js_frame *frame) {
    fl_buffer *text = emptied(&a->text);
    fl_put(text, "{\"abs_path\":");
    fl_put_json_item(text, frame->url);
    put_error_kind(a, text, frame);
    fl_json_close(text, '}');
    uint64_t key = fl_str_hash(fl_buffer_str(text));
    if (!fl_map_get(&a->said_errors, key)) {
        a->errors.failed |= !fl_map_put(&a->said_errors, key, 1);
        fl_put_str(&a->errors, fl_buffer_str(text));
    }
}

static void look_up_frames(answer *a, fl_json stack) {
    a->frames.count = 0;
    FL_JSON_EACH (entry, fl_json_get(stack, "frames")) {
        js_frame frame = {.sent = entry.value,
                          .url = fl_json_text_at(entry.value, "abs_path"),
                          .line = (uint32_t)fl_json_number_at(entry.value, "lineno"),
                          .column = (uint32_t)fl_json_number_at(entry.value, "colno")};
        frame.script = frame.line ? fl_js_script_at(&a->library, frame.url) : NULL;
        fl_js_trace_script(&a->provenance, frame.script);
        frame.is_mapped = fl_js_look_up(frame.script, frame.line, frame.column, &frame.position);
        a->out->failed |= !fl_vec_push(&a->frames, frame);
    }
    for (size_t i = 1; i < a->frames.count; i++) {
        const js_frame *caller = &a->frames.items[a->is_callee_first ? i : i - 1];
        js_frame *callee = &a->frames.items[a->is_callee_first ? i - 1 : i];
        callee->called = caller->is_mapped ? caller->position.name : FL_NO_STR;
    }
}

static void put_stack(answer *a, fl_json stack) {
    look_up_frames(a, stack);
    fl_put(a->out, "{\"frames\":[");
    fl_put(&a->raw, "{\"frames\":[");
    for (size_t i = 0; i < a->frames.count && a->out->len + a->raw.len <= a->max_size; i++) {
        const js_frame *frame = &a->frames.items[i];
        if (found_for(frame)) {
            locate_map_and_source(a, frame);
        }
        put_raw_frame(a, &a->raw, frame);
        if (frame->is_mapped) {
            put_mapped_frame(a, frame);
        } else {
            put_raw_frame(a, a->out, frame);
        }
        if (frame->is_mapped ? a->wants_source && !frame->position.source->content.len
                             : fl_js_lack_of(frame->script) != NULL) {
            note_error(a, frame);
        }
    }
    fl_json_close(a->out, ']');
    fl_json_close(a->out, '}');
    fl_json_close(&a->raw, ']');
    fl_json_close(&a->raw, '}');
}

static void put_list(fl_buffer *out, const char *key, const fl_buffer *items) {
    fl_json_open(out, key, '[');
    fl_put_str(out, fl_buffer_str(items));
    fl_json_close(out, ']');
}

static void release(answer *a) {
    fl_buffer *buffers[] = {&a->raw, &a->errors, &a->text, &a->map_url, &a->source_url};
    for (size_t i = 0; i < FL_COUNT(buffers); i++) {
        a->out->failed |= buffers[i]->failed;
        fl_buffer_free(buffers[i]);
    }
    a->out->failed |= a->library.out_of_memory;
    fl_vec_free(&a->frames);
    fl_map_free(&a->said_errors);
    fl_js_library_free(&a->library);
}

void fl_answer_js_request(fl_search *search, fl_json request, unsigned seconds, size_t max_size,
                          fl_buffer *out) {
    fl_arena arena = {0};
    fl_json wants_source = fl_json_path(request, "options.apply_source_context");
    fl_str order = fl_json_text(fl_json_path(request, "options.frame_order"));
    answer a = {.library = {.provider = &search->provider,
                            .release = fl_json_text_at(request, "release"),
                            .dist = fl_json_text_at(request, "dist"),
                            .arena = &arena},
                .provenance = fl_js_provenance_of(search, request, seconds),
                .wants_source = !fl_json_exists(wants_source) || fl_json_is_true(wants_source),
                .is_callee_first = fl_str_is(order, "callee_first"),
                .max_size = max_size,
                .out = out};
    FL_JSON_EACH (module, fl_json_get(request, "modules")) {
        fl_str text = fl_json_text_at(module.value, "debug_id");
        fl_uuid id;
        if (fl_uuid_eat(&text, &id)) {
            fl_js_note_debug_id(&a.library, fl_json_text_at(module.value, "code_file"), id);
        }
    }
    fl_put(out, "{\"status\":\"completed\",\"stacktraces\":[");
    FL_JSON_EACH (stack, fl_json_get(request, "stacktraces")) {
        put_stack(&a, stack.value);
    }
    fl_json_close(out, ']');
    put_list(out, "raw_stacktraces", &a.raw);
    if (a.errors.len) {
        put_list(out, "errors", &a.errors);
    }
    fl_js_provenance_finish(&a.provenance, out);
    fl_json_close(out, '}');
    fl_json_end_line(out);
    release(&a);
    fl_arena_free(&arena);
}
