/* The commands, each defined in the file of its name. */
#pragma once

#include "cli/command.h"

/* The group of them all, whose name is empty. */
extern const fl_command fl_root_command;

extern const fl_command fl_symbolicate_command, fl_atos_command, fl_symbolicatecrash_command;
extern const fl_command fl_symbols_command, fl_symbols_sort_command, fl_symbols_gc_command;
extern const fl_command fl_index_command, fl_demangle_command;
extern const fl_command fl_run_command, fl_reload_command, fl_patch_command;
extern const fl_command fl_compile_commands_command, fl_record_command;
extern const fl_command fl_serve_command, fl_tokens_command, fl_backup_command;
extern const fl_command fl_dead_letters_command, fl_migrate_command, fl_convert_download_command;
extern const fl_command fl_completion_command, fl_complete_command;
