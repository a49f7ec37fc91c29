/* What the commands share: their table entry, exit statuses and messages. */
#pragma once

#include "base/buffer.h"

#include <getopt.h>

enum { FL_EXIT_DONE, FL_EXIT_BAD_INPUT, FL_EXIT_USAGE, FL_EXIT_MISSING_SYMBOLS };

typedef struct {
    const char *name, *summary, *usage, *help;
    int (*run)(int argc, char **argv);
} fl_command;

extern const fl_command fl_symbolicate_command, fl_atos_command, fl_symbolicatecrash_command,
    fl_symbols_command, fl_index_command, fl_demangle_command, fl_serve_command, fl_tokens_command;
extern const fl_command fl_run_command, fl_backup_command, fl_convert_download_command;
extern const fl_command fl_dead_letters_command, fl_migrate_command;
extern const fl_command fl_compile_commands_command, fl_record_command;
extern const fl_command fl_reload_command, fl_patch_command;

/* Actions of `symbols` that have options of their own. */
extern const fl_command fl_symbols_sort_command, fl_symbols_gc_command;

/* Prints "faultline: ..." as one line of stderr. */
FL_PRINTF(1) void fl_complain(const char *format, ...);

/* Each of these returns the exit status that goes with it. */
int fl_show_help(const fl_command *command);
FL_PRINTF(2) int fl_wrong_usage(const fl_command *command, const char *format, ...);
int fl_wrong_option(const fl_command *command, int getopt_result, char **argv);
int fl_bad_input(const fl_error *error);

/* Writes all of the buffer to stdout, and empties it. */
bool fl_flush_to_stdout(fl_buffer *output, fl_error *error);

/* Reads the value of --threads. */
bool fl_parse_thread_count(const char *text, unsigned *threads);
