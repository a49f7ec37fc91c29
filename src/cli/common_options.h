/* Options that mean the same in several commands. */
#pragma once

#include "cli/command.h"
#include "store/finder.h"

extern const fl_option fl_help_option, fl_store_option, fl_threads_option, fl_format_option;
extern const fl_option fl_source_root_option, fl_one_source_option, fl_source_list_option;

/* Of hot reload. */
extern const fl_option fl_build_option, fl_no_code_writes_option, fl_rerun_tests_option;

/* Each of these is false when it has told of wrong usage. */
bool fl_read_threads(const fl_call *call, unsigned *threads); /* 0 when it is not given */
bool fl_read_format(const fl_call *call, bool *is_json);

/* Adds the path that each use of the option gives. */
bool fl_search_given_paths(const fl_call *call, const fl_option *option, fl_finder *finder,
                           fl_error *error);

/* With or without 0x. */
bool fl_parse_address(fl_str text, uint64_t *address);
