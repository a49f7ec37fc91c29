/* The routes by which crashes come in. */
#pragma once

#include "server/server.h"

/* What SDKs send by DSN, and the files that people send. */
extern const fl_server_part fl_ingest_part, fl_report_files_part;
