#include "base/json_writer.h"
#include "cli/commands.h"
#include "cli/server_call.h"

#include <time.h>

#define DEFAULT_SERVER "http://127.0.0.1:3021"
#define ROUTE "/api/v1/tokens"

enum { TIMEOUT_SECONDS = 30 };

static const fl_option server_option = {
    "--server", 0, "URL", "the server (default: $FAULTLINE_SERVER, else " DEFAULT_SERVER ")"};
static const fl_option token_option = {"--token", 0, "TOKEN",
                                       "the admin token (default: $FAULTLINE_TOKEN)"};
static const fl_option *const options[] = {&server_option, &token_option, NULL};

typedef void answer_writer(fl_buffer *out, fl_json answer);

static void show_secret(fl_buffer *out, fl_json answer) {
    fl_put_printable(out, fl_json_text_at(answer, "token"));
    fl_put_char(out, '\n');
}

static void show_list(fl_buffer *out, fl_json answer) {
    FL_JSON_EACH (token, fl_json_get(answer, "tokens")) {
        time_t created = (time_t)fl_json_number_at(token.value, "created");
        struct tm parts = {0};
        char date[32] = "";
        gmtime_r(&created, &parts);
        strftime(date, sizeof date, "%Y-%m-%d", &parts);
        fl_put_printable(out, fl_json_text_at(token.value, "id"));
        fl_printf(out, "  %s  ", date);
        fl_put_printable(out, fl_json_text_at(token.value, "name"));
        fl_put_char(out, '\n');
    }
}

static int ask(const fl_call *call, fl_server_call api, answer_writer *show) {
    const char *url = fl_value_or_variable(call, &server_option, "FAULTLINE_SERVER");
    fl_server_access server = {.url = fl_str_or(fl_str_of(url), FL_STR(DEFAULT_SERVER)).ptr,
                               .token =
                                   fl_value_or_variable(call, &token_option, "FAULTLINE_TOKEN")};
    if (!fl_str_of(server.token).len) {
        return fl_wrong_usage(call->command, "set $FAULTLINE_TOKEN to the admin token, which the "
                                             "server keeps in its data folder as admin-token");
    }
    api.transfer.total_seconds = TIMEOUT_SECONDS;
    fl_server_reply reply;
    fl_error error;
    fl_buffer out = {0};
    bool ok = fl_call_server(&server, &api, &reply, &error);
    if (ok && show) {
        show(&out, reply.root);
    }
    fl_json_destroy(reply.document);
    return ok ? fl_finish_with(&out) : fl_bad_input(&error);
}

static int create(const fl_call *call) {
    if (call->operand_count != 1) {
        return fl_wrong_usage(call->command, "create needs one NAME");
    }
    fl_buffer body = {0};
    fl_json_open(&body, NULL, '{');
    fl_json_put_text(&body, "name", fl_str_of(call->operands[0]));
    fl_json_close(&body, '}');
    fl_json_end_line(&body);
    fl_server_call api = {
        .route = ROUTE, .answer_key = "token", .transfer.body = fl_buffer_str(&body)};
    int status = ask(call, api, show_secret);
    fl_buffer_free(&body);
    return status;
}

static int list(const fl_call *call) {
    return call->operand_count
               ? fl_wrong_usage(call->command, "list takes only options")
               : ask(call, (fl_server_call){.route = ROUTE, .answer_key = "tokens"}, show_list);
}

static int revoke_one(const fl_call *call) {
    if (call->operand_count != 1) {
        return fl_wrong_usage(call->command, "revoke needs one ID, from `faultline tokens list`");
    }
    fl_server_call api = {
        .route = ROUTE "/", .argument = fl_str_of(call->operands[0]), .transfer.method = "DELETE"};
    return ask(call, api, NULL);
}

static const fl_command create_command = {
    .name = "tokens create",
    .summary = "Print a new token, which the server cannot tell again",
    .usage = "[--server URL] [--token TOKEN] NAME",
    .examples = FL_LIST(char, "faultline tokens create --server https://crashes.example.com ci"),
    .options = options,
    .operand = "NAME",
    .run = create};

static const fl_command list_command = {
    .name = "tokens list",
    .summary = "Print each token's id, date and name",
    .usage = "[--server URL] [--token TOKEN]",
    .examples = FL_LIST(char, "faultline tokens list --server https://crashes.example.com"),
    .options = options,
    .run = list};

static const fl_command revoke_command = {.name = "tokens revoke",
                                          .summary = "End a token at once",
                                          .usage = "[--server URL] [--token TOKEN] ID",
                                          .examples =
                                              FL_LIST(char, "faultline tokens revoke 3f9c2a7b1d04"),
                                          .options = options,
                                          .operand = "ID",
                                          .run = revoke_one};

const fl_command fl_tokens_command = {
    .name = "tokens",
    .summary = "Make, list and revoke a server's upload-only tokens",
    .usage = "create|list|revoke [ARGUMENT]...",
    .examples =
        FL_LIST(char, "FAULTLINE_TOKEN=$(cat crashes/admin-token) faultline tokens create ci"),
    .actions = FL_LIST(fl_command, &create_command, &list_command, &revoke_command)};
