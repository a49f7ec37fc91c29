#include "store/scripts/url.h"

#include "base/path.h"

/* The scheme and host. Empty for a plain path. */
static fl_str origin_of(fl_str url) {
    size_t mark = fl_str_find(url, "://");
    if (mark == FL_NOT_FOUND) {
        return fl_str_take(url, fl_str_starts(url, "~/"));
    }
    fl_str rest = fl_str_drop(url, mark + strlen("://"));
    return fl_str_take(url, url.len - rest.len + fl_min(fl_str_find_char(rest, '/'), rest.len));
}

fl_str fl_url_path(fl_str url) {
    url = fl_str_take(url, fl_min(fl_str_find_char(url, '?'), fl_str_find_char(url, '#')));
    return fl_str_drop(url, origin_of(url).len);
}

fl_str fl_url_file_name(fl_str url) {
    return fl_path_basename(fl_url_path(url));
}

static fl_str without_file_name(fl_str path) {
    return fl_str_drop_last(path, fl_path_basename(path).len);
}

/* `out` ends with a folder's slash, or is at its `root`. */
static void put_steps(fl_buffer *out, size_t root, fl_str steps, bool stops_at_root) {
    while (steps.len) {
        fl_str step = fl_str_next_part(&steps, '/');
        fl_str folder = fl_str_drop_last(fl_str_drop(fl_buffer_str(out), root), 1);
        bool goes_up = fl_str_is(step, "..");
        if (goes_up && folder.len && !fl_str_ends(folder, "..")) {
            out->len = root + without_file_name(folder).len;
        } else if (step.len && !fl_str_is(step, ".") && !(goes_up && stops_at_root)) {
            fl_put_str(out, step);
            fl_put(out, steps.len ? "/" : "");
        }
    }
}

void fl_put_joined_url(fl_buffer *out, fl_str base, fl_str link) {
    if (fl_str_find(link, "://") != FL_NOT_FOUND || fl_str_starts(link, "webpack:")) {
        fl_put_str(out, link);
        return;
    }
    fl_str origin = origin_of(base);
    if (fl_str_starts(link, "//")) {
        fl_put_str(out, fl_str_take(origin, fl_str_find_char(origin, ':') + 1));
        fl_put_str(out, link);
        return;
    }
    link = fl_str_drop(link, origin_of(link).len);
    fl_str folder = fl_str_starts(link, "/") ? FL_STR("/") : without_file_name(fl_url_path(base));
    fl_put_str(out, origin);
    fl_put(out, fl_str_eat(&folder, "/") || origin.len ? "/" : "");
    size_t root = out->len;
    fl_put_str(out, folder);
    put_steps(out, root, link, fl_str_starts(base, "http"));
}

/* `text` is not empty. */
static char eat_unescaped(fl_str *text) {
    uint8_t byte = (uint8_t)text->ptr[0];
    bool is_escape =
        byte == '%' && fl_decode_hex(fl_str_take(fl_str_drop(*text, 1), 2), &byte, 1).len;
    *text = fl_str_drop(*text, is_escape ? strlen("%20") : 1);
    return (char)byte;
}

void fl_put_unescaped_url(fl_buffer *out, fl_str url) {
    while (url.len) {
        fl_put_char(out, eat_unescaped(&url));
    }
}

static bool is_same_step(fl_str a, fl_str b) {
    while (a.len && b.len) {
        if (eat_unescaped(&a) != eat_unescaped(&b)) {
            return false;
        }
    }
    return a.len == b.len;
}

static fl_str take_last_step(fl_str *path) {
    fl_str step = fl_path_basename(*path);
    *path = fl_str_drop_last(*path, step.len + 1);
    return step;
}

size_t fl_url_fit(fl_str wanted, fl_str offered, bool is_strict) {
    fl_str ours = fl_url_path(wanted);
    fl_str theirs = fl_url_path(offered);
    size_t shared = 0;
    bool agrees = true;
    while (agrees && ours.len && theirs.len) {
        agrees = is_same_step(take_last_step(&ours), take_last_step(&theirs));
        shared += agrees;
    }
    /* Every package has an index.js. */
    bool is_other_package = (fl_str_find(wanted, "node_modules") == FL_NOT_FOUND) !=
                                (fl_str_find(offered, "node_modules") == FL_NOT_FOUND) &&
                            shared < 3;
    if (!shared || is_other_package || (is_strict && !agrees)) {
        return 0;
    }
    return 2 * shared + fl_str_eq(origin_of(wanted), origin_of(offered));
}
