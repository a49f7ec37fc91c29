#include "store/remote/origins.h"

#include "io/http_client.h"

#include <strings.h>

typedef struct {
    fl_str scheme, host, port, path;
} address;

static address split(fl_str text) {
    address parts = {0};
    size_t mark = fl_str_find(text, "://");
    if (mark != FL_NOT_FOUND) {
        parts.scheme = fl_str_take(text, mark);
        text = fl_str_drop(text, mark + strlen("://"));
    }
    parts.host = fl_str_next_part(&text, '/');
    parts.path = text;
    size_t colon = fl_str_find_last_char(parts.host, ':');
    if (colon != FL_NOT_FOUND && !fl_str_ends(parts.host, "]")) {
        parts.port = fl_str_drop(parts.host, colon + 1);
        parts.host = fl_str_take(parts.host, colon);
    }
    return parts;
}

fl_str fl_web_origin(fl_str url) {
    address parts = split(url);
    fl_str origin = fl_str_take(url, parts.scheme.len + strlen("://") + parts.host.len +
                                         parts.port.len + !!parts.port.len);
    /* With any of these, the host that is reached is not the one that was judged. */
    for (const char *mark = "@\\?#%"; *mark; mark++) {
        if (fl_str_find_char(origin, *mark) != FL_NOT_FOUND) {
            return FL_NO_STR;
        }
    }
    return fl_is_http_url(url) ? origin : FL_NO_STR;
}

static bool is_same_name(fl_str a, fl_str b) {
    return a.len == b.len && (!a.len || strncasecmp(a.ptr, b.ptr, a.len) == 0);
}

static bool host_fits(fl_str pattern, fl_str host) {
    if (fl_str_eat(&pattern, "*.") && host.len > pattern.len &&
        host.ptr[host.len - pattern.len - 1] == '.') {
        host = fl_str_drop(host, host.len - pattern.len);
    }
    return fl_str_is(pattern, "*") || is_same_name(pattern, host);
}

static bool fits(address pattern, address url) {
    fl_str port = fl_str_or(url.port, fl_str_of(fl_str_iis(url.scheme, "https") ? "443" : "80"));
    fl_str folder = fl_str_drop_last(pattern.path, fl_str_ends(pattern.path, "*"));
    return (!pattern.scheme.len || fl_str_is(pattern.scheme, "*") ||
            is_same_name(pattern.scheme, url.scheme)) &&
           host_fits(pattern.host, url.host) &&
           (!pattern.port.len || fl_str_eq(pattern.port, port)) &&
           fl_str_eq(fl_str_take(url.path, folder.len), folder) &&
           (!folder.len || fl_str_find(url.path, "../") == FL_NOT_FOUND);
}

bool fl_origins_allow(fl_str patterns, fl_str url) {
    bool is_web = fl_web_origin(url).len;
    for (address parts = split(url); is_web && patterns.len;) {
        if (fits(split(fl_str_next_part(&patterns, '\n')), parts)) {
            return true;
        }
    }
    return false;
}
