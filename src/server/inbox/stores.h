/* Opening the queue, the event store and the registry that the settings ask for. */
#pragma once

#include "server/inbox/inbox.h"

/* Close them whatever the result. */
bool fl_inbox_open_stores(fl_inbox *inbox, fl_settings *settings, fl_error *error);

/* Answers the requests that wait for the queue. */
void fl_inbox_close_queue(fl_inbox *inbox);
void fl_inbox_close_stores(fl_inbox *inbox);
