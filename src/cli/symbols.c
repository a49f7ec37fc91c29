#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/progress.h"
#include "cli/symbols_listing.h"
#include "cli/symbols_upload.h"
#include "io/quantity.h"
#include "store/import.h"
#include "store/layout.h"
#include "store/survey.h"

static const fl_option originals_option = {"--keep-originals", 0, NULL,
                                           "store the files too, beside their indexes"};
static const fl_option unpacked_option = {"--max-unpacked", 0, "SIZE",
                                          "take no more than this out of all archives together"};
static const fl_option server_option = {"--server", 0, "URL",
                                        "the server; upload's default is $FAULTLINE_SERVER"};
static const fl_option token_option = {"--token", 0, "TOKEN",
                                       "its token (default: $FAULTLINE_TOKEN)"};
static const fl_option sources_option = {"--with-sources", 0, NULL,
                                         "send the source files too, for context in frames"};

typedef struct {
    const fl_command *command;
    const char *store;
    const char *const *paths;
    size_t path_count;
    unsigned threads;
    uint64_t max_unpacked_size;
    fl_server_access server;
    bool is_json, keeps_originals, sends_sources;
} request;

typedef int action(const request *r, fl_listing *listing);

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
        return fl_wrong_usage(r->command, "add needs a PATH");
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
        return fl_wrong_usage(r->command, "list takes no PATH: check says what one holds");
    }
    fl_error error;
    if (!fl_list_store(listing, r->store, &error)) {
        return fl_bad_input(&error);
    }
    if (!listing->rows.count) {
        fl_note("%s: the store is empty; fill it with `faultline symbols add`", r->store);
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
            r->command,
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
        return fl_wrong_usage(r->command,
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

static bool read_request(const fl_call *call, request *r) {
    *r =
        (request){.command = call->command,
                  .paths = (const char *const *)call->operands,
                  .path_count = call->operand_count,
                  .server = {.url = fl_value_of(call, &server_option),
                             .token = fl_value_or_variable(call, &token_option, "FAULTLINE_TOKEN")},
                  .keeps_originals = fl_is_given(call, &originals_option),
                  .sends_sources = fl_is_given(call, &sources_option)};
    const char *size = fl_value_of(call, &unpacked_option);
    if (size && (!fl_parse_size(fl_str_of(size), &r->max_unpacked_size) || !r->max_unpacked_size)) {
        fl_wrong_usage(call->command, "--max-unpacked takes a size, such as 2GiB");
        return false;
    }
    return fl_read_format(call, &r->is_json) && fl_read_threads(call, &r->threads);
}

static int perform(const fl_call *call, action *act) {
    request r;
    if (!read_request(call, &r)) {
        return FL_EXIT_USAGE;
    }
    fl_buffer store = {0};
    fl_put_store_path(&store, fl_value_of(call, &fl_store_option));
    r.store = fl_buffer_cstring(&store);
    fl_listing listing = {0};
    int status = act(&r, &listing);
    fl_listing_free(&listing);
    fl_buffer_free(&store);
    return status;
}

static int run_add(const fl_call *call) {
    return perform(call, add);
}

static int run_list(const fl_call *call) {
    return perform(call, list);
}

static int run_check(const fl_call *call) {
    return perform(call, check);
}

static int run_upload(const fl_call *call) {
    return perform(call, upload);
}

#define ABOUT_PATHS                                                                                \
    "A PATH is a dSYM, binary, PDB, index, source map, mapping, folder, .xcarchive, .zip, .ipa, "  \
    "DeviceSupport folder or dyld shared cache."

static const fl_command add_command = {
    .name = "symbols add",
    .summary = "Index files into the store, where every report finds them",
    .usage = "[OPTION]... PATH...",
    .about = ABOUT_PATHS,
    .examples = FL_LIST(char, "faultline symbols add MyApp.xcarchive"),
    .options = FL_LIST(fl_option, &fl_store_option, &fl_format_option, &fl_threads_option,
                       &originals_option, &unpacked_option),
    .operand = "PATH",
    .run = run_add};

static const fl_command list_command = {
    .name = "symbols list",
    .summary = "Say what the store holds: lines, names only or nothing",
    .usage = "[OPTION]...",
    .examples = FL_LIST(char, "faultline symbols list --format json"),
    .options = FL_LIST(fl_option, &fl_store_option, &fl_format_option),
    .run = run_list};

static const fl_command check_command = {
    .name = "symbols check",
    .summary = "Say what files hold, or whether a server has them",
    .usage = "[--server URL] [OPTION]... [PATH]...",
    .about = ABOUT_PATHS " With none, the store is checked. The status is 1 if a file is unusable, "
                         "or if the server lacks its symbols.",
    .examples = FL_LIST(char, "faultline symbols check MyApp.app.dSYM",
                        "faultline symbols check --server https://crashes.example.com MyApp.ipa"),
    .options =
        FL_LIST(fl_option, &server_option, &token_option, &fl_store_option, &fl_format_option),
    .operand = "PATH",
    .run = run_check};

static const fl_command upload_command = {
    .name = "symbols upload",
    .summary = "Send files to a server, which confirms each UUID",
    .usage = "[--server URL] [--token TOKEN] [OPTION]... PATH...",
    .about = ABOUT_PATHS " Four files are sent at once, unless --threads is given.",
    .examples = FL_LIST(
        char, "faultline symbols upload --server https://crashes.example.com MyApp.xcarchive"),
    .options = FL_LIST(fl_option, &server_option, &token_option, &sources_option, &fl_format_option,
                       &fl_threads_option),
    .operand = "PATH",
    .run = run_upload};

const fl_command fl_symbols_command = {
    .name = "symbols",
    .summary = "Keep symbols in the store or on a server, and list them",
    .usage = "add|list|check|upload|sort|gc [ARGUMENT]...",
    .about = "Each action has --help, with its options.",
    .examples = FL_LIST(char, "faultline symbols add MyApp.xcarchive", "faultline symbols list"),
    .options = FL_LIST(fl_option, &fl_store_option, &fl_format_option, &fl_threads_option,
                       &token_option, &originals_option, &unpacked_option),
    .actions = FL_LIST(fl_command, &add_command, &list_command, &check_command, &upload_command,
                       &fl_symbols_sort_command, &fl_symbols_gc_command)};
