/* The call in which sentry-cli lists its files and their chunks, and learns how far each is. */
#pragma once

#include "server/upload/state.h"

void fl_handle_assemble(fl_server *server, fl_http_request *request);
void fl_handle_assemble_artifacts(fl_server *server, fl_http_request *request);
