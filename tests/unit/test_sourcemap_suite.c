/* TC39's conformance suite for source maps, from the corpus. */
#include "support.h"

#include "base/file.h"
#include "io/json_values.h"
#include "remap/sourcemap/model.h"
#include "remap/sourcemap/sourcemap.h"

#include <stdlib.h>

static fl_buffer read_from_suite(const char *folder, fl_str name) {
    const char *corpus = getenv("FAULTLINE_CORPUS");
    corpus = corpus ? corpus : EXAMPLES "/../../shared/corpus";
    if (!fl_is_folder(corpus)) {
        print_message("no corpus at %s: set $FAULTLINE_CORPUS\n", corpus);
        assert_null(getenv("CI"));
        skip();
    }
    fl_buffer path = {0};
    fl_printf(&path, "%s/sourcemap/tc39/%s/%.*s", corpus, folder, FL_STR_ARG(name));
    fl_buffer contents = read_file(fl_buffer_cstring(&path));
    fl_buffer_free(&path);
    return contents;
}

static fl_sourcemap *open_map(const char *folder, fl_str name) {
    fl_buffer text = read_from_suite(folder, name);
    fl_sourcemap *map = fl_sourcemap_open(fl_buffer_str(&text), FL_NO_STR, NULL);
    fl_buffer_free(&text);
    return map;
}

static bool is_expected(const fl_original_position *found, fl_json action) {
    return fl_str_eq(found->source->path, fl_json_text_at(action, "originalSource")) &&
           fl_str_eq(found->name, fl_json_text_at(action, "mappedName")) &&
           found->line == fl_json_number_at(action, "originalLine") &&
           found->column == fl_json_number_at(action, "originalColumn");
}

/* `further` goes through the maps that the position has yet to pass. */
static bool maps_as_expected(const char *folder, const fl_sourcemap *map, uint32_t line,
                             uint32_t column, fl_json action, fl_json_iterator further) {
    fl_original_position found;
    if (!fl_sourcemap_lookup(map, line, column, &found)) {
        return !fl_json_exists(fl_json_get(action, "originalLine"));
    }
    if (!fl_json_advance(&further)) {
        return is_expected(&found, action);
    }
    fl_sourcemap *next = open_map(folder, fl_json_text(further.value));
    bool ok = next && maps_as_expected(folder, next, found.line, found.column, action, further);
    fl_sourcemap_close(next);
    return ok;
}

static bool holds(const char *folder, const fl_sourcemap *map, fl_json action) {
    if (fl_str_is(fl_json_text_at(action, "actionType"), "checkIgnoreList")) {
        if (!map || !map->sources.count) {
            return false;
        }
        const fl_sourcemap_source *first = &map->sources.items[0].file;
        fl_json_iterator ignored = fl_json_iterate(fl_json_get(action, "present"));
        return fl_json_advance(&ignored) && first->is_ignored &&
               fl_str_eq(first->path, fl_json_text(ignored.value));
    }
    return maps_as_expected(folder, map, (uint32_t)fl_json_number_at(action, "generatedLine"),
                            (uint32_t)fl_json_number_at(action, "generatedColumn"), action,
                            fl_json_iterate(fl_json_get(action, "intermediateMaps")));
}

static bool passes(const char *folder, fl_json test) {
    fl_sourcemap *map = open_map(folder, fl_json_text_at(test, "sourceMapFile"));
    bool ok = (map != NULL) == fl_json_is_true(fl_json_get(test, "sourceMapIsValid"));
    FL_JSON_EACH (action, fl_json_get(test, "testActions")) {
        ok = ok && holds(folder, map, action.value);
    }
    fl_sourcemap_close(map);
    return ok;
}

static void run_list(const char *name, const char *folder) {
    fl_buffer text = read_from_suite(".", fl_str_of(name));
    fl_json root;
    const char *cause = NULL;
    fl_json_document *document = fl_json_parse(text.data, text.len, &root, &cause);
    assert_non_null(document);
    fl_json tests = fl_json_get(root, "tests");
    assert_true(fl_json_count(tests) > 0);
    fl_buffer failed = {0};
    FL_JSON_EACH (test, tests) {
        if (!passes(folder, test.value)) {
            fl_printf(&failed, "%.*s ", FL_STR_ARG(fl_json_text_at(test.value, "name")));
        }
    }
    assert_str(fl_buffer_str(&failed), "");
    fl_json_destroy(document);
    fl_buffer_free(&text);
}

TEST(the_standard_s_tests_pass) {
    run_list("source-map-spec-tests.json", "resources");
}

TEST(the_tests_of_range_mappings_pass) {
    run_list("range-mappings-proposal-tests.json", "resources/proposals/range-mappings");
}

TEST(a_debug_id_is_read_if_it_is_a_uuid) {
    fl_sourcemap *map = open_map("decoding/debug-id", FL_STR("debug-id.map"));
    assert_string_equal(fl_uuid_format(fl_sourcemap_debug_id(map), FL_UUID_DASHED).text,
                        "1aad9d9e-2b50-454f-a5f2-0dd5e95c154c");
    fl_sourcemap_close(map);
    map = open_map("decoding/debug-id", FL_STR("invalid-debug-id.map"));
    assert_false(fl_uuid_is_set(fl_sourcemap_debug_id(map)));
    fl_sourcemap_close(map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_standard_s_tests_pass),
        cmocka_unit_test(the_tests_of_range_mappings_pass),
        cmocka_unit_test(a_debug_id_is_read_if_it_is_a_uuid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
