/* Giving a server the debug files and sources that a run's records need, patches included. */
#pragma once

#include "base/map.h"
#include "cli/server_call.h"
#include "wire/record_reader.h"

typedef struct {
    fl_server_access server;
    fl_map tried; /* by the hash of an image's id */
} fl_symbol_upload;

/* Tries, once, each of the program's own images that holds a frame. A failure is a warning. */
void fl_symbol_upload_for(fl_symbol_upload *upload, const fl_record *record);

void fl_symbol_upload_free(fl_symbol_upload *upload);
