/* The crash file of a request to /symbolicate-any, which lies at a URL. */
#pragma once

#include "base/buffer.h"
#include "io/json.h"
#include "server/server.h"

/* A zeroed one stands for none. */
typedef struct {
    fl_buffer url, authorization;
    fl_bytes contents; /* once it is fetched */
} fl_stored_file;

/* Reads the request's `symbolicate` object. Free the file whatever the result. */
bool fl_stored_file_read(fl_stored_file *file, fl_json json, fl_error *error);

/* Waits for the network, and keeps to the rules for a request's own sources. */
bool fl_stored_file_fetch(fl_stored_file *file, const fl_server *server, fl_error *error);

void fl_stored_file_free(fl_stored_file *file);
