#include "symbolicate/javascript/spelling.h"

#include "base/path.h"
#include "store/scripts/url.h"

void fl_put_folded_function(fl_buffer *out, fl_str function) {
    fl_str last = fl_str_drop(function, fl_str_find_last_char(function, '.') + 1);
    fl_str owners = fl_str_drop_last(function, last.len);
    while (owners.len) {
        fl_str owner = fl_str_next_part(&owners, '.');
        size_t count = 1;
        for (fl_str rest = owners; rest.len && fl_str_eq(fl_str_next_part(&rest, '.'), owner);) {
            owners = rest;
            count++;
        }
        if (count > 1) {
            fl_printf(out, "{%.*s#%zu}.", FL_STR_ARG(owner), count);
        } else {
            fl_printf(out, "%.*s.", FL_STR_ARG(owner));
        }
    }
    fl_put_str(out, last);
}

void fl_put_source_file_name(fl_buffer *out, fl_str source) {
    fl_str rest = source;
    size_t package = fl_str_find(source, "/~/");
    if (fl_str_starts(source, "webpack:") && package != FL_NOT_FOUND) {
        source = fl_str_drop(source, package + 1);
    } else if (fl_str_eat(&rest, "webpack://")) {
        bool has_namespace = fl_str_next_part(&rest, '/').len;
        source = !has_namespace || fl_str_starts(rest, "./") ? rest : source;
    }
    fl_put_str(out, source);
}

static bool consists_of(fl_str text, const char *characters) {
    for (size_t i = 0; i < text.len; i++) {
        if (!strchr(characters, fl_lower(text.ptr[i]))) {
            return false;
        }
    }
    return text.len;
}

static bool is_hex(fl_str text) {
    return consists_of(text, "0123456789abcdef");
}

static bool is_meaningless_folder(fl_str name) {
    static const char *const usual[] = {"script",      "scripts",      "javascript",
                                        "javascripts", "js",           "build",
                                        "static",      "node_modules", "bower_components"};
    for (size_t i = 0; i < FL_COUNT(usual); i++) {
        if (fl_str_iis(name, usual[i])) {
            return true;
        }
    }
    return !name.len || strchr("_.~", name.ptr[0]) ||
           consists_of(fl_str_drop(name, fl_str_istarts(name, "v")), "0123456789.") ||
           ((name.len == 7 || name.len == 8) && is_hex(name));
}

static fl_str last_suffix(fl_str path, char mark) {
    fl_str name = fl_path_basename(path);
    return fl_str_drop(name, fl_str_find_last_char(name, mark));
}

void fl_put_module_name(fl_buffer *out, fl_str url) {
    fl_str path = fl_url_path(url);
    path = fl_str_drop_last(path, last_suffix(path, '.').len);
    path = fl_str_drop_last(path, fl_str_ends(path, ".min") ? strlen(".min") : 0);
    for (fl_str rest = path; rest.len;) {
        fl_str step = fl_str_next_part(&rest, '/');
        if (step.len == 32 || (step.len == 40 && is_hex(step))) {
            fl_put_str(out, rest);
            return;
        }
    }
    for (fl_str rest = path; fl_str_find_char(rest, '/') != FL_NOT_FOUND &&
                             is_meaningless_folder(fl_str_next_part(&rest, '/'));) {
        path = rest;
    }
    for (const char *mark = "-."; *mark; mark++) {
        fl_str revision = fl_str_drop(last_suffix(path, *mark), 1);
        if (revision.len >= 7 && is_hex(revision)) {
            path = fl_str_drop_last(path, revision.len + 1);
            break;
        }
    }
    fl_put_str(out, path);
}

static size_t start_of_character(fl_str text, size_t at) {
    while (at && at < text.len && ((uint8_t)text.ptr[at] & 0xc0) == 0x80) {
        at--;
    }
    return at;
}

void fl_put_snipped_line(fl_buffer *out, fl_str line, size_t column) {
    enum { UNCUT = 150, WIDTH = 140, LEAD = 60, MARGIN = 5 };
    size_t start = 0;
    size_t end = line.len;
    if (line.len > UNCUT) {
        start = column >= LEAD + MARGIN ? column - LEAD : 0;
        bool reaches_end = start + WIDTH + MARGIN > line.len;
        end = reaches_end ? line.len : start_of_character(line, start + WIDTH);
        start = start_of_character(line, reaches_end ? line.len - WIDTH : start);
    }
    fl_put(out, start ? "{snip} " : "");
    fl_put_str(out, fl_str_drop(fl_str_take(line, end), start));
    fl_put(out, end < line.len ? " {snip}" : "");
}
