/* What the accounts' routes read and answer. Whatever gives false has answered the request. */
#pragma once

#include "base/arena.h"
#include "server/server.h"
#include "triage/registry/accounts.h"

/* The members of a JSON body, each empty when absent. The name is trimmed, and in lowercase. */
typedef struct {
    fl_str name, role, code, password, current_password;
} fl_account_form;

bool fl_read_account_form(const fl_server *server, fl_http_request *request, fl_arena *arena,
                          fl_account_form *form);
fl_str fl_plain_account_name(fl_arena *arena, fl_str name);

/* Each checks a value, and puts it into the account. */
bool fl_take_name(fl_http_request *request, fl_str name, fl_account *account);
bool fl_take_role(fl_http_request *request, fl_str role, fl_account *account);
bool fl_take_password(fl_http_request *request, fl_str password, fl_account *account);

/* A transaction on the registry, whose failure is the request's answer. */
typedef struct {
    fl_sql *sql;
    fl_error error;
} fl_account_work;

fl_sql *fl_account_work_begin(fl_account_work *work, const fl_server *server, fl_sql_mode mode);
bool fl_account_work_end(fl_account_work *work, fl_http_request *request);

/* Answers 503, and gives false. */
bool fl_refuse_for_now(fl_http_request *request, const fl_error *error);

/* In an object that the caller closes. */
void fl_json_open_account(fl_buffer *out, const char *key, const fl_account *account);
/* Closes the outermost object, and sends it so that nothing on the way keeps it. */
void fl_answer_privately(fl_http_request *request, unsigned status, fl_buffer *body);
