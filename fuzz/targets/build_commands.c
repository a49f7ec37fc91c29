/* A build log, compilation database, SwiftPM manifest, .d file or ninja log; then a NUL and what
 * every response file holds. */
#include "io/unpack.h"
#include "reload/commands/includes.h"
#include "reload/commands/readers.h"
#include "reload/commands/rewrite.h"
#include "support/checks.h"
#include "support/target.h"

#define FOLDER "/shop"
#define BUILD_FILE FOLDER "/.ninja_deps"

static fl_str build_file, response_file;

/* Takes the place of fl_file_read, so that no input can name a real file. */
// NOLINTNEXTLINE(*-reserved-identifier, *-identifier-naming, cert-dcl*)
bool __wrap_fl_file_read(const char *path, size_t limit, fl_buffer *contents, fl_error *error) {
    (void)limit;
    fl_str text = strcmp(path, BUILD_FILE) == 0 ? build_file : response_file;
    fl_put_str(contents, text);
    return text.len || fl_fail(error, "%s: no such file", path);
}

static void touch(void *context, fl_str path) {
    (void)context;
    fuzz_touch(path);
}

static void use(const fl_build_command *command) {
    const fl_rewrite rewrite = {"a.o", "a.d", (const char *const[]){"-fPIC", NULL}};
    fl_arena arena = {0};
    /* A Swift command is rewritten by running it. */
    if (command->kind != FL_SOURCE_SWIFT) {
        fl_command_rewrite(command, &rewrite, &arena, &(fl_arguments){0}, NULL);
    }
    fl_scan_includes(command, touch, NULL);
    fl_arena_free(&arena);
}

static void read_commands(fl_command_reader *read) {
    fl_command_table table = {.program = "Shop"};
    fl_error error = {{0}};
    if (fuzz_check_outcome(read(&table, BUILD_FILE, &error), &error) && table.commands.count) {
        use(table.commands.items[0]);
        fl_table_borrow(&table, FOLDER "/New.xib", NULL);
        fl_table_borrow(&table, FOLDER "/New.swift", NULL);
    }
    fl_table_free(&table);
}

static void read_ninja_log(void) {
    fl_ninja_log log;
    fl_ninja_log_read(&log, FOLDER);
    fl_ninja_log_visit(&log, FOLDER "/a.o", touch, NULL);
    fl_ninja_log_free(&log);
}

void fuzz(fl_bytes input) {
    build_file = response_file = fl_bytes_as_str(input);
    if (fl_str_starts(build_file, "# ninja")) {
        read_ninja_log();
        return;
    }
    build_file = fl_str_next_part(&response_file, '\0');
    if (fl_str_starts(build_file, "[")) {
        read_commands(fl_read_compile_database);
    } else if (fl_str_starts(build_file, "client:")) {
        read_commands(fl_read_swiftpm_manifest);
    } else if (fl_str_starts(build_file, "a.o")) {
        fl_visit_dependency_file(BUILD_FILE, touch, NULL, NULL);
    } else if (!fl_is_compressed(input)) {
        read_commands(fl_read_build_log);
    }
}
