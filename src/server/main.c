/* What `faultline serve` and its kin become. It is a program of its own so that its
 * libraries add nothing to the start of the command, whose path it is given.
 *
 *     faultline-server COMMAND serve|migrate [FLAG]...
 *     faultline-server COMMAND backup DESTINATION [FLAG]...
 *     faultline-server COMMAND dead-letters ACTION [FLAG]... */
#include "console/messages.h"
#include "io/heap.h"
#include "server/access.h"
#include "server/backup/backup.h"
#include "server/data_folder.h"
#include "server/http/listener.h"
#include "server/http/service.h"
#include "server/inbox/dead_letters.h"
#include "server/log.h"
#include "server/migrate/migrate.h"
#include "server/parts.h"
#include "server/process.h"
#include "server/settings_reader.h"
#include "server/tokens.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>

enum { SMALL_BODY_LIMIT = 1 << 20, FORM_BODY_LIMIT = 16 << 10, WANTED_DESCRIPTORS = 65536 };
enum { EXIT_USAGE = 2 };

typedef struct {
    fl_server server;
    fl_listener listener;
    fl_routes routes;
    size_t started_parts;
} program;

/* Blocked before any thread starts, so that only sigwait sees them. */
static sigset_t block_stop_signals(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* a limit on files' sizes is then an error like a full disk */
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, children's statuses would be lost */
    return signals;
}

static void allow_many_descriptors(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < WANTED_DESCRIPTORS) {
        limit.rlim_cur = fl_min(limit.rlim_max, WANTED_DESCRIPTORS);
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static bool start_parts(program *self, fl_error *error) {
    for (const fl_server_part *const *part = self->server.parts; *part; part++) {
        if ((*part)->start && !(*part)->start(&self->server, error)) {
            return false;
        }
        self->started_parts++;
        for (const fl_route *route = (*part)->routes; route && route->method; route++) {
            if (!fl_vec_push(&self->routes, route)) {
                return fl_fail_memory(error);
            }
        }
    }
    return true;
}

static bool start_http(program *self, fl_error *error) {
    const fl_settings *settings = &self->server.settings;
    uint64_t memory = settings->max_body_memory;
    fl_http_options options = {
        .server = &self->server,
        .routes = self->routes,
        .admit = fl_admit,
        .role = settings->roles == FL_NODE_ALL ? NULL : settings->role,
        .listening_socket = self->listener.socket,
        .threads = settings->threads,
        .max_connections = settings->max_connections,
        .client_timeout_ms = settings->client_timeout,
        .body_limits = {[FL_BODY_SMALL] = SMALL_BODY_LIMIT,
                        [FL_BODY_FORM] = FORM_BODY_LIMIT,
                        [FL_BODY_JSON] = fl_min(settings->symbolicate_body_max_bytes, memory),
                        [FL_BODY_CRASH_FILE] = fl_min(settings->crash_file_body_max_bytes, memory),
                        [FL_BODY_ENVELOPE] = fl_min(settings->envelope_max_bytes, memory),
                        [FL_BODY_UPLOAD] = settings->upload_max_bytes},
        .max_body_memory = memory};
    return fl_http_start(&options, &self->server.http, error);
}

static bool start(program *self, const char *command, fl_error *error) {
    fl_server *server = &self->server;
    fl_settings *settings = &server->settings;
    allow_many_descriptors();
    if (!fl_listener_open(&self->listener, settings->listen, error) ||
        !fl_data_folder_open(settings, error) ||
        !(server->tokens = fl_tokens_open(settings, error))) {
        return false;
    }
    server->address = self->listener.address;
    server->openness = fl_openness_of(settings, self->listener.is_loopback);
    server->children =
        fl_children_create(command, settings->max_conversions, settings->conversion_timeout);
    server->parts = fl_server_parts(settings);
    return ((server->children && server->parts) || fl_fail_memory(error)) &&
           start_parts(self, error) && start_http(self, error);
}

static void serve_until(fl_server *server, const sigset_t *stop_signals) {
    static const char *const openness[] = {"need a token", "open to this machine", "open to all"};
    char url[128];
    snprintf(url, sizeof url, "http://%s", server->address);
    fl_log(FL_LOG_INFO, "listening", FL_LOG_TEXT("url", url),
           FL_LOG_TEXT("data", server->settings.data), FL_LOG_TEXT("role", server->settings.role),
           FL_LOG_TEXT("symbolicator_routes", openness[server->openness]),
           FL_LOG_TEXT("version", FL_VERSION));
    int received = 0;
    sigwait(stop_signals, &received);
    fl_log(FL_LOG_INFO, "stopping",
           FL_LOG_TEXT("signal", received == SIGINT ? "SIGINT" : "SIGTERM"));
    fl_http_drain(server->http, server->settings.shutdown_timeout);
}

/* Undoes as much as has been started. */
static void stop(program *self) {
    fl_server *server = &self->server;
    if (server->children) {
        fl_children_stop(server->children);
    }
    for (size_t i = self->started_parts; i--;) {
        if (server->parts[i]->stop) {
            server->parts[i]->stop(server);
        }
    }
    fl_http_destroy(server->http);
    for (size_t i = self->started_parts; i--;) {
        if (server->parts[i]->release) {
            server->parts[i]->release(server);
        }
    }
    fl_children_destroy(server->children);
    fl_tokens_close(server->tokens);
    fl_vec_free(&self->routes);
}

static bool serve(program *self, const char *command, fl_error *error) {
    fl_heap_keep_freed(2 << 20);
    sigset_t stop_signals = block_stop_signals();
    bool ok = start(self, command, error);
    if (ok) {
        serve_until(&self->server, &stop_signals);
    }
    stop(self);
    return ok;
}

static bool run(program *self, char **argv, fl_error *error) {
    fl_settings *settings = &self->server.settings;
    if (strcmp(argv[2], "backup") == 0) {
        return fl_back_up(settings, argv[3], error);
    }
    if (strcmp(argv[2], "dead-letters") == 0) {
        return fl_handle_dead_letters(settings, argv[3], error);
    }
    if (strcmp(argv[2], "migrate") == 0) {
        return fl_migrate(settings, error);
    }
    return serve(self, argv[1], error);
}

/* 0 if the arguments are not the command's. */
static int find_first_flag(int argc, char **argv) {
    static const struct {
        const char *word;
        int first_flag;
    } jobs[] = {{"serve", 3}, {"migrate", 3}, {"backup", 4}, {"dead-letters", 4}};
    for (size_t i = 0; i < FL_COUNT(jobs); i++) {
        if (argc >= jobs[i].first_flag && argv[1][0] == '/' && strcmp(argv[2], jobs[i].word) == 0) {
            return jobs[i].first_flag;
        }
    }
    return 0;
}

int main(int argc, char **argv) {
    int first_flag = find_first_flag(argc, argv);
    if (!first_flag) {
        fputs("faultline-server: start it with `faultline serve`\n", stderr);
        return EXIT_USAGE;
    }
    program self = {0};
    fl_settings *settings = &self.server.settings;
    fl_error error;
    fl_settings_outcome outcome =
        fl_settings_read(settings, argc - first_flag, argv + first_flag, &error);
    bool ok = outcome == FL_SETTINGS_READ && run(&self, argv, &error);
    if (!ok) {
        fl_complain("%s", error.message);
    }
    if (outcome == FL_SETTINGS_BAD_USAGE) {
        fprintf(stderr, "See `faultline %s --help`, and docs/server-settings.md.\n", argv[2]);
    }
    fl_settings_free(settings);
    return ok ? EXIT_SUCCESS : outcome == FL_SETTINGS_BAD_USAGE ? EXIT_USAGE : EXIT_FAILURE;
}
