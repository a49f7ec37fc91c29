/* The build side's end of the connection to an app's agent. The app listens, so after a relaunch
 * one connects again. One thread at a time may use a connection. */
#pragma once

#include "base/arena.h"
#include "wire/reload_pairing.h"
#include "wire/reload_plan.h"
#include "wire/reload_process.h"

typedef struct fl_connection fl_connection;

typedef struct {
    uint64_t pid;
    uint16_t port;       /* on 127.0.0.1 */
    const char *program; /* its executable */
} fl_listening_app;

typedef FL_VEC(fl_listening_app) fl_listening_apps;

/* Appends the live apps that have left a note in a pairing folder, newest first. Cheap to poll. */
bool fl_find_listening_apps(const char *folder, fl_arena *arena, fl_listening_apps *apps,
                            fl_error *error);

/* Both give NULL on failure. The second takes a connected socket, such as usbmuxd's, for its own.
 */
fl_connection *fl_connection_open(const char *host, uint16_t port, const fl_secret *secret,
                                  fl_error *error);
fl_connection *fl_connection_adopt(int socket, const fl_secret *secret, fl_error *error);
void fl_connection_close(fl_connection *connection);

/* As it was at connection, or at the last refresh, which ends the life of the one before. */
const fl_process *fl_connection_process(const fl_connection *connection);
bool fl_connection_refresh(fl_connection *connection, fl_error *error);

/* For poll: between requests it turns readable only when the app has gone. */
int fl_connection_socket(const fl_connection *connection);
/* Tells an app that has gone from one that refused a request. */
bool fl_connection_is_lost(const fl_connection *connection);

/* Sets aside `size` bytes of address space, aligned to 64 KB, as close to `near` as is free. */
bool fl_connection_reserve(fl_connection *connection, uint64_t near, uint64_t size, uint64_t *start,
                           fl_error *error);

bool fl_connection_read(fl_connection *connection, uint64_t address, void *out, size_t size,
                        fl_error *error);

typedef struct {
    uint64_t slide; /* of the patch */
    fl_str remarks; /* lines from the plan's tasks, which last until the next request */
} fl_applied;

/* Returns once the new code is in place. After a refusal the app runs as it did, but a library that
 * was loaded stays so: never use a fixed range twice. */
bool fl_connection_apply(fl_connection *connection, const fl_plan *plan, fl_applied *applied,
                         fl_error *error);
