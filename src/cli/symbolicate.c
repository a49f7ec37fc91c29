#include "cli/batch.h"
#include "cli/command.h"
#include "io/parallel.h"
#include "store/source_option.h"

typedef struct {
    fl_batch batch;
    FL_VEC(const char *) symbol_paths;
    fl_source_options sources;
    const char *store, *source_root;
    bool is_strict;
} request;

enum { GO_ON = -1 };

static int parse_options(int argc, char **argv, request *r) {
    enum { FORMAT = 256, STRICT, STORE, EXPLAIN, SOURCE_ROOT, SOURCE, SOURCES };
    static const struct option options[] = {{"symbols", required_argument, NULL, 's'},
                                            {"output", required_argument, NULL, 'o'},
                                            {"format", required_argument, NULL, FORMAT},
                                            {"strict", no_argument, NULL, STRICT},
                                            {"store", required_argument, NULL, STORE},
                                            {"explain", no_argument, NULL, EXPLAIN},
                                            {"source-root", required_argument, NULL, SOURCE_ROOT},
                                            {"source", required_argument, NULL, SOURCE},
                                            {"sources", required_argument, NULL, SOURCES},
                                            {"threads", required_argument, NULL, 'j'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    const fl_command *self = &fl_symbolicate_command;
    for (int option = 0; (option = getopt_long(argc, argv, ":s:o:j:h", options, NULL)) != -1;) {
        switch (option) {
        case 's':
            if (!fl_vec_push(&r->symbol_paths, optarg)) {
                return fl_bad_input(&(fl_error){"out of memory"});
            }
            break;
        case 'o':
            r->batch.output = strcmp(optarg, "-") == 0 ? NULL : optarg;
            break;
        case FORMAT:
            if (fl_str_iis(fl_str_of(optarg), "json")) {
                r->batch.options.format = FAULTLINE_FORMAT_JSON;
            } else if (fl_str_iis(fl_str_of(optarg), "text")) {
                r->batch.options.format = FAULTLINE_FORMAT_TEXT;
            } else {
                return fl_wrong_usage(self, "--format is text or json, not '%s'", optarg);
            }
            break;
        case STRICT:
            r->is_strict = true;
            break;
        case STORE:
            r->store = optarg;
            break;
        case EXPLAIN:
            r->batch.options.explains = true;
            break;
        case SOURCE_ROOT:
            r->source_root = optarg;
            r->batch.options.explains = true;
            break;
        case SOURCE:
        case SOURCES:
            if (!fl_vec_push(&r->sources, (fl_source_option){optarg, option == SOURCES})) {
                return fl_bad_input(&(fl_error){"out of memory"});
            }
            break;
        case 'j':
            if (!fl_parse_thread_count(optarg, &r->batch.threads)) {
                return fl_wrong_usage(self, "--threads takes a number up to %d", FL_MAX_THREADS);
            }
            break;
        case 'h':
            return fl_show_help(self);
        default:
            return fl_wrong_option(self, option, argv);
        }
    }
    r->batch.reports = (const char *const *)argv + optind;
    r->batch.report_count = (size_t)(argc - optind);
    return optind < argc ? GO_ON : fl_wrong_usage(self, "no report given; - reads stdin");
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

static int symbolicate(request *r, fl_finder *finder) {
    fl_error error;
    if (r->source_root) {
        r->batch.options.sources = fl_source_tree_open(r->source_root, &error);
        if (!r->batch.options.sources) {
            return fl_bad_input(&error);
        }
    }
    for (size_t i = 0; i < r->symbol_paths.count; i++) {
        if (!fl_finder_add_path(finder, r->symbol_paths.items[i], &error)) {
            return fl_bad_input(&error);
        }
    }
    if (!fl_finder_use_places(finder, r->store, &error) ||
        !fl_sources_add_options(&r->batch.sources, &r->sources, &error) ||
        (r->batch.sources.list.count && !make_fetcher(&r->batch, r->store, &error))) {
        return fl_bad_input(&error);
    }
    fl_batch_search_beside(&r->batch, finder);
    fl_batch_summary summary = fl_batch_run(&r->batch, finder);
    if (summary.has_failure) {
        return FL_EXIT_BAD_INPUT;
    }
    return r->is_strict && summary.lacks_symbols ? FL_EXIT_MISSING_SYMBOLS : FL_EXIT_DONE;
}

static int run(int argc, char **argv) {
    request r = {0};
    int status = parse_options(argc, argv, &r);
    if (status == GO_ON) {
        fl_finder finder;
        fl_finder_init(&finder);
        status = symbolicate(&r, &finder);
        fl_finder_free(&finder);
    }
    fl_source_tree_close(r.batch.options.sources);
    if (r.batch.fetcher) {
        fl_fetcher_destroy(r.batch.fetcher);
    }
    fl_sources_free(&r.batch.sources);
    fl_vec_free(&r.sources);
    fl_vec_free(&r.symbol_paths);
    return status;
}

const fl_command fl_symbolicate_command = {
    .name = "symbolicate",
    .summary = "Turn crash reports into functions, files and lines",
    .usage = "[-s PATH]... [--format text|json] [-o FILE] [OPTION]... REPORT...",
    .help = "A REPORT is a file in any known format, a folder or zip of them, or - for stdin.\n"
            "Debug files are matched by UUID. The store, dSYMs beside the report and Xcode's\n"
            "folders are searched too.\n\n"
            "  -s, --symbols PATH   a dSYM, binary, index, folder, .xcarchive, .zip or .ipa;\n"
            "                       a source map, or a ProGuard or R8 mapping\n"
            "  --format text|json   an Apple crash report (default), or a line of JSON for each\n"
            "  -o, --output FILE    write there, whole or not at all, instead of to stdout\n"
            "  --explain            begin with what went wrong, and where in your own code\n"
            "  --source-root DIR    also show the source there, from your checkout in DIR\n"
            "  --source URL         fetch missing symbols from [LAYOUT+]URL or [LAYOUT+]FOLDER\n"
            "  --sources FILE       or from the sources that this YAML or JSON file lists\n"
            "                       (default: $FAULTLINE_SOURCES, which is either)\n"
            "  --strict             exit with status 3 when symbols are missing\n"
            "  --store DIR          the store (default: $FAULTLINE_STORE, else the data folder)\n"
            "  -j, --threads N      how many reports to work on at once (default: all cores)\n",
    .run = run};
