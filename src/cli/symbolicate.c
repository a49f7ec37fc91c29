#include "base/file.h"
#include "cli/batch.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "store/source_option.h"

static const fl_option symbols_option = {
    "--symbols", 's', "PATH",
    "a dSYM, binary, PDB, index, folder, .xcarchive, .zip or .ipa; a source map, or a ProGuard or "
    "R8 mapping; repeatable"};
static const fl_option output_option = {"--output", 'o', "FILE",
                                        "write there, whole or not at all, instead of to stdout"};
static const fl_option explain_option = {"--explain", 0, NULL,
                                         "begin with what went wrong, and where in your own code"};
static const fl_option strict_option = {"--strict", 0, NULL,
                                        "exit with status 3 when symbols are missing"};

static bool read_sources(const fl_call *call, fl_sources *sources, fl_error *error) {
    fl_source_options options = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < call->options.count; i++) {
        const fl_given_option *given = &call->options.items[i];
        bool is_list = given->option == &fl_source_list_option;
        if (is_list || given->option == &fl_one_source_option) {
            ok = fl_vec_push(&options, (fl_source_option){given->value, is_list}) ||
                 fl_fail_memory(error);
        }
    }
    ok = ok && fl_sources_add_options(sources, &options, error);
    fl_vec_free(&options);
    return ok;
}

static bool make_fetcher(fl_batch *batch, const char *store, fl_error *error) {
    fl_buffer folder = {0};
    fl_put_cache_path(&folder, store);
    fl_fetcher_settings settings = fl_default_fetcher_settings();
    settings.cache.folder = fl_buffer_cstring(&folder);
    bool ok = *settings.cache.folder ||
              fl_fail(error, "there is no folder for downloads: set $FAULTLINE_CACHE or $HOME");
    batch->fetcher = ok ? fl_fetcher_create(&settings) : NULL;
    fl_buffer_free(&folder);
    return ok && (batch->fetcher || fl_fail_memory(error));
}

static bool prepare(const fl_call *call, fl_batch *batch, fl_finder *finder, fl_error *error) {
    const char *store = fl_value_of(call, &fl_store_option);
    const char *source_root = fl_value_of(call, &fl_source_root_option);
    if (store && fl_is_file(store)) {
        fl_warn("%s: a store is a folder; give a debug file with -s", store);
    }
    batch->options.explains = source_root || fl_is_given(call, &explain_option);
    batch->options.sources = source_root ? fl_source_tree_open(source_root, error) : NULL;
    return (!source_root || batch->options.sources) &&
           fl_search_given_paths(call, &symbols_option, finder, error) &&
           fl_finder_use_places(finder, store, error) &&
           read_sources(call, &batch->sources, error) &&
           (!batch->sources.list.count || make_fetcher(batch, store, error));
}

static int symbolicate(const fl_call *call, fl_batch *batch, fl_finder *finder) {
    fl_error error;
    if (!prepare(call, batch, finder, &error)) {
        return fl_bad_input(&error);
    }
    fl_batch_search_beside(batch, finder);
    fl_batch_summary summary = fl_batch_run(batch, finder);
    if (summary.has_failure) {
        return FL_EXIT_BAD_INPUT;
    }
    return summary.lacks_symbols && fl_is_given(call, &strict_option) ? FL_EXIT_MISSING_SYMBOLS
                                                                      : FL_EXIT_DONE;
}

static int run(const fl_call *call) {
    const char *output = fl_value_of(call, &output_option);
    fl_batch batch = {.reports = (const char *const *)call->operands,
                      .report_count = call->operand_count,
                      .output = fl_str_is(fl_str_of(output), "-") ? NULL : output};
    bool is_json = false;
    if (!fl_read_format(call, &is_json) || !fl_read_threads(call, &batch.threads)) {
        return FL_EXIT_USAGE;
    }
    if (!call->operand_count) {
        return fl_wrong_usage(call->command, "no report given; - reads stdin");
    }
    batch.options.format = is_json ? FAULTLINE_FORMAT_JSON : FAULTLINE_FORMAT_TEXT;
    fl_finder finder;
    fl_finder_init(&finder);
    int status = symbolicate(call, &batch, &finder);
    fl_finder_free(&finder);
    fl_source_tree_close(batch.options.sources);
    if (batch.fetcher) {
        fl_fetcher_destroy(batch.fetcher);
    }
    fl_sources_free(&batch.sources);
    return status;
}

const fl_command fl_symbolicate_command = {
    .name = "symbolicate",
    .summary = "Turn crash reports into functions, files and lines",
    .usage = "[-s PATH]... [OPTION]... REPORT...",
    .about = "A REPORT is a file in any known format, a folder or zip of them, or - for stdin. "
             "Debug files are matched by UUID. The store, dSYMs beside the report and Xcode's "
             "folders are searched too.",
    .examples =
        FL_LIST(char, "faultline symbolicate -s MyApp.xcarchive --explain MyApp.ips",
                "faultline symbolicate -s dSYMs.zip --format json -o crashes.jsonl crashes/"),
    .options =
        FL_LIST(fl_option, &symbols_option, &fl_format_option, &output_option, &explain_option,
                &fl_source_root_option, &fl_one_source_option, &fl_source_list_option,
                &strict_option, &fl_store_option, &fl_threads_option),
    .operand = "PATH",
    .run = run};
