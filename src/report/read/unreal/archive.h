/* The file that Unreal Engine's crash reporter uploads: a list of files, compressed with zlib. */
#pragma once

#include "base/buffer.h"

enum { FL_MAX_UNREAL_FILES = 256 };

typedef enum {
    FL_UNREAL_MINIDUMP,
    FL_UNREAL_APPLE_REPORT,
    FL_UNREAL_CONTEXT,
    FL_UNREAL_LOG,
    FL_UNREAL_OTHER
} fl_unreal_file_kind;

typedef struct {
    fl_unreal_file_kind kind;
    fl_str name, contents;
} fl_unreal_file;

typedef struct {
    fl_unreal_file files[FL_MAX_UNREAL_FILES];
    size_t count;
} fl_unreal_archive;

/* It has no mark of its own, but no other report starts as zlib's data does. */
bool fl_may_be_unreal_archive(fl_bytes start);

/* The files are part of `storage`, which grows to at most `limit`. Errors give the cause only. */
bool fl_unreal_archive_open(fl_unreal_archive *archive, fl_bytes packed, uint64_t limit,
                            fl_buffer *storage, fl_error *error);

/* The first file of a kind, or nothing. */
fl_str fl_unreal_contents(const fl_unreal_archive *archive, fl_unreal_file_kind kind);
