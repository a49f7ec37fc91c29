/* Taking the records that appear in a folder, and printing them, symbolicated, on stderr. */
#pragma once

#include "cli/run/symbol_upload.h"
#include "store/finder.h"
#include "symbolicate/symbolicate.h"

typedef struct {
    const char *folder;
    const char *copy_folders[2]; /* each that is not NULL gets every record */
    fl_symbol_upload *upload;    /* or NULL */
    fl_finder *finder;
    fl_symbolicate_options options;

    /* These start as zero. */
    size_t record_count, crash_count;
    fl_map seen_images, said_warnings;
} fl_record_watch;

/* Prints and removes those that are finished. */
void fl_record_watch_take(fl_record_watch *watch);

void fl_record_watch_free(fl_record_watch *watch);
