#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/reload_session.h"
#include "cli/run/child.h"
#include "cli/run/injection.h"
#include "cli/run/outbox.h"
#include "cli/run/record_watch.h"
#include "cli/run/reloader.h"
#include "cli/run/simulator.h"
#include "io/folder.h"
#include "store/layout.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    char *const *program, *const *command;
    const char *keep_folder, *source_root;
    const char *simulator; /* then the program is a bundle id */
    bool is_guarded, reloads;
    fl_reloader reloader;

    fl_arena arena;
    const char *scratch;
    fl_finder finder;
    fl_record_watch watch;
    fl_symbol_upload upload;
    fl_outbox outbox;
    bool has_unsent;
} run_state;

static const fl_option symbols_option = {
    "--symbols", 's', "PATH",
    "debug files that are not in or beside the program's own; repeatable"};
static const fl_option guard_option = {
    "--guard", 0, NULL, "turn the common Objective-C crashes into reports, and go on"};
static const fl_option reload_option = {"--reload", 0, NULL,
                                        "load each source file into the program as it is saved"};
static const fl_option simulator_option = {
    "--simulator", 0, "UDID", "PROGRAM is the bundle id of an app in this iOS simulator"};
static const fl_option keep_option = {
    "--keep", 0, "DIR", "save records and patches there, for `faultline symbolicate`"};
static const fl_option dsn_option = {"--dsn", 0, "URL",
                                     "also send each record to this inbox or Sentry project"};
static const fl_option upload_option = {
    "--upload", 0, NULL, "give $FAULTLINE_SERVER the symbols and sources that records need"};
static const fl_option version_option = {
    "--app-version", 0, "TEXT", "the program's version, by which the inbox tells releases apart"};

/* Its path is absolute, as the program may change its working folder. */
static bool make_scratch(run_state *s, fl_error *error) {
    fl_buffer made = {0};
    bool ok = fl_make_temporary_folder(&made, NULL, error);
    char *whole = ok ? realpath(fl_buffer_cstring(&made), NULL) : NULL;
    ok = ok && (whole || fl_fail_errno(error, fl_buffer_cstring(&made)));
    s->scratch = ok ? fl_arena_str(&s->arena, fl_str_of(whole)).ptr : NULL;
    free(whole);
    fl_buffer_free(&made);
    return ok && (s->scratch || fl_fail_memory(error));
}

static bool prepare_printing(run_state *s, fl_error *error) {
    s->watch.finder = &s->finder;
    s->watch.options = (fl_symbolicate_options){.explains = true, .is_brief = true};
    if (s->source_root) {
        s->watch.options.sources = fl_source_tree_open(s->source_root, error);
    }
    return (!s->source_root || s->watch.options.sources) &&
           fl_finder_use_places(&s->finder, NULL, error) &&
           (!s->keep_folder || fl_make_folders(s->keep_folder, error));
}

static bool inject(run_state *s, const char *library, const char *sdk_folder, fl_error *error) {
    const fl_session_options *reload = &s->reloader.options;
    const char *version = s->outbox.app_version;
    fl_warn_if_not_injectable(s->program[0], library, s->reloads);
    return fl_preload(library, s->scratch, error) &&
           fl_set_variable(FL_INJECTED_FOLDER_VARIABLE, sdk_folder, error) &&
           (!version || fl_set_variable(FL_INJECTED_VERSION_VARIABLE, version, error)) &&
           (!s->is_guarded || fl_set_variable(FL_INJECTED_GUARD_VARIABLE, "1", error)) &&
           (!s->reloads || fl_inject_agent(s->scratch, reload->pairing_folder,
                                           reload->forbids_code_writes, error));
}

static bool inject_into_simulator(run_state *s, const char *sdk_folder, fl_error *error) {
    fl_simulator_run launch = {.device = s->simulator,
                               .sdk_folder = sdk_folder,
                               .app_version = s->outbox.app_version,
                               .is_guarded = s->is_guarded,
                               .pairing_folder = s->reloader.options.pairing_folder,
                               .never_writes_code = s->reloader.options.forbids_code_writes};
    s->command = fl_simulator_prepare(&launch, s->program, &s->arena, error);
    return s->command != NULL;
}

static bool prepare(run_state *s, fl_error *error) {
    if (!prepare_printing(s, error) || !make_scratch(s, error)) {
        return false;
    }
    const char *sdk_folder = fl_arena_printf(&s->arena, "%s/sdk", s->scratch).ptr;
    s->watch.folder = fl_arena_printf(&s->arena, "%s/sdk/records", s->scratch).ptr;
    s->outbox.folder = fl_arena_printf(&s->arena, "%s/unsent", s->scratch).ptr;
    if (!sdk_folder || !s->watch.folder || !s->outbox.folder) {
        return fl_fail_memory(error);
    }
    s->watch.copy_folders[0] = s->keep_folder;
    s->watch.copy_folders[1] = s->outbox.dsn ? s->outbox.folder : NULL;

    if (s->simulator) {
        s->reloader.options.app =
            fl_simulator_find_app(s->simulator, s->program[0], &s->arena, error);
    }
    if (!s->reloader.options.app ||
        (s->reloads &&
         !fl_reloader_start(&s->reloader, s->scratch, s->keep_folder, &s->arena, error))) {
        return false;
    }

    fl_buffer path = {0};
    const char *library = fl_find_injected_library(&path, error);
    bool ok = library && (!s->outbox.dsn || fl_outbox_open(&s->outbox, library, error)) &&
              fl_make_folders(sdk_folder, error) &&
              (s->simulator ? inject_into_simulator(s, sdk_folder, error)
                            : inject(s, library, sdk_folder, error));
    fl_buffer_free(&path);
    return ok;
}

static void take_records(void *context) {
    run_state *s = context;
    fl_record_watch_take(&s->watch);
    if (s->outbox.dsn) {
        fl_outbox_tend(&s->outbox, s->watch.record_count);
    }
}

static bool is_crash_signal(int number) {
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
           number == SIGABRT || number == SIGTRAP || number == SIGSYS;
}

static void conclude(run_state *s, int status) {
    fl_record_watch_take(&s->watch);
    bool had_session = s->watch.record_count || !fl_could_not_start(status);
    s->has_unsent = s->outbox.dsn && had_session &&
                    !fl_outbox_close(&s->outbox, s->program[0], WIFEXITED(status));
    if (WIFSIGNALED(status) && is_crash_signal(WTERMSIG(status)) && !s->watch.crash_count) {
        fl_complain("%s died of signal %d (%s) and left no record: the SDK was not loaded or not "
                    "yet started, or the program blocked the signal or replaced its handler: run "
                    "it in a debugger",
                    s->program[0], WTERMSIG(status), strsignal(WTERMSIG(status)));
    }
}

static void free_state(run_state *s) {
    fl_reloader_stop(&s->reloader);
    if (s->scratch && !s->has_unsent) {
        fl_remove_tree(s->scratch);
    }
    fl_source_tree_close(s->watch.options.sources);
    fl_record_watch_free(&s->watch);
    fl_symbol_upload_free(&s->upload);
    fl_finder_free(&s->finder);
    fl_arena_free(&s->arena);
}

static int run(const fl_call *call) {
    run_state s = {.program = call->operands,
                   .command = call->operands,
                   .keep_folder = fl_value_of(call, &keep_option),
                   .source_root = fl_value_of(call, &fl_source_root_option),
                   .simulator = fl_value_of(call, &simulator_option),
                   .is_guarded = fl_is_given(call, &guard_option),
                   .reloads = fl_is_given(call, &reload_option),
                   .reloader.options = fl_session_options_of(call),
                   .upload.server = {getenv("FAULTLINE_SERVER"), getenv("FAULTLINE_TOKEN")},
                   .outbox = {.dsn = fl_value_of(call, &dsn_option),
                              .app_version = fl_value_of(call, &version_option)}};
    s.watch.upload = fl_is_given(call, &upload_option) ? &s.upload : NULL;
    const fl_session_options *reload = &s.reloader.options;
    if (!s.reloads && (reload->build_path || reload->forbids_code_writes || reload->reruns_tests)) {
        return fl_wrong_usage(call->command,
                              "-p, --no-code-writes and --rerun-tests go with --reload");
    }
    if (s.watch.upload && (!s.upload.server.url || !s.upload.server.token)) {
        return fl_wrong_usage(call->command,
                              "--upload needs $FAULTLINE_SERVER and $FAULTLINE_TOKEN");
    }
    if (!call->operand_count) {
        return fl_wrong_usage(call->command, "no program given");
    }
    fl_error error;
    int wait_status = 0;
    fl_finder_init(&s.finder);
    bool ok = fl_search_given_paths(call, &symbols_option, &s.finder, &error) &&
              prepare(&s, &error) &&
              fl_run_child(s.command, take_records, &s, &wait_status, &error);
    if (ok) {
        conclude(&s, wait_status);
    }
    free_state(&s);
    return ok ? fl_end_like(wait_status) : fl_bad_input(&error);
}

const fl_command fl_run_command = {
    .name = "run",
    .summary = "Run any program, and print its crashes with files and lines",
    .usage = "[--guard] [--reload] [OPTION]... -- PROGRAM [ARGUMENT]...",
    .about = "The crash SDK is injected into the unmodified program and its children. Reports go "
             "to stderr, and the command ends as the program did.",
    .examples = FL_LIST(char, "faultline run --source-root . -- ./server --port 8080",
                        "faultline run --guard --reload -p build -- build/shop"),
    .options =
        FL_LIST(fl_option, &symbols_option, &fl_source_root_option, &guard_option, &reload_option,
                &fl_build_option, &fl_no_code_writes_option, &fl_rerun_tests_option,
                &simulator_option, &keep_option, &dsn_option, &upload_option, &version_option),
    .style = FL_OPTIONS_FIRST,
    .operand = "PROGRAM",
    .run = run};
