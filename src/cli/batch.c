#include "cli/batch.h"

#include "base/file.h"
#include "base/output_file.h"
#include "base/path.h"
#include "cli/command.h"
#include "cli/progress.h"
#include "console/colour.h"
#include "io/heap.h"
#include "io/parallel.h"
#include "report/read/read.h"
#include "report/read/report_files.h"
#include "store/search.h"

#include <unistd.h>

/* How far workers may run ahead of the oldest unfinished report, which bounds memory. */
enum { WINDOW = 2 * FL_MAX_THREADS };

enum { FETCH_SECONDS = 60 * 60 };

typedef struct {
    fl_outcome outcome;
    char *failure;
    bool is_done, is_good, is_foreign;
} slot;

typedef struct {
    const fl_batch *batch;
    fl_finder *finder;
    fl_open_files fetched_files;
    fl_report_files inputs;
    fl_output_file file;
    fl_progress progress;
    fl_batch_summary summary;

    pthread_mutex_t lock;
    pthread_cond_t window_moved;
    size_t printed, succeeded;
    bool needs_line_end, output_is_broken, container_has_report;
    fl_map said_warnings;
    slot slots[WINDOW];
} run;

static const char *display_name(const char *path) {
    return strcmp(path, "-") == 0 ? "stdin" : path;
}

static void emit(run *r, fl_str text) {
    fl_error error;
    if (r->batch->output) {
        fl_output_file_write(&r->file, text);
    } else if (!r->output_is_broken && !fl_write_report(STDOUT_FILENO, text)) {
        fl_fail_errno(&error, "stdout");
        fl_bad_input(&error);
        r->output_is_broken = r->summary.has_failure = true;
    }
}

/* Reports of one app lack the same symbols, so each lack is told once. */
static void warn(run *r, const char *path, fl_str warnings) {
    r->summary.lacks_symbols |= warnings.len > 0;
    while (warnings.len) {
        fl_str line = fl_str_next_part(&warnings, '\n');
        if (!fl_map_get(&r->said_warnings, fl_str_hash(line))) {
            fl_map_put(&r->said_warnings, fl_str_hash(line), 1);
            fl_progress_hide(&r->progress);
            fl_warn("%s: %.*s", display_name(path), FL_STR_ARG(line));
        }
    }
}

static void print_outcome(run *r, const char *path, const slot *done) {
    if (r->progress.is_visible && !r->batch->output && isatty(STDOUT_FILENO)) {
        fl_progress_hide(&r->progress);
    }
    fl_str output = fl_buffer_str(&done->outcome.output);
    if (r->succeeded++ && r->batch->options.format == FAULTLINE_FORMAT_TEXT) {
        emit(r, r->needs_line_end ? FL_STR("\n\n") : FL_STR("\n"));
    }
    emit(r, output);
    r->needs_line_end = !fl_str_ends(output, "\n");
    r->summary.named_frames += done->outcome.named_frames;
    if (r->batch->is_verbose) {
        fl_note("%s: %zu frames named", display_name(path), done->outcome.named_frames);
    }
    warn(r, path, fl_buffer_str(&done->outcome.warnings));
}

static void fail(run *r, const char *subject, const char *message) {
    fl_progress_hide(&r->progress);
    fl_complain("%s%s", subject, message);
    r->summary.has_failure = true;
}

/* A file that fails may have had good reports before the bad one. */
static void print_slot(run *r, const fl_report_file *file, const slot *done) {
    if (done->is_good || (done->outcome.output.len && !done->outcome.output.failed)) {
        print_outcome(r, file->path, done);
    }
    if (!done->is_good && !done->is_foreign) {
        fail(r, "", done->failure ? done->failure : "out of memory");
    }
    r->container_has_report |= file->container && !done->is_foreign;
    if (file->is_last && !r->container_has_report) {
        fail(r, file->container, ": holds no crash report");
    }
    r->container_has_report &= !file->is_last;
}

static bool shows_source(const fl_symbolicate_options *options) {
    return options->format == FAULTLINE_FORMAT_JSON || options->explains;
}

static bool symbolicate(run *r, fl_str contents, fl_outcome *outcome, fl_error *error) {
    const fl_symbolicate_options *options = &r->batch->options;
    fl_search search = fl_search_of((fl_search_plan){.local = &r->finder->provider,
                                                     .files = &r->fetched_files,
                                                     .fetcher = r->batch->fetcher,
                                                     .sources = &r->batch->sources,
                                                     .wants_bundles = shows_source(options)});
    bool ok = fl_symbolicate(&search.provider, contents, options, outcome, error);
    while (search.provider.awaits_fetch) {
        fl_outcome_free(outcome);
        ok = fl_search_fetch(&search, FETCH_SECONDS)
                 ? fl_symbolicate(&search.provider, contents, options, outcome, error)
                 : fl_fail_memory(error);
    }
    fl_search_free(&search);
    return ok;
}

static slot process(run *r, const fl_report_file *file) {
    slot result = {.is_done = true, .is_foreign = !file->path};
    if (!file->path || file->problem) {
        result.failure = file->problem ? strdup(file->problem) : NULL;
        return result;
    }
    fl_buffer storage = {0};
    fl_error error;
    if (file->contents.ptr || fl_file_read(file->path, FL_MAX_REPORT_SIZE, &storage, &error)) {
        fl_str contents = fl_str_or(file->contents, fl_buffer_str(&storage));
        result.is_good = symbolicate(r, contents, &result.outcome, &error) ||
                         fl_fail_in(&error, display_name(file->path));
        result.is_foreign = !result.is_good && file->container &&
                            !fl_has_report_suffix(fl_str_of(file->path)) &&
                            fl_is_foreign_to_reports(contents);
    }
    result.failure = result.is_good ? NULL : strdup(error.message);
    fl_buffer_free(&storage);
    return result;
}

static void work(void *context, unsigned worker, size_t index) {
    (void)worker;
    run *r = context;
    pthread_mutex_lock(&r->lock);
    while (index >= r->printed + WINDOW) {
        pthread_cond_wait(&r->window_moved, &r->lock);
    }
    pthread_mutex_unlock(&r->lock);
    slot result = process(r, &r->inputs.list.items[index]);
    pthread_mutex_lock(&r->lock);
    r->slots[index % WINDOW] = result;
    for (; r->slots[r->printed % WINDOW].is_done; r->printed++) {
        slot *done = &r->slots[r->printed % WINDOW];
        print_slot(r, &r->inputs.list.items[r->printed], done);
        fl_outcome_free(&done->outcome);
        free(done->failure);
        *done = (slot){0};
    }
    fl_progress_show(&r->progress, r->printed);
    pthread_cond_broadcast(&r->window_moved);
    pthread_mutex_unlock(&r->lock);
}

fl_batch_summary fl_batch_run(const fl_batch *batch, fl_finder *finder) {
    fl_error error;
    run r = {.batch = batch,
             .finder = finder,
             .lock = PTHREAD_MUTEX_INITIALIZER,
             .window_moved = PTHREAD_COND_INITIALIZER};
    if (batch->output && !fl_output_file_open(&r.file, batch->output, &error)) {
        fl_bad_input(&error);
        return (fl_batch_summary){.has_failure = true};
    }
    for (size_t i = 0; i < batch->report_count; i++) {
        fl_report_files_add(&r.inputs, batch->reports[i]);
    }
    size_t count = r.inputs.list.count;
    if (count > 1) {
        fl_heap_keep_freed(32 << 20);
    }
    r.progress = fl_progress_start(count, "reports");
    fl_progress_show(&r.progress, 0);
    finder->omits_source_bundles = !shows_source(&batch->options);
    fl_open_files_init(&r.fetched_files);
    fl_parallel_for(count, fl_thread_count(batch->threads, count), work, &r);
    fl_open_files_free(&r.fetched_files);
    fl_progress_hide(&r.progress);
    if (r.inputs.is_out_of_memory) {
        fail(&r, "", "out of memory while listing the reports");
    }
    fl_report_files_free(&r.inputs);
    fl_map_free(&r.said_warnings);
    if (batch->output && !r.succeeded) {
        fl_output_file_abandon(&r.file);
    } else if (batch->output && !fl_output_file_commit(&r.file, &error)) {
        fl_bad_input(&error);
        r.summary.has_failure = true;
    }
    return r.summary;
}

void fl_batch_search_beside(const fl_batch *batch, fl_finder *finder) {
    fl_map searched = {0};
    fl_buffer folder = {0};
    for (size_t i = 0; i < batch->report_count; i++) {
        fl_str path = fl_str_of(batch->reports[i]);
        fl_str name =
            fl_path_dirname(fl_str_drop_last(path, path.len > 1 && fl_str_ends(path, "/")));
        if (fl_is_report_container(batch->reports[i])) {
            fl_error no_debug_file;
            fl_finder_add_path(finder, batch->reports[i], &no_debug_file);
        }
        if (strcmp(batch->reports[i], "-") != 0 && !fl_map_get(&searched, fl_str_hash(name))) {
            fl_map_put(&searched, fl_str_hash(name), 1);
            folder.len = 0;
            fl_put_str(&folder, name);
            fl_finder_add_bundles_in(finder, fl_buffer_cstring(&folder));
        }
    }
    fl_map_free(&searched);
    fl_buffer_free(&folder);
}
