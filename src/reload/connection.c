#include "reload/connection.h"

#include "wire/reload_channel.h"
#include "wire/reload_fields.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

struct fl_connection {
    fl_channel channel;
    fl_buffer request, answer;
    fl_buffer description; /* which `process` borrows */
    fl_process process;
};

static bool receive_answer(fl_connection *connection, fl_error *error) {
    uint32_t kind = 0;
    return fl_channel_receive(&connection->channel, &kind, &connection->answer, error) &&
           (kind == FL_MESSAGE_DONE ||
            fl_fail(error, "%.*s", FL_STR_ARG(fl_buffer_str(&connection->answer))));
}

/* Sends what is in `request`, and empties it. */
static bool ask(fl_connection *connection, fl_message_kind kind, fl_error *error) {
    bool ok =
        (!connection->request.failed || fl_fail_memory(error)) &&
        fl_channel_send(&connection->channel, kind, fl_buffer_str(&connection->request), error) &&
        receive_answer(connection, error);
    fl_buffer_free(&connection->request);
    return ok;
}

static fl_cursor answer_of(const fl_connection *connection) {
    return fl_cursor_of(fl_str_as_bytes(fl_buffer_str(&connection->answer)));
}

static bool check_answer(const fl_cursor *in, fl_error *error) {
    return !in->failed || fl_fail(error, "the app's answer is cut short");
}

bool fl_connection_refresh(fl_connection *connection, fl_error *error) {
    fl_process process = {0};
    if (!ask(connection, FL_MESSAGE_DESCRIBE, error) ||
        !fl_process_decode(fl_str_as_bytes(fl_buffer_str(&connection->answer)), &process, error)) {
        fl_process_free(&process);
        return false;
    }
    fl_process_free(&connection->process);
    fl_buffer_free(&connection->description);
    connection->process = process;
    connection->description = connection->answer;
    connection->answer = (fl_buffer){0};
    return true;
}

fl_connection *fl_connection_adopt(int socket, const fl_secret *secret, fl_error *error) {
    fl_connection *connection = calloc(1, sizeof *connection);
    if (!connection) {
        close(socket);
        fl_fail_memory(error);
        return NULL;
    }
    /* Each side proves itself at once, so that both can name a wrong secret. */
    if (!fl_channel_open(&connection->channel, socket, false, secret, error) ||
        !fl_channel_send(&connection->channel, FL_MESSAGE_DONE, FL_NO_STR, error) ||
        !receive_answer(connection, error) || !fl_connection_refresh(connection, error)) {
        fl_connection_close(connection);
        return NULL;
    }
    fl_channel_trust(&connection->channel);
    return connection;
}

/* A device that is off the network says nothing, and the system would wait for minutes. */
static bool connect_in_time(int socket, const struct addrinfo *address) {
    enum { PATIENCE_MS = 3000 };
    fcntl(socket, F_SETFL, O_NONBLOCK);
    if (connect(socket, address->ai_addr, address->ai_addrlen) != 0 && errno != EINPROGRESS) {
        return false;
    }
    int cause = ETIMEDOUT;
    if (poll(&(struct pollfd){.fd = socket, .events = POLLOUT}, 1, PATIENCE_MS) > 0) {
        getsockopt(socket, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){sizeof cause});
    }
    errno = cause;
    return cause == 0;
}

static int connect_to(const struct addrinfo *address, const char *host, fl_error *error) {
    int made = socket(address->ai_family, address->ai_socktype, address->ai_protocol);
    if (made >= 0 && connect_in_time(made, address)) {
        return made;
    }
    fl_error_set_errno(error, host);
    if (made >= 0) {
        close(made);
    }
    return -1;
}

fl_connection *fl_connection_open(const char *host, uint16_t port, const fl_secret *secret,
                                  fl_error *error) {
    char service[sizeof "65535"];
    snprintf(service, sizeof service, "%u", port);
    struct addrinfo *found = NULL;
    int status = getaddrinfo(host, service, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (status != 0) {
        fl_error_set(error, "%s: %s", host, gai_strerror(status));
        return NULL;
    }
    int connected = -1;
    for (const struct addrinfo *each = found; each && connected < 0; each = each->ai_next) {
        connected = connect_to(each, host, error);
    }
    freeaddrinfo(found);
    return connected < 0 ? NULL : fl_connection_adopt(connected, secret, error);
}

void fl_connection_close(fl_connection *connection) {
    if (connection) {
        close(connection->channel.socket);
        fl_process_free(&connection->process);
        fl_buffer_free(&connection->description);
        fl_buffer_free(&connection->answer);
        free(connection);
    }
}

const fl_process *fl_connection_process(const fl_connection *connection) {
    return &connection->process;
}

int fl_connection_socket(const fl_connection *connection) {
    return connection->channel.socket;
}

bool fl_connection_is_lost(const fl_connection *connection) {
    return connection->channel.is_broken;
}

bool fl_connection_reserve(fl_connection *connection, uint64_t near, uint64_t size, uint64_t *start,
                           fl_error *error) {
    fl_put_uleb(&connection->request, near);
    fl_put_uleb(&connection->request, size);
    if (!ask(connection, FL_MESSAGE_RESERVE, error)) {
        return false;
    }
    fl_cursor in = answer_of(connection);
    *start = fl_read_uleb(&in);
    return check_answer(&in, error);
}

bool fl_connection_read(fl_connection *connection, uint64_t address, void *out, size_t size,
                        fl_error *error) {
    fl_put_uleb(&connection->request, address);
    fl_put_uleb(&connection->request, size);
    if (!ask(connection, FL_MESSAGE_READ, error)) {
        return false;
    }
    fl_cursor in = answer_of(connection);
    fl_read_into(&in, out, size);
    return check_answer(&in, error);
}

bool fl_connection_apply(fl_connection *connection, const fl_plan *plan, fl_applied *applied,
                         fl_error *error) {
    fl_plan_encode(plan, &connection->request);
    if (!ask(connection, FL_MESSAGE_APPLY, error)) {
        return false;
    }
    fl_cursor in = answer_of(connection);
    applied->slide = fl_read_uleb(&in);
    applied->remarks = fl_read_text_field(&in);
    return check_answer(&in, error);
}
