/* What Sentry's SDKs send by DSN. */
#pragma once

#include "server/inbox/inbox.h"

fl_inbox_handler fl_accept_envelope;

/* The older form: an event's JSON alone. */
fl_inbox_handler fl_accept_event;
