/* A single server's data, opened to be read. */
#pragma once

#include "server/migrate/inventory.h"
#include "server/settings.h"
#include "server/token_files.h"
#include "triage/queue/message_table.h"
#include "triage/registry/registry.h"

typedef struct {
    fl_registry *registry;
    fl_event_store *events;
    fl_database *queue;
    fl_message_span backlog;
    fl_digest admin_token; /* empty without one in the folder, or if the settings give another */
    fl_upload_tokens upload_tokens;

    FL_VEC(fl_inventory) projects;
    /* Below 2^63. Another installation has another, and so has this one once it has changed. */
    uint64_t fingerprint;
} fl_installation;

/* No server can use the data folder until this process ends. Close it whatever the result. */
bool fl_installation_open(fl_installation *installation, fl_settings *settings, fl_error *error);
void fl_installation_close(fl_installation *installation);
