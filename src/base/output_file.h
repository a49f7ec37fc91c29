/* A file that appears whole or not at all: written beside its target, then renamed over it.
 * A device or pipe cannot be replaced, and is written directly. */
#pragma once

#include "base/buffer.h"

typedef struct {
    const char *name; /* as the caller spelled it */
    char *target;     /* with links resolved */
    fl_buffer temporary_path;
    int descriptor;
    int first_errno;
} fl_output_file;

/* After success, exactly one of commit and abandon must follow. */
bool fl_output_file_open(fl_output_file *file, const char *path, fl_error *error);
/* A failure here is reported by the commit. */
void fl_output_file_write(fl_output_file *file, fl_str data);
/* Not so for a device or pipe. */
bool fl_output_file_can_rewind(const fl_output_file *file);
/* The next write replaces the first bytes. */
void fl_output_file_rewind(fl_output_file *file);
bool fl_output_file_commit(fl_output_file *file, fl_error *error);
void fl_output_file_abandon(fl_output_file *file);

/* Opens, writes and commits. */
bool fl_output_file_put(const char *path, fl_str contents, fl_error *error);
