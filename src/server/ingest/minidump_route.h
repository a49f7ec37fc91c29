/* What Breakpad and Crashpad send to Sentry's minidump endpoint. It is queued as an envelope. */
#pragma once

#include "server/inbox/inbox.h"

fl_inbox_handler fl_accept_minidump;
