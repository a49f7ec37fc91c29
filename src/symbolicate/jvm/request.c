#include "symbolicate/jvm/request.h"

#include "base/json_writer.h"
#include "io/json_values.h"
#include "report/write/json_parts.h"
#include "symbolicate/jvm/signature.h"
#include "symbolicate/source_context.h"

/* A frame, with the context in which it is retraced. */
typedef struct {
    fl_json json;
    fl_retrace_context context;
} sent_frame;

typedef struct {
    fl_jvm_library library;
    fl_str release_package;
    bool is_callee_first;
    size_t max_size;
    fl_buffer *out;
    fl_buffer errors, signature, parameters;
    FL_VEC(sent_frame) frames;
    fl_retraced retraced;
} answer;

static void put_string(fl_buffer *out, const char *key, fl_str text) {
    fl_json_put_key(out, key);
    fl_put_json_item(out, text);
}

static void put_printed(void *out, const char *text, size_t size) {
    fl_put_raw(out, text, size);
}

static void copy_member(fl_buffer *out, fl_json owner, const char *key) {
    if (fl_json_exists(fl_json_get(owner, key))) {
        fl_json_put_key(out, key);
        fl_json_print(fl_json_get(owner, key), put_printed, out);
        fl_put_char(out, ',');
    }
}

static void add_module(answer *a, fl_json module, bool wants_source) {
    fl_str text = fl_json_text_at(module, "uuid");
    fl_uuid id;
    fl_uuid_eat(&text, &id);
    if (fl_str_is(fl_json_text_at(module, "type"), "source")) {
        if (wants_source) {
            fl_jvm_add_sources(&a->library, id);
        }
        return;
    }
    fl_mapping_finding finding = fl_jvm_add_mapping(&a->library, id);
    if (!finding.mapping) {
        fl_json_open(&a->errors, NULL, '{');
        fl_json_put_word(&a->errors, "uuid", fl_uuid_format(id, FL_UUID_DASHED).text);
        fl_json_put_word(&a->errors, "type", finding.is_malformed ? "invalid" : "missing");
        fl_json_close(&a->errors, '}');
    }
}

/* Gives its whole original name. */
static fl_str put_exception(answer *a, const char *key, fl_json exception) {
    fl_str type = fl_json_text_at(exception, "type");
    fl_str package = fl_json_text_at(exception, "module");
    fl_str original = fl_jvm_class_in(&a->library, package, type);
    fl_json_open(a->out, key, '{');
    put_string(a->out, "type", original.len ? fl_jvm_simple_name(original) : type);
    put_string(a->out, "module", original.len ? fl_jvm_package(original) : package);
    fl_json_close(a->out, '}');
    return original.len ? original
                        : fl_arena_printf(a->library.arena, "%.*s.%.*s", FL_STR_ARG(package),
                                          FL_STR_ARG(type));
}

/* Leaves the levels in `retraced`, and the readable signature, or nothing, in `signature`. */
static void retrace(answer *a, fl_json json, fl_retrace_context *context) {
    a->signature.len = a->parameters.len = 0;
    fl_jvm_frame frame = {.class_name = fl_json_text_at(json, "module"),
                          .method = fl_json_text_at(json, "function"),
                          .line = (uint32_t)fl_json_number_at(json, "lineno"),
                          .has_line = fl_json_exists(fl_json_get(json, "lineno")),
                          .has_parameters =
                              fl_put_jvm_signature(&a->library, fl_json_text_at(json, "signature"),
                                                   &a->signature, &a->parameters)};
    frame.parameters = fl_buffer_str(&a->parameters);
    a->signature.len = frame.has_parameters ? a->signature.len : 0;
    fl_retraced *retraced = &a->retraced;
    fl_jvm_retrace(&a->library, &frame, context, retraced);
    bool is_ambiguous = retraced->extent == FL_RETRACED_NAME && retraced->count > 1;
    if (is_ambiguous || !retraced->extent) {
        retraced->count = 1;
        retraced->levels[0] = (fl_jvm_level){
            .class_name = fl_str_or(fl_jvm_class(&a->library, frame.class_name), frame.class_name),
            .method = frame.method,
            .line = frame.line};
    }
}

static void put_source(answer *a, fl_json json, const fl_jvm_level *level, fl_str path) {
    const fl_source_file *file = fl_jvm_source(&a->library, level->class_name, path, level->line);
    if (file) {
        fl_place_notes notes = {0};
        fl_note_source_lines(&notes, file, level->line);
        fl_json_put_source_context(a->out, &notes, true);
    } else {
        copy_member(a->out, json, "pre_context");
        copy_member(a->out, json, "context_line");
        copy_member(a->out, json, "post_context");
    }
}

static void put_level(answer *a, fl_json json, const fl_jvm_level *level) {
    fl_buffer *out = a->out;
    bool is_whole = a->retraced.extent == FL_RETRACED_FULLY;
    fl_str file = is_whole ? level->file : FL_NO_STR;
    fl_str path = fl_str_or(file, fl_json_text_at(json, "abs_path"));
    fl_json_open(out, NULL, '{');
    copy_member(out, json, "platform");
    put_string(out, "function", level->method);
    fl_json_put_text(out, "filename", fl_str_or(file, fl_json_text_at(json, "filename")));
    put_string(out, "module", level->class_name);
    fl_json_put_text(out, "abs_path", path);
    if (is_whole) {
        fl_json_put_number(out, "lineno", level->line);
    } else {
        copy_member(out, json, "lineno");
    }
    put_source(a, json, level, path);
    if (a->retraced.extent && a->release_package.len &&
        !fl_json_exists(fl_json_get(json, "in_app")) &&
        fl_str_eq(fl_str_take(level->class_name, a->release_package.len), a->release_package)) {
        fl_json_put_bool(out, "in_app", true);
    }
    copy_member(out, json, "in_app");
    copy_member(out, json, "index");
    fl_json_put_text(out, "signature",
                     fl_str_or(fl_buffer_str(&a->signature), fl_json_text_at(json, "signature")));
    if (is_whole && level->is_synthesized) {
        fl_json_put_bool(out, "method_synthesized", true);
    }
    fl_json_close(out, '}');
}

static size_t from_innermost(const answer *a, size_t index, size_t count) {
    return a->is_callee_first ? index : count - 1 - index;
}

/* The frames are retraced twice, since their contexts pass outwards and the answer may run inwards.
 */
static void put_frames(answer *a, fl_json frames, fl_retrace_context context) {
    a->frames.count = 0;
    FL_JSON_EACH (entry, frames) {
        a->out->failed |= !fl_vec_push(&a->frames, (sent_frame){.json = entry.value});
    }
    for (size_t i = 0; i < a->frames.count; i++) {
        sent_frame *frame = &a->frames.items[from_innermost(a, i, a->frames.count)];
        frame->context = context;
        retrace(a, frame->json, &context);
    }
    fl_json_open(a->out, "frames", '[');
    for (size_t i = 0; i < a->frames.count && a->out->len <= a->max_size; i++) {
        sent_frame *frame = &a->frames.items[i];
        retrace(a, frame->json, &frame->context);
        for (size_t j = 0; j < a->retraced.count && a->out->len <= a->max_size; j++) {
            put_level(a, frame->json, &a->retraced.levels[from_innermost(a, j, a->retraced.count)]);
        }
    }
    fl_json_close(a->out, ']');
}

static void put_stack(answer *a, fl_json stack) {
    fl_json exception = fl_json_get(stack, "exception");
    fl_json_open(a->out, NULL, '{');
    fl_str thrown =
        fl_json_exists(exception) ? put_exception(a, "exception", exception) : FL_NO_STR;
    put_frames(a, fl_json_get(stack, "frames"), (fl_retrace_context){.thrown = thrown});
    fl_json_close(a->out, '}');
}

static void put_classes(answer *a, fl_json classes) {
    fl_map said = {0};
    fl_json_open(a->out, "classes", '{');
    FL_JSON_EACH (entry, classes) {
        fl_str name = fl_json_text(entry.value);
        fl_str original = fl_jvm_class(&a->library, name);
        if (original.len && !fl_map_get(&said, fl_str_hash(name))) {
            a->out->failed |= !fl_map_put(&said, fl_str_hash(name), 1);
            fl_put_json_string(a->out, name);
            fl_put_char(a->out, ':');
            fl_put_json_item(a->out, original);
        }
    }
    fl_json_close(a->out, '}');
    fl_map_free(&said);
}

static void release(answer *a) {
    a->out->failed |=
        a->errors.failed || a->signature.failed || a->parameters.failed || a->library.out_of_memory;
    fl_buffer_free(&a->errors);
    fl_buffer_free(&a->signature);
    fl_buffer_free(&a->parameters);
    fl_vec_free(&a->frames);
    fl_jvm_library_free(&a->library);
    fl_arena_free(a->library.arena);
}

void fl_answer_jvm_request(fl_provider *provider, fl_json request, size_t max_size,
                           fl_buffer *out) {
    fl_arena arena = {0};
    fl_json wants_source = fl_json_path(request, "options.apply_source_context");
    answer a = {.library = {.provider = provider, .arena = &arena},
                .release_package = fl_json_text_at(request, "release_package"),
                .is_callee_first = fl_str_is(
                    fl_json_text(fl_json_path(request, "options.frame_order")), "callee_first"),
                .max_size = max_size,
                .out = out};
    FL_JSON_EACH (module, fl_json_get(request, "modules")) {
        add_module(&a, module.value,
                   !fl_json_exists(wants_source) || fl_json_is_true(wants_source));
    }
    fl_put(out, "{\"status\":\"completed\",\"exceptions\":[");
    FL_JSON_EACH (exception, fl_json_get(request, "exceptions")) {
        put_exception(&a, NULL, exception.value);
    }
    fl_json_close(out, ']');
    fl_json_open(out, "stacktraces", '[');
    FL_JSON_EACH (stack, fl_json_get(request, "stacktraces")) {
        put_stack(&a, stack.value);
    }
    fl_json_close(out, ']');
    put_classes(&a, fl_json_get(request, "classes"));
    fl_json_open(out, "errors", '[');
    fl_put_str(out, fl_buffer_str(&a.errors));
    fl_json_close(out, ']');
    fl_json_close(out, '}');
    fl_json_end_line(out);
    release(&a);
}
