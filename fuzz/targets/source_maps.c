/* A source map, a NUL, and its script. */
#include "remap/sourcemap/links.h"
#include "support/checks.h"
#include "support/json_mutator.h"
#include "support/target.h"
#include "symbolicate/javascript/request.h"

FUZZ_MUTATE_AS_JSON

enum { LINES = 6, COLUMNS = 400 };

static fl_script script = {.map_file = &(fl_artifact){.url = {"app.js.map", 10}}};

static fl_script_finding find_script(fl_provider *self, const fl_script_query *query) {
    (void)self, (void)query;
    return (fl_script_finding){.script = &script};
}

static void answer_a_request(void) {
    static const char text[] = "{\"stacktraces\":[{\"frames\":["
                               "{\"abs_path\":\"app:///1.js\",\"lineno\":1,\"colno\":6},"
                               "{\"abs_path\":\"http://a/b/c.js\",\"lineno\":1,\"colno\":70},"
                               "{\"abs_path\":\"c.js\",\"lineno\":2,\"function\":\"a.b\"}]}]}";
    static fl_json request;
    static fl_json_document *document;
    document =
        document ? document : fl_json_parse(text, strlen(text), &request, &(const char *){NULL});
    fl_buffer out = {0};
    fl_answer_js_request(&(fl_search){.provider.find_script = find_script}, request, 0, SIZE_MAX,
                         &out);
    fuzz_check_json_lines(fl_buffer_str(&out));
    fl_buffer_free(&out);
}

static void look_up(const fl_sourcemap *map, uint32_t line, uint32_t column) {
    fl_original_position position;
    if (fl_sourcemap_lookup(map, line, column, &position)) {
        assert(position.scope == FL_SCOPE_NAMED || !position.function.len);
        fuzz_touch(position.source->path);
        fuzz_touch(position.name);
        fuzz_touch(position.function);
    }
}

void fuzz(fl_bytes input) {
    fl_str code = fl_bytes_as_str(input);
    fl_str text = fl_str_next_part(&code, '\0');
    fl_buffer inline_map = {0};
    fl_script_debug_id(code);
    fl_put_inline_sourcemap(&inline_map, fl_script_map_url(code));
    fl_buffer_free(&inline_map);

    fl_error error = {{0}};
    script.map = fl_sourcemap_open(text, code, &error);
    if (fuzz_check_outcome(script.map, &error)) {
        for (uint32_t line = 0; line < LINES; line++) {
            for (uint32_t column = 0; column < COLUMNS; column += 1 + column / 2) {
                look_up(script.map, line, column);
            }
        }
        look_up(script.map, 0, UINT32_MAX);
        look_up(script.map, UINT32_MAX, UINT32_MAX);
        fl_put_str(&script.text, code);
        answer_a_request();
    }
    fl_script_close(&script);
}
