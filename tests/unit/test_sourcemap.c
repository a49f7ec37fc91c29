#include "support.h"

#include "remap/sourcemap/links.h"
#include "remap/sourcemap/sourcemap.h"

#include <stdlib.h>

#define ID "1aad9d9e-2b50-454f-a5f2-0dd5e95c154c"

/* Single quotes stand for JSON's. */
static fl_sourcemap *try_map(const char *json, fl_str script, fl_error *error) {
    size_t size = strlen(json);
    char *text = exact_copy(json, size);
    for (size_t i = 0; i < size; i++) {
        text[i] = (char)(text[i] == '\'' ? '"' : text[i]);
    }
    char *script_copy = exact_copy(script.ptr, script.len);
    fl_sourcemap *map =
        fl_sourcemap_open((fl_str){text, size}, (fl_str){script_copy, script.len}, error);
    free(script_copy);
    free(text);
    return map;
}

static fl_sourcemap *map_of(const char *json, fl_str script) {
    fl_error error;
    fl_sourcemap *map = try_map(json, script, &error);
    assert_string_equal(map ? "" : error.message, "");
    return map;
}

static fl_original_position found_at(const fl_sourcemap *map, uint32_t line, uint32_t column) {
    fl_original_position position;
    assert_true(fl_sourcemap_lookup(map, line, column, &position));
    return position;
}

static fl_str function_at(const fl_sourcemap *map, uint32_t line, uint32_t column) {
    fl_original_position position = found_at(map, line, column);
    return position.scope == FL_SCOPE_ANONYMOUS ? FL_STR("<anonymous>") : position.function;
}

/* One range, which maps every position to itself. */
static const char same_positions[] =
    "{'version':3,'sources':['a.js'],'mappings':'AAAA','rangeMappings':'B'}";

/* Each script, and the function that holds its HERE. */
static const char *const scripts[][2] = {
    {"function a(){HERE}", "a"},
    {"function a(){}HERE", ""},
    {"function f(){function g(){}HERE}", "f"},
    {"async function*a(){HERE}", "a"},
    {"var a=function b(){HERE}", "b"},
    {"var a={b:function c(){HERE}}", "a.c"},
    {"var a={x:1,b:{c:()=>HERE}}", "a.b.c"},
    {"var a={'b c'(){HERE}}", "a.<\"b c\">"},
    {"var a={[x](){HERE}}", "a.<computed>"},
    {"var a={get b(){HERE}}", "get a.b"},
    {"var a={get(){HERE}}", "a.get"},
    {"var a={class:1,function(){HERE}}", "a.function"},
    {"f({async*b(){HERE}})", "<object>.b"},
    {"f({set b(v){HERE}})", "set b"},
    {"f(()=>HERE)", "<anonymous>"},
    {"var a=f(x=>x,HERE)", ""},
    {"var a=f(x=>HERE)", "a"},
    {"var a=()=>()=>HERE", "<anonymous>"},
    {"var a=async(HERE)=>1", "a"},
    {"a=x?b=1:function(){HERE}", "a"},
    {"a=x?.5:()=>y?1:HERE", "a"},
    {"a.b.c=function(){HERE}", "a.b.c"},
    {"a[b].c['d'][e+1]=()=>HERE", "a[b].c[\"d\"][<computed>]"},
    {"x=a().b=()=>HERE", "x"},
    {"a||=()=>HERE", "a"},
    {"a>=f(()=>HERE)", "<anonymous>"},
    {"class A extends B{constructor(){HERE}}", "new A"},
    {"class A{x=1;static{}static get b(){HERE}}", "get A.b"},
    {"class A{x=1\n#b(){HERE}}", "A.#b"},
    {"a.b=class{c(){HERE}}", "a.b.c"},
    {"var a=class B{b(){HERE}}", "a.B.b"},
    {"a=()=>1\nHERE", ""},
    {"a=()=>1\n+HERE", "a"},
    {"function a(){if(x)/}[/}]/.test(y);HERE}", "a"},
    {"function a(){x=(1)/2+y++/3;z.return/4}HERE", ""},
    {"function a(){`}${{x:`}`}}}\\``;'\\'}';/*}*/ //}\nHERE}", "a"},
    {"function a(){switch(x){case 1:{b()}default:{c();HERE}}}", "a"},
    {"function a(){HERE", ""},
};

TEST(functions_are_named_by_where_they_stand) {
    for (size_t i = 0; i < FL_COUNT(scripts); i++) {
        fl_str before = fl_str_of(scripts[i][0]);
        fl_sourcemap *map = map_of(same_positions, before);
        before = fl_str_take(before, fl_str_find(before, "HERE"));
        uint32_t line = fl_str_find_char(before, '\n') != FL_NOT_FOUND;
        if (line) {
            fl_str_next_part(&before, '\n');
        }
        fl_str name = function_at(map, line, (uint32_t)before.len);
        if (!fl_str_is(name, scripts[i][1])) {
            fail_msg("%s gives '%.*s'", scripts[i][0], FL_STR_ARG(name));
        }
        fl_sourcemap_close(map);
    }
}

TEST(names_are_mapped_at_columns_of_utf16_units) {
    fl_sourcemap *map = map_of(
        "{'version':3,'sources':['a.js'],'names':['cart','pay'],'mappings':'MAAAA,EAAAC,IACA'}",
        FL_STR("'\xf0\x9f\x9b\x92\xc3\xa9';a.b=()=>0"));
    assert_str(function_at(map, 0, 12), "cart.pay");
    assert_int_equal(found_at(map, 0, 12).line, 1);
    assert_str(found_at(map, 0, 8).name, "pay");
    fl_sourcemap_close(map);
}

TEST(an_anonymous_function_takes_the_name_at_its_start) {
    static const char json[] =
        "{'version':3,'sources':['a.dart'],'names':['pay'],'mappings':'EAAAA'}";
    fl_sourcemap *map = map_of(json, FL_STR("f(function(){})"));
    assert_str(function_at(map, 0, 13), "pay");
    assert_false(fl_sourcemap_lookup(map, 1, 0, &(fl_original_position){0}));
    fl_sourcemap_close(map);
}

static const char ram_bundle[] =
    "{'version':3,'debugId':'" ID "','x_facebook_offsets':[null,2],'sections':["
    "{'offset':{'line':0,'column':0},'map':{'version':3,'sources':['a.js'],'mappings':'AAAA'}},"
    "{'offset':{'line':2,'column':4},'map':{'version':3,'sourceRoot':'src','sources':['b.js'],"
    "'sourcesContent':['text'],'x_google_ignoreList':[0],'mappings':'CAAA;AACA,EACA',"
    "'x_facebook_sources':[[{'names':['<global>','pay'],'mappings':'AAA;ACC;ADC'}]]}}]}";

TEST(sections_keep_their_own_sources_and_function_maps) {
    fl_sourcemap *map = map_of(ram_bundle, FL_NO_STR);
    uint32_t line = 0;
    assert_false(fl_sourcemap_module_line(map, 0, &line));
    assert_false(fl_sourcemap_module_line(map, 2, &line));
    assert_true(fl_sourcemap_module_line(map, 1, &line));
    fl_original_position position;
    assert_false(fl_sourcemap_lookup(map, line, 4, &position));
    position = found_at(map, line, 5);
    assert_str(position.source->path, "src/b.js");
    assert_str(position.source->content, "text");
    assert_true(position.source->is_ignored);
    assert_false(found_at(map, 0, 0).source->is_ignored);
    assert_str(position.function, "<global>");
    assert_str(function_at(map, 3, 0), "pay");
    assert_str(function_at(map, 3, 2), "<global>");
    assert_string_equal(fl_uuid_format(fl_sourcemap_debug_id(map), FL_UUID_DASHED).text, ID);
    fl_sourcemap_close(map);
}

/* A function on lines 1 to 4, with a block on line 2. */
static const char with_scopes[] =
    "{'version':3,'sources':['a.js'],'names':['pay'],'mappings':'AAAA','rangeMappings':'B',"
    "'scopes':'BAAA,BFBAA,DA,BABA,CBA,CCA,CBA'}";

TEST(a_map_s_own_scopes_name_functions) {
    fl_sourcemap *map = map_of(with_scopes, FL_NO_STR);
    for (uint32_t line = 0; line < 7; line++) {
        assert_str(function_at(map, line, 1), line >= 1 && line <= 4 ? "pay" : "");
    }
    fl_sourcemap_close(map);
}

TEST(a_mark_or_a_guard_before_the_json_is_passed_over) {
    static const char *const starts[] = {"\xef\xbb\xbf", ")]}'\r\n"};
    for (size_t i = 0; i < FL_COUNT(starts); i++) {
        fl_buffer text = {0};
        fl_printf(&text, "%s%s", starts[i], same_positions);
        fl_sourcemap *map = map_of(fl_buffer_cstring(&text), FL_NO_STR);
        assert_int_equal(found_at(map, 3, 4).column, 4);
        fl_sourcemap_close(map);
        fl_buffer_free(&text);
    }
}

TEST(a_refusal_names_its_cause) {
    fl_error error;
    assert_null(try_map("{'version':3,'sources':[],'mappings':';;AAAA'}", FL_NO_STR, &error));
    assert_contains(fl_str_of(error.message), "a source that is not in `sources`, for line 3");
    assert_null(try_map("{'version':3,", FL_NO_STR, &error));
    assert_contains(fl_str_of(error.message), "bad JSON at byte 13");
    fl_buffer nested = {0};
    for (int i = 0; i < 80; i++) {
        fl_put(&nested,
               i < 40 ? "{'version':3,'sections':[{'offset':{'line':0,'column':0},'map':" : "}]}");
        fl_put(&nested, i == 39 ? same_positions : "");
    }
    assert_null(try_map(fl_buffer_cstring(&nested), FL_NO_STR, &error));
    assert_contains(fl_str_of(error.message), "nested more than 32 deep");
    fl_buffer_free(&nested);
}

static void put_repeated(fl_buffer *out, const char *text, size_t count) {
    while (count--) {
        fl_put(out, text);
    }
}

TEST(a_root_that_every_source_repeats_is_limited) {
    fl_buffer json = {0};
    fl_error error;
    fl_put(&json, "{'version':3,'mappings':'','sourceRoot':'");
    put_repeated(&json, "a", 4096);
    fl_put(&json, "','sources':['a'");
    put_repeated(&json, ",'a'", 1 << 14);
    fl_put(&json, "]}");
    assert_null(try_map(fl_buffer_cstring(&json), FL_NO_STR, &error));
    assert_contains(fl_str_of(error.message), "more than 64 MiB");
    fl_buffer_free(&json);
}

TEST(names_that_every_function_repeats_are_limited) {
    fl_buffer script = {0};
    for (int part = 0; part < 14; part++) {
        put_repeated(&script, "a", 200);
        fl_put_char(&script, '.');
    }
    fl_put(&script, "b={");
    put_repeated(&script, "c(){},d(){},", 20000);
    fl_put_char(&script, '}');
    fl_sourcemap *map = map_of(same_positions, fl_buffer_str(&script));
    assert_true(fl_sourcemap_memory(map) < 32 << 20);
    fl_sourcemap_close(map);
    fl_buffer_free(&script);
}

static char *damaged(const char *text, const char *characters) {
    char *copy = exact_copy(text, strlen(text) + 1);
    for (uint64_t changes = random_below(3) + 1; changes--;) {
        copy[random_below(strlen(text))] = characters[random_below(strlen(characters))];
    }
    return copy;
}

TEST(damaged_maps_and_scripts_are_survived) {
    for (int round = 0; round < 20000; round++) {
        char *json = damaged(round % 2 ? ram_bundle : with_scopes, "ABCDEg/+,;019");
        char *script = damaged(scripts[random_below(FL_COUNT(scripts))][0], "{}[]()`'/\\=>.:,\n");
        fl_error error;
        fl_sourcemap *map = try_map(round % 3 ? json : same_positions, fl_str_of(script), &error);
        assert_true(map || fl_str_starts(fl_str_of(error.message), "not a valid source map: "));
        fl_original_position position;
        for (uint32_t at = 0; map && at < 32; at++) {
            if (fl_sourcemap_lookup(map, at / 8, at % 8, &position)) {
                assert_true(position.scope == FL_SCOPE_NAMED || !position.function.len);
            }
        }
        fl_sourcemap_close(map);
        free(script);
        free(json);
    }
}

TEST(a_script_s_last_comment_links_it) {
    fl_str script = FL_STR("//# sourceMappingURL=old.map\nf();//# sourceMappingURL=new.map\r\n"
                           "g('//# sourceMappingURL=no')\n//# debugId=" ID "\n");
    assert_str(fl_script_map_url(script), "new.map");
    assert_string_equal(fl_uuid_format(fl_script_debug_id(script), FL_UUID_DASHED).text, ID);
    fl_buffer out = {0};
    assert_false(fl_put_inline_sourcemap(&out, FL_STR("new.map")));
    assert_true(fl_put_inline_sourcemap(&out, FL_STR("data:application/json;base64,e30=")));
    assert_true(fl_put_inline_sourcemap(&out, FL_STR("data:,%5Ba%5d%")));
    assert_str(fl_buffer_str(&out), "{}[a]%");
    fl_buffer_free(&out);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_are_named_by_where_they_stand),
        cmocka_unit_test(names_are_mapped_at_columns_of_utf16_units),
        cmocka_unit_test(an_anonymous_function_takes_the_name_at_its_start),
        cmocka_unit_test(sections_keep_their_own_sources_and_function_maps),
        cmocka_unit_test(a_map_s_own_scopes_name_functions),
        cmocka_unit_test(a_mark_or_a_guard_before_the_json_is_passed_over),
        cmocka_unit_test(a_refusal_names_its_cause),
        cmocka_unit_test(a_root_that_every_source_repeats_is_limited),
        cmocka_unit_test(names_that_every_function_repeats_are_limited),
        cmocka_unit_test(damaged_maps_and_scripts_are_survived),
        cmocka_unit_test(a_script_s_last_comment_links_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
