#include "cli/common_options.h"

#include "io/parallel.h"

const fl_option fl_help_option = {"--help", 'h', NULL, "show this help"};
const fl_option fl_store_option = {
    "--store", 0, "DIR", "the store of symbols (default: $FAULTLINE_STORE, else the user's)"};
const fl_option fl_threads_option = {"--threads", 'j', "N", "how many threads work at once"};
const fl_option fl_format_option = {"--format", 0, "text|json",
                                    "text (the default), or a line of JSON for each"};
const fl_option fl_source_root_option = {"--source-root", 0, "DIR",
                                         "show the source of the crash, from your checkout in DIR"};
const fl_option fl_one_source_option = {
    "--source", 0, "URL", "fetch missing symbols from [LAYOUT+]URL or [LAYOUT+]FOLDER; repeatable"};
const fl_option fl_source_list_option = {
    "--sources", 0, "FILE",
    "fetch them from the sources in this YAML or JSON file (default: $FAULTLINE_SOURCES, which is "
    "a source or a file)"};

const fl_option fl_build_option = {"--build", 'p', "PATH",
                                   "the build folder, package, Xcode project or build log"};
const fl_option fl_no_code_writes_option = {
    "--no-code-writes", 0, NULL, "reload only by replacing pointers, as some devices must"};
const fl_option fl_rerun_tests_option = {"--rerun-tests", 0, NULL,
                                         "run the XCTest cases of each reloaded file"};

bool fl_read_threads(const fl_call *call, unsigned *threads) {
    const char *text = fl_value_of(call, &fl_threads_option);
    uint64_t count = 0;
    if (text && (!fl_str_to_number(fl_str_of(text), &count) || count > FL_MAX_THREADS)) {
        fl_wrong_usage(call->command, "--threads takes a number up to %d, not '%s'", FL_MAX_THREADS,
                       text);
        return false;
    }
    *threads = (unsigned)count;
    return true;
}

bool fl_read_format(const fl_call *call, bool *is_json) {
    const char *text = fl_value_of(call, &fl_format_option);
    *is_json = fl_str_iis(fl_str_of(text), "json");
    if (text && !*is_json && !fl_str_iis(fl_str_of(text), "text")) {
        fl_wrong_usage(call->command, "--format is text or json, not '%s'", text);
        return false;
    }
    return true;
}

bool fl_search_given_paths(const fl_call *call, const fl_option *option, fl_finder *finder,
                           fl_error *error) {
    for (size_t i = 0; i < call->options.count; i++) {
        const fl_given_option *given = &call->options.items[i];
        if (given->option == option && !fl_finder_add_path(finder, given->value, error)) {
            return false;
        }
    }
    return true;
}

bool fl_parse_address(fl_str text, uint64_t *address) {
    fl_str_eat(&text, "0x");
    return fl_str_eat_hex_digits(&text, address) && !text.len;
}
