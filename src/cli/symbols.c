#include "cli/command.h"
#include "cli/progress.h"
#include "cli/symbols_listing.h"
#include "cli/symbols_upload.h"
#include "io/parallel.h"
#include "io/quantity.h"
#include "store/import.h"
#include "store/layout.h"
#include "store/survey.h"

typedef struct {
    const char *store;
    const char *const *paths;
    size_t path_count;
    unsigned threads;
    uint64_t max_unpacked_size;
    fl_server_access server;
    bool is_json, keeps_originals, sends_sources;
} request;

typedef int action(const request *r, fl_listing *listing);

enum { GO_ON = -1 };

static int print(const request *r, const fl_listing *listing, bool shows_paths) {
    fl_error error;
    fl_listing_style style = {.is_json = r->is_json, .shows_paths = shows_paths};
    return fl_print_listing(listing, style, &error) ? FL_EXIT_DONE : fl_bad_input(&error);
}

static void show_progress(void *context, size_t done, size_t total) {
    fl_progress *progress = context;
    if (!done) {
        *progress = fl_progress_start(total, "images");
    }
    fl_progress_show(progress, done);
}

static int add(const request *r, fl_listing *listing) {
    if (!r->path_count) {
        return fl_wrong_usage(&fl_symbols_command, "add needs a PATH");
    }
    fl_progress progress = {0};
    fl_import_request import = {.store = r->store,
                                .paths = r->paths,
                                .path_count = r->path_count,
                                .threads = r->threads,
                                .keeps_originals = r->keeps_originals,
                                .max_unpacked_size = r->max_unpacked_size,
                                .show_progress = show_progress,
                                .context = &progress};
    fl_error error;
    bool ok = fl_store_import(&import, listing, &error);
    fl_progress_hide(&progress);
    if (!ok) {
        return fl_bad_input(&error);
    }
    int status = print(r, listing, false);
    fl_print_import_totals(listing, r->store);
    return fl_count_problems(listing) ? FL_EXIT_BAD_INPUT : status;
}

static int list(const request *r, fl_listing *listing) {
    if (r->path_count) {
        return fl_wrong_usage(&fl_symbols_command, "list takes no PATH: check says what one holds");
    }
    fl_error error;
    if (!fl_list_store(listing, r->store, &error)) {
        return fl_bad_input(&error);
    }
    if (!listing->rows.count) {
        fl_complain("%s: the store is empty", r->store);
    }
    return print(r, listing, false);
}

static int upload(const request *r, fl_listing *listing) {
    fl_upload_request upload = {.server = r->server,
                                .paths = r->paths,
                                .path_count = r->path_count,
                                .threads = r->threads,
                                .makes_source_bundles = r->sends_sources};
    upload.server.url = r->server.url ? r->server.url : getenv("FAULTLINE_SERVER");
    if (!r->path_count || !upload.server.url || !r->server.token) {
        return fl_wrong_usage(
            &fl_symbols_command,
            "upload needs a PATH, --server or $FAULTLINE_SERVER, and --token or $FAULTLINE_TOKEN");
    }
    fl_error error;
    bool ok = fl_upload_files(&upload, listing, &error);
    int status = print(r, listing, false);
    if (!ok) {
        return fl_bad_input(&error);
    }
    if (!listing->rows.count) {
        fl_complain("found no debug file to upload");
        return FL_EXIT_BAD_INPUT;
    }
    fl_print_import_totals(listing, upload.server.url);
    return fl_count_problems(listing) ? FL_EXIT_BAD_INPUT : status;
}

static int check_server(const request *r, fl_listing *listing) {
    if (!r->path_count || !r->server.token) {
        return fl_wrong_usage(&fl_symbols_command,
                              "check --server needs a PATH, and --token or $FAULTLINE_TOKEN");
    }
    fl_list_files(listing, r->paths, r->path_count);
    fl_error error;
    if (!fl_symbol_server_check(&r->server, listing, &error)) {
        return fl_bad_input(&error);
    }
    int status = print(r, listing, true);
    if (!listing->rows.count) {
        fl_complain("found no debug file to check");
    }
    return !listing->rows.count || fl_count_problems(listing) ? FL_EXIT_BAD_INPUT : status;
}

static int check(const request *r, fl_listing *listing) {
    if (r->server.url) {
        return check_server(r, listing);
    }
    fl_list_files(listing, r->paths, r->path_count);
    int status = r->path_count ? print(r, listing, true) : list(r, listing);
    return fl_count_problems(listing) ? FL_EXIT_BAD_INPUT : status;
}

static action *action_named(const char *name) {
    static const struct {
        const char *name;
        action *run;
    } actions[] = {{"add", add}, {"list", list}, {"check", check}, {"upload", upload}};
    for (size_t i = 0; i < FL_COUNT(actions); i++) {
        if (strcmp(name, actions[i].name) == 0) {
            return actions[i].run;
        }
    }
    return NULL;
}

static int parse_options(int argc, char **argv, request *r) {
    enum { FORMAT = 256, STORE, KEEP_ORIGINALS, MAX_UNPACKED, SERVER, TOKEN, WITH_SOURCES };
    static const struct option options[] = {{"store", required_argument, NULL, STORE},
                                            {"format", required_argument, NULL, FORMAT},
                                            {"keep-originals", no_argument, NULL, KEEP_ORIGINALS},
                                            {"max-unpacked", required_argument, NULL, MAX_UNPACKED},
                                            {"server", required_argument, NULL, SERVER},
                                            {"token", required_argument, NULL, TOKEN},
                                            {"with-sources", no_argument, NULL, WITH_SOURCES},
                                            {"threads", required_argument, NULL, 'j'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    const fl_command *self = &fl_symbols_command;
    for (int option = 0; (option = getopt_long(argc, argv, ":j:h", options, NULL)) != -1;) {
        switch (option) {
        case STORE:
            r->store = optarg;
            break;
        case KEEP_ORIGINALS:
            r->keeps_originals = true;
            break;
        case MAX_UNPACKED:
            if (!fl_parse_size(fl_str_of(optarg), &r->max_unpacked_size) || !r->max_unpacked_size) {
                return fl_wrong_usage(self, "--max-unpacked takes a size, such as 2GiB");
            }
            break;
        case SERVER:
            r->server.url = optarg;
            break;
        case TOKEN:
            r->server.token = optarg;
            break;
        case WITH_SOURCES:
            r->sends_sources = true;
            break;
        case FORMAT:
            r->is_json = fl_str_iis(fl_str_of(optarg), "json");
            if (!r->is_json && !fl_str_iis(fl_str_of(optarg), "text")) {
                return fl_wrong_usage(self, "--format is text or json, not '%s'", optarg);
            }
            break;
        case 'j':
            if (!fl_parse_thread_count(optarg, &r->threads)) {
                return fl_wrong_usage(self, "--threads takes a number up to %d", FL_MAX_THREADS);
            }
            break;
        case 'h':
            return fl_show_help(self);
        default:
            return fl_wrong_option(self, option, argv);
        }
    }
    return optind < argc ? GO_ON : fl_wrong_usage(self, "symbols needs an action");
}

static int run(int argc, char **argv) {
    fl_str first = fl_str_of(argc > 1 ? argv[1] : NULL);
    if (fl_str_is(first, "sort")) {
        return fl_symbols_sort_command.run(argc - 1, argv + 1);
    }
    if (fl_str_is(first, "gc")) {
        return fl_symbols_gc_command.run(argc - 1, argv + 1);
    }
    request r = {.server.token = getenv("FAULTLINE_TOKEN")};
    int status = parse_options(argc, argv, &r);
    if (status != GO_ON) {
        return status;
    }
    action *act = action_named(argv[optind]);
    if (!act) {
        return fl_wrong_usage(&fl_symbols_command, "unknown action '%s'", argv[optind]);
    }
    if ((r.server.url && act != upload && act != check) || (r.sends_sources && act != upload)) {
        return fl_wrong_usage(&fl_symbols_command, "%s does not take %s", argv[optind],
                              r.sends_sources ? "--with-sources" : "--server");
    }
    r.paths = (const char *const *)argv + optind + 1;
    r.path_count = (size_t)(argc - optind - 1);
    fl_buffer store = {0};
    fl_put_store_path(&store, r.store);
    r.store = fl_buffer_cstring(&store);
    fl_listing listing = {0};
    status = act(&r, &listing);
    fl_listing_free(&listing);
    fl_buffer_free(&store);
    return status;
}

const fl_command fl_symbols_command = {
    .name = "symbols",
    .summary = "Keep symbols in the store or on a server, and say what is there",
    .usage = "add|list|check|upload|sort|gc [OPTION]... [PATH]...",
    .help =
        "  add PATH...          index the files into the store, where every report finds them\n"
        "  list                 what the store holds: lines, names only or nothing\n"
        "  check [PATH]...      the same for files, or the store; status 1 if one is unusable\n"
        "  check --server URL PATH...  status 1 if the server lacks the symbols of one\n"
        "  upload PATH...       send the files to a server, which confirms each UUID\n"
        "  sort -o DIR PATH...  copy the files into the unified layout; see sort --help\n"
        "  gc                   clean the cache of symbol sources; see gc --help\n\n"
        "A PATH is a dSYM, binary, index, folder, .xcarchive, .zip, .ipa, DeviceSupport folder\n"
        "or dyld shared cache.\n\n"
        "  --store DIR          the store (default: $FAULTLINE_STORE, else the data folder)\n"
        "  --format text|json   a line of text (default), or of JSON, for each image\n"
        "  -j, --threads N      files at once (default: add, all cores; upload, 4)\n"
        "  --keep-originals     add stores the files too, beside their indexes\n"
        "  --max-unpacked SIZE  add takes no more than this out of all archives together\n"
        "  --server URL         the server (default for upload: $FAULTLINE_SERVER)\n"
        "  --token TOKEN        its token (default: $FAULTLINE_TOKEN)\n"
        "  --with-sources       upload sends the source files too, for context in frames\n",
    .run = run};
