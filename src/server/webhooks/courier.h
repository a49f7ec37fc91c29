/* The thread that looks for spikes and has alerts sent. Several processes may each have one. */
#pragma once

#include "server/inbox/inbox.h"

typedef struct fl_courier fl_courier;

fl_courier *fl_courier_start(const fl_server *server, fl_error *error);

/* A webhook has changed, so both are due at once. */
void fl_courier_prompt(fl_courier *courier);

/* Cuts short the attempts that are under way. It may still be prompted until it is freed. */
void fl_courier_stop(fl_courier *courier);
