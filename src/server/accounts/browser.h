/* What a browser's request says of who sent it, and from where. */
#pragma once

#include "server/accounts/codes.h"
#include "server/server.h"

/* The sign-in cookie's value; empty when there is none. */
fl_str fl_sign_in_cookie(const fl_http_request *request);
/* NULL takes the cookie away. */
void fl_set_sign_in_cookie(const fl_server *server, fl_http_request *request, const fl_code *code);

/* The account's id is 0 when nobody is signed in. With a cookie, this reads one row. */
bool fl_find_signed_in(const fl_server *server, const fl_http_request *request, fl_account *account,
                       fl_error *error);

/* False, after an answer of 403, for a change that a page of another origin asks for. */
bool fl_admit_origin(const fl_server *server, fl_http_request *request);

/* An IPv4 address or an IPv6 network of 64 bits, since one client has all of such a network. */
typedef struct {
    char text[48];
} fl_client_address;

fl_client_address fl_client_address_of(const fl_server *server, const fl_http_request *request);
