/* A file of reports in any format that `symbolicate` reads, or a zip of them. */
#pragma once

#include "server/inbox/inbox.h"

fl_inbox_handler fl_accept_reports;
