/* The thread that looks for spikes and sends alerts. Several processes may each have one. */
#pragma once

#include "server/inbox/inbox.h"

typedef struct fl_courier fl_courier;

fl_courier *fl_courier_start(const fl_server *server, fl_error *error);

/* A webhook has changed, so both are due at once. */
void fl_courier_prompt(fl_courier *courier);

/* Cuts short an attempt that is under way. It may still be prompted until it is freed. */
void fl_courier_stop(fl_courier *courier);
