/* libarchive's functions. It is loaded at first use, which takes longer than a report does. */
#pragma once

#include "base/error.h"

#include <archive.h>
#include <archive_entry.h>

#define FL_LIBARCHIVE_FUNCTIONS(X)                                                                 \
    X(read_new)                                                                                    \
    X(read_free)                                                                                   \
    X(read_support_format_zip_seekable)                                                            \
    X(read_support_format_tar)                                                                     \
    X(read_support_format_cab)                                                                     \
    X(read_support_format_raw)                                                                     \
    X(read_support_filter_xz)                                                                      \
    X(read_support_filter_bzip2)                                                                   \
    X(read_open_memory)                                                                            \
    X(read_next_header)                                                                            \
    X(read_data)                                                                                   \
    X(entry_pathname)                                                                              \
    X(entry_filetype)                                                                              \
    X(entry_size)                                                                                  \
    X(error_string)

typedef struct {
#define DECLARE(name) __typeof__(archive_##name) *name; // NOLINT(bugprone-macro-parentheses)
    FL_LIBARCHIVE_FUNCTIONS(DECLARE)
#undef DECLARE
} fl_libarchive_functions;

/* Usable once fl_libarchive_load has succeeded. */
extern fl_libarchive_functions fl_libarchive;

bool fl_libarchive_load(fl_error *error);
