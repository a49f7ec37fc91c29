#include "io/yaml.h"

#include "base/file.h"
#include "base/json_writer.h"
#include "io/text.h"

#include <stdlib.h>
#include <yaml.h>

/* Aliases can make the JSON far larger than the file, or endless. */
enum { MAX_FILE_SIZE = 1 << 20, MAX_JSON_SIZE = 16 << 20, MAX_DEPTH = 32, MAX_NAMES = 1000 };

typedef struct {
    yaml_document_t document;
    fl_buffer json;
    fl_error *error;
} conversion;

static bool fail_at(const conversion *state, const yaml_node_t *node, const char *cause) {
    return fl_fail(state->error, "line %zu: %s", node->start_mark.line + 1, cause);
}

static fl_str text_of(const yaml_node_t *scalar) {
    return (fl_str){(const char *)scalar->data.scalar.value, scalar->data.scalar.length};
}

static bool put_variable(conversion *state, const yaml_node_t *node, fl_str name) {
    char *copy = strndup(name.ptr, name.len);
    const char *value = copy ? getenv(copy) : NULL;
    free(copy);
    fl_put_json_string(&state->json, fl_str_of(value));
    return value || fl_fail(state->error, "line %zu: $%.*s is not set", node->start_mark.line + 1,
                            FL_STR_ARG(name));
}

static bool put_scalar(conversion *state, const yaml_node_t *node) {
    fl_str text = text_of(node);
    bool is_plain = node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    if (fl_str_ends(text, "}") && fl_str_eat(&text, "${")) {
        return put_variable(state, node, fl_str_drop_last(text, 1));
    }
    if (is_plain && (!text.len || fl_str_is(text, "~") || fl_str_iis(text, "null"))) {
        fl_put(&state->json, "null");
    } else if (is_plain && (fl_str_iis(text, "true") || fl_str_iis(text, "false"))) {
        fl_put(&state->json, fl_str_iis(text, "true") ? "true" : "false");
    } else {
        fl_put_json_string(&state->json, text);
    }
    return true;
}

static bool put_node(conversion *state, const yaml_node_t *node, unsigned depth);

static bool put_child(conversion *state, int id, unsigned depth) {
    return put_node(state, yaml_document_get_node(&state->document, id), depth + 1);
}

static bool put_sequence(conversion *state, const yaml_node_t *node, unsigned depth) {
    fl_json_open(&state->json, NULL, '[');
    for (const yaml_node_item_t *item = node->data.sequence.items.start;
         item < node->data.sequence.items.top; item++) {
        if (!put_child(state, *item, depth)) {
            return false;
        }
    }
    fl_json_close(&state->json, ']');
    return true;
}

static bool put_mapping(conversion *state, const yaml_node_t *node, unsigned depth) {
    fl_json_open(&state->json, NULL, '{');
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        const yaml_node_t *key = yaml_document_get_node(&state->document, pair->key);
        if (key->type != YAML_SCALAR_NODE) {
            return fail_at(state, key, "a key must be plain text");
        }
        fl_put_json_string(&state->json, text_of(key));
        fl_put_char(&state->json, ':');
        if (!put_child(state, pair->value, depth)) {
            return false;
        }
    }
    fl_json_close(&state->json, '}');
    return true;
}

static bool put_node(conversion *state, const yaml_node_t *node, unsigned depth) {
    if (depth > MAX_DEPTH || state->json.len > MAX_JSON_SIZE || state->json.failed) {
        return fail_at(state, node, "nested too deeply, or too large with its aliases");
    }
    switch (node->type) {
    case YAML_SEQUENCE_NODE:
        return put_sequence(state, node, depth);
    case YAML_MAPPING_NODE:
        return put_mapping(state, node, depth);
    default: {
        bool ok = put_scalar(state, node);
        fl_put_char(&state->json, ',');
        return ok;
    }
    }
}

static int depth_change(yaml_token_type_t type) {
    return (type == YAML_FLOW_SEQUENCE_START_TOKEN || type == YAML_FLOW_MAPPING_START_TOKEN) -
           (type == YAML_FLOW_SEQUENCE_END_TOKEN || type == YAML_FLOW_MAPPING_END_TOKEN);
}

/* libyaml takes quadratic time over nested brackets, anchors and tag directives, so they are
 * counted before it loads anything. Other faults are left for the loading to find. */
static bool check_cost(fl_str text, fl_error *error) {
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser)) {
        return fl_fail_memory(error);
    }
    yaml_parser_set_input_string(&parser, (const unsigned char *)text.ptr, text.len);
    int depth = 0;
    int names = 0;
    size_t line = 0;
    yaml_token_t token;
    while (depth >= 0 && depth <= MAX_DEPTH && names <= MAX_NAMES &&
           yaml_parser_scan(&parser, &token) && token.type != YAML_STREAM_END_TOKEN) {
        depth += depth_change(token.type);
        names += token.type == YAML_ANCHOR_TOKEN || token.type == YAML_TAG_DIRECTIVE_TOKEN;
        line = token.start_mark.line + 1;
        yaml_token_delete(&token);
    }
    yaml_parser_delete(&parser);
    return (depth <= MAX_DEPTH || fl_fail(error, "line %zu: nested too deeply", line)) &&
           (names <= MAX_NAMES ||
            fl_fail(error, "line %zu: more anchors than the limit of %d", line, MAX_NAMES));
}

static bool convert(conversion *state, fl_str text) {
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser)) {
        return fl_fail_memory(state->error);
    }
    yaml_parser_set_input_string(&parser, (const unsigned char *)text.ptr, text.len);
    bool ok = yaml_parser_load(&parser, &state->document) ||
              fl_fail(state->error, "line %zu: not valid YAML: %s", parser.problem_mark.line + 1,
                      parser.problem ? parser.problem : "out of memory");
    yaml_parser_delete(&parser);
    if (!ok) {
        return false;
    }
    const yaml_node_t *root = yaml_document_get_root_node(&state->document);
    if (root) {
        ok = put_node(state, root, 0);
    } else {
        fl_put(&state->json, "null,");
    }
    yaml_document_delete(&state->document);
    fl_json_end_line(&state->json);
    return ok && (!state->json.failed || fl_fail_memory(state->error));
}

static fl_json_document *parse(fl_str input, fl_json *root, fl_error *error) {
    fl_buffer storage = {0};
    fl_str text = FL_NO_STR;
    conversion state = {.error = error};
    fl_json_document *document = NULL;
    const char *cause = NULL;
    if (fl_text_clean(input, &storage, &text, error) &&
        check_cost(fl_str_or(text, FL_NO_STR), error) &&
        convert(&state, fl_str_or(text, FL_NO_STR)) &&
        !(document = fl_json_parse(state.json.data, state.json.len, root, &cause))) {
        fl_error_set(error, "%s", cause);
    }
    fl_buffer_free(&state.json);
    fl_buffer_free(&storage);
    return document;
}

fl_json_document *fl_yaml_read(const char *path, fl_json *root, fl_error *error) {
    fl_buffer contents = {0};
    fl_json_document *document = NULL;
    if (fl_file_read(path, MAX_FILE_SIZE, &contents, error) &&
        !(document = parse(fl_buffer_str(&contents), root, error))) {
        fl_error_add_subject(error, path);
    }
    fl_buffer_free(&contents);
    return document;
}
