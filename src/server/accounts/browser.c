#include "server/accounts/browser.h"

#include "io/address.h"
#include "server/http/answer.h"
#include "server/inbox/inbox.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <netinet/in.h>
#include <stdio.h>

#define COOKIE "faultline_session"

fl_str fl_sign_in_cookie(const fl_http_request *request) {
    return fl_http_cookie(request, COOKIE);
}

/* With no Path, the cookie goes to the folder of the route that set it: api/v1, under whatever
 * prefix the browser sees. */
void fl_set_sign_in_cookie(const fl_server *server, fl_http_request *request, const fl_code *code) {
    fl_buffer url = {0};
    fl_put_server_url(&url, server, request);
    char cookie[192];
    snprintf(cookie, sizeof cookie, COOKIE "=%s; Max-Age=%" PRIu64 "; HttpOnly; SameSite=Strict%s",
             code ? code->text : "", code ? fl_secret_lifetime(FL_SECRET_SIGN_IN) : 0,
             fl_str_istarts(fl_buffer_str(&url), "http:") ? "" : "; Secure");
    fl_buffer_free(&url);
    fl_http_add_header(request, "Set-Cookie", fl_str_of(cookie));
}

bool fl_find_signed_in(const fl_server *server, const fl_http_request *request, fl_account *account,
                       fl_error *error) {
    *account = (fl_account){0};
    fl_str cookie = fl_sign_in_cookie(request);
    if (!cookie.len) {
        return true;
    }
    fl_code code = fl_code_of(FL_SECRET_SIGN_IN, cookie);
    fl_sql *sql = fl_sql_begin(server->inbox->registry, FL_SQL_READ, error);
    *account = fl_secret_owner(sql, fl_code_secret(&code));
    return fl_sql_end(sql, error);
}

/* Empty for what is no web address, such as the origin "null". */
static fl_str host_of(fl_str url) {
    bool has_scheme = fl_str_eat(&url, "https://") || fl_str_eat(&url, "http://");
    return has_scheme ? fl_str_next_part(&url, '/') : FL_NO_STR;
}

/* Browsers send Sec-Fetch-Site over HTTPS and to localhost, and Origin with every change. A request
 * with neither is no page's. */
static bool is_from_elsewhere(const fl_server *server, const fl_http_request *request) {
    fl_str site = fl_http_header(request, "Sec-Fetch-Site");
    if (site.ptr) {
        return !fl_str_is(site, "same-origin");
    }
    fl_str origin = fl_http_header(request, "Origin"), host = host_of(origin);
    bool is_ours = host.len && (fl_str_ieq(host, fl_http_header(request, "Host")) ||
                                fl_str_ieq(host, host_of(fl_str_of(server->settings.public_url))));
    return origin.ptr && !is_ours;
}

bool fl_admit_origin(const fl_server *server, fl_http_request *request) {
    if (fl_http_only_reads(request) || !is_from_elsewhere(server, request)) {
        return true;
    }
    fl_http_fail(request, 403, "a page of another site may not change anything here");
    return false;
}

static fl_client_address name_ipv4(const void *address) {
    fl_client_address name = {0};
    inet_ntop(AF_INET, address, name.text, sizeof name.text);
    return name;
}

static fl_client_address name_ipv6(struct in6_addr address) {
    if (IN6_IS_ADDR_V4MAPPED(&address)) {
        return name_ipv4(address.s6_addr + 12);
    }
    fl_client_address name = {0};
    memset(address.s6_addr + 8, 0, 8);
    inet_ntop(AF_INET6, &address, name.text, sizeof name.text);
    return name;
}

/* The last entry is the proxy's own word; the client may have written the others. */
static fl_client_address forwarded_address(const fl_http_request *request) {
    fl_str last = FL_NO_STR;
    for (fl_str rest = fl_http_header(request, "X-Forwarded-For"); rest.len;) {
        last = fl_str_trim(fl_str_next_part(&rest, ','));
    }
    char text[INET6_ADDRSTRLEN];
    snprintf(text, sizeof text, "%.*s", FL_STR_ARG(last));
    struct in6_addr address;
    if (inet_pton(AF_INET6, text, &address) == 1) {
        return name_ipv6(address);
    }
    return inet_pton(AF_INET, text, &address) == 1 ? name_ipv4(&address) : (fl_client_address){0};
}

fl_client_address fl_client_address_of(const fl_server *server, const fl_http_request *request) {
    const struct sockaddr *peer = fl_http_peer(request);
    if (server->settings.public_url && fl_address_is_reserved(peer)) {
        fl_client_address forwarded = forwarded_address(request);
        if (forwarded.text[0]) {
            return forwarded;
        }
    }
    const void *address = peer;
    return peer->sa_family == AF_INET6
               ? name_ipv6(((const struct sockaddr_in6 *)address)->sin6_addr)
               : name_ipv4(&((const struct sockaddr_in *)address)->sin_addr);
}
