#include "server/shared/part.h"

#include "server/metrics.h"
#include "server/shared/mirror.h"

static void catch_up(fl_file_supplier *self) {
    fl_mirror_catch_up((fl_sharing *)self, false);
}

static void supply(fl_file_supplier *self, const char *path) {
    fl_mirror_fill((fl_sharing *)self, path);
}

static void release(fl_server *server) {
    fl_sharing *sharing = server->sharing;
    if (!sharing) {
        return;
    }
    if (sharing->registry) {
        fl_database_close(sharing->registry);
    }
    fl_bucket_close(sharing->bucket);
    pthread_mutex_destroy(&sharing->mirror_lock);
    free(sharing);
    server->sharing = NULL;
}

static bool make_mirror(fl_settings *settings, fl_error *error) {
    const char *path = fl_arena_printf(&settings->arena, "%s/shared-store", settings->data).ptr;
    if (!path) {
        return fl_fail_memory(error);
    }
    fl_remove_tree(path);
    settings->store = path;
    return fl_store_prepare(path, error);
}

static bool start(fl_server *server, fl_error *error) {
    fl_settings *settings = &server->settings;
    if (!settings->s3.bucket || !settings->postgres.url) {
        return true;
    }
    fl_sharing *sharing = server->sharing = calloc(1, sizeof *sharing);
    if (!sharing) {
        return fl_fail_memory(error);
    }
    sharing->supplier = (fl_file_supplier){catch_up, supply};
    sharing->server = server;
    pthread_mutex_init(&sharing->mirror_lock, NULL);
    bool ok = (sharing->bucket = fl_open_bucket_of(settings, error)) &&
              (sharing->registry = fl_postgres_registry_open(settings->postgres.url, error)) &&
              make_mirror(settings, error);
    if (!ok) {
        release(server);
    }
    return ok;
}

static void put_metrics(fl_server *server, fl_buffer *out) {
    const fl_sharing *sharing = server->sharing;
    if (sharing) {
        fl_put_gauge(out, "shared_serial", "The last change to the shared symbols that was seen.",
                     sharing->serial);
        fl_put_counter(out, "shared_downloads_total", "Symbol files taken from the bucket.",
                       sharing->downloads);
        fl_put_counter(out, "shared_failures_total", "Symbol files that the bucket failed with.",
                       sharing->failures);
    }
}

const fl_server_part fl_sharing_part = {
    .start = start, .release = release, .put_metrics = put_metrics};
