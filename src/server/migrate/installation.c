#include "server/migrate/installation.h"

#include "base/file.h"
#include "io/folder.h"
#include "server/data_folder.h"
#include "server/migrate/registry_copy.h"
#include "store/layout.h"
#include "triage/events/sqlite_events.h"
#include "triage/registry/projects.h"

enum { MAX_TOKEN_FILE_SIZE = 4096 };

/* Opening a database that is not there would make an empty one. */
static const char *find_database(fl_settings *settings, const char *name, fl_error *error) {
    const char *path =
        fl_arena_printf(&settings->arena, "%s/" FL_INBOX_FOLDER "/%s", settings->data, name).ptr;
    bool ok = (path || fl_fail_memory(error)) &&
              (fl_is_file(path) ||
               fl_fail(error, "%s: not found: name a folder that a single server has used", path));
    return ok ? path : NULL;
}

static bool open_databases(fl_installation *self, fl_settings *settings, fl_error *error) {
    const char *registry = find_database(settings, FL_REGISTRY_FILE, error);
    const char *events = registry ? find_database(settings, FL_EVENTS_FILE, error) : NULL;
    const char *queue = events ? find_database(settings, FL_QUEUE_FILE, error) : NULL;
    return queue && (self->registry = fl_registry_open(registry, error)) &&
           (self->events = fl_sqlite_events_open(events, error)) &&
           (self->queue = fl_message_table_open(queue, &self->backlog, error));
}

static bool read_admin_token(fl_installation *self, fl_settings *settings, fl_error *error) {
    const char *path =
        fl_arena_printf(&settings->arena, "%s/" FL_ADMIN_TOKEN_FILE, settings->data).ptr;
    fl_buffer file = {0};
    bool ok = (path || fl_fail_memory(error)) &&
              (!fl_is_file(path) || fl_file_read(path, MAX_TOKEN_FILE_SIZE, &file, error));
    fl_str secret = fl_str_trim(fl_buffer_str(&file));
    if (ok && secret.len && (!settings->token || fl_str_eq(secret, fl_str_of(settings->token)))) {
        ok = fl_digest_of(FL_SHA256, secret, &self->admin_token, error);
    }
    fl_buffer_free(&file);
    return ok;
}

static bool count_entry(void *count, const char *path) {
    (void)path;
    ++*(size_t *)count;
    return true;
}

/* sentry-cli has been promised that these are indexed, and will not send them again. */
static bool check_no_uploads_wait(fl_settings *settings, fl_error *error) {
    const char *path = fl_arena_printf(&settings->arena, "%s/uploads/pending", settings->data).ptr;
    size_t count = 0;
    return (path || fl_fail_memory(error)) &&
           (!fl_is_folder(path) || fl_folder_visit(path, count_entry, &count, error)) &&
           (!count || fl_fail(error,
                              "%s: uploads wait to be indexed: run the server until its metric "
                              "faultline_upload_backlog is 0",
                              path));
}

static bool take_inventories(fl_installation *self, fl_arena *arena, fl_error *error) {
    fl_projects projects;
    bool ok = fl_registry_projects(self->registry, arena, &projects, error);
    for (size_t i = 0; ok && i < projects.count; i++) {
        fl_inventory inventory;
        ok = fl_inventory_take(self->events, projects.items[i].id, &inventory, error) &&
             (fl_vec_push(&self->projects, inventory) || fl_fail_memory(error));
    }
    return ok;
}

static bool take_fingerprint(fl_installation *self, fl_error *error) {
    fl_sql *sql = fl_sql_begin(self->registry, FL_SQL_READ, error);
    uint64_t checksum =
        fl_checksum_with(fl_registry_checksum(sql), FL_BYTES_OF(self->backlog.bytes));
    for (size_t i = 0; i < self->projects.count; i++) {
        checksum = fl_checksum_with(checksum, FL_BYTES_OF(self->projects.items[i]));
    }
    for (size_t i = 0; i < self->upload_tokens.count; i++) {
        checksum = fl_checksum_with(checksum, fl_token_id(&self->upload_tokens.items[i]));
    }
    self->fingerprint = checksum >> 1;
    return fl_sql_end(sql, error);
}

bool fl_installation_open(fl_installation *installation, fl_settings *settings, fl_error *error) {
    *installation = (fl_installation){0};
    return fl_data_folder_find(settings, error) && fl_data_folder_lock(settings->data, error) &&
           open_databases(installation, settings, error) &&
           fl_store_check_version(settings->store, error) &&
           check_no_uploads_wait(settings, error) &&
           read_admin_token(installation, settings, error) &&
           fl_upload_tokens_load(settings->data, &installation->upload_tokens, error) &&
           take_inventories(installation, &settings->arena, error) &&
           take_fingerprint(installation, error);
}

void fl_installation_close(fl_installation *installation) {
    fl_database_close(installation->registry);
    fl_database_close(installation->queue);
    if (installation->events) {
        installation->events->close(installation->events);
    }
    fl_vec_free(&installation->upload_tokens);
    fl_vec_free(&installation->projects);
}
