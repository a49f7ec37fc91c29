/* The files that may be reports, once folders and zips have been opened. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/vec.h"

typedef struct {
    const char *path;      /* for a zip's member, the zip's and then its own */
    fl_str contents;       /* of a zip's member; otherwise its pointer is NULL */
    const char *problem;   /* a whole message, when it could not be listed or unpacked */
    const char *container; /* the argument that it was found in, or NULL when it is one itself */
    bool is_last;          /* of its container */
} fl_report_file;

/* A zeroed one is empty. */
typedef struct {
    FL_VEC(fl_report_file) list;
    fl_arena arena;
    /* If set, the `contents` of a zip's member are what this makes of them, to save memory. */
    void (*put_packed)(fl_buffer *out, fl_str contents);
    uint64_t unpacked_size;
    bool is_out_of_memory;
} fl_report_files;

/* Whether the path is a folder or a zip. */
bool fl_is_report_container(const char *path);

/* Adds the file itself, or those in it that may be reports, in the order of their paths. A
 * container with none gives one entry that has no path. */
void fl_report_files_add(fl_report_files *files, const char *argument);

/* Likewise for a zip in memory, whose reports may come to `limit` bytes. */
void fl_report_files_add_zip(fl_report_files *files, const char *name, fl_bytes zip,
                             uint64_t limit);
void fl_report_files_free(fl_report_files *files);

/* Whether a file of this name was surely meant to be a report. */
bool fl_has_report_suffix(fl_str path);
