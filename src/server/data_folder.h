/* The server's data folder. docs/server.md lists what it holds. Errors name the path. */
#pragma once

#include "server/settings.h"

#define FL_DATA_VERSION_FILE "faultline-data"
#define FL_ADMIN_TOKEN_FILE "admin-token"
#define FL_UPLOAD_TOKENS_FILE "tokens.json"
#define FL_INBOX_FOLDER "inbox" /* which holds the next three */
#define FL_QUEUE_FILE "queue.sqlite"
#define FL_EVENTS_FILE "events.sqlite"
#define FL_REGISTRY_FILE "registry.sqlite"

/* Makes the data, store and cache folders, and sets their absolute paths in the settings. No other
 * server can use the data folder until this process ends. */
bool fl_data_folder_open(fl_settings *settings, fl_error *error);

/* Sets the paths of a data folder that exists, and may be in use, and of its store. */
bool fl_data_folder_find(fl_settings *settings, fl_error *error);

/* Keeps servers out of it until this process ends. */
bool fl_data_folder_lock(const char *data, fl_error *error);

/* Replaces a file in the data folder, whole and so that it outlasts a loss of power. */
bool fl_data_folder_write(const char *data, const char *name, fl_str contents, fl_error *error);
