#include "server/ingest/multipart.h"

#include <stdio.h>

enum { MAX_BOUNDARY_SIZE = 70, MAX_HEADERS_SIZE = 16 << 10 };

/* Of a header such as `form-data; name="a"; filename="b;c"`. */
static fl_str parameter(fl_str header, const char *wanted) {
    fl_str_next_part(&header, ';');
    while (header.len) {
        fl_str name = fl_str_trim(fl_str_next_part(&header, '='));
        bool is_quoted = fl_str_eat(&header, "\"");
        fl_str value = fl_str_next_part(&header, is_quoted ? '"' : ';');
        if (fl_str_iis(name, wanted)) {
            return fl_str_trim(value);
        }
        if (is_quoted) {
            fl_str_next_part(&header, ';');
        }
    }
    return (fl_str){0};
}

/* `text` starts with the end of the boundary's line. */
static bool add_part(fl_form *form, fl_str text, fl_error *error) {
    size_t size = fl_str_find(fl_str_take(text, MAX_HEADERS_SIZE), "\r\n\r\n");
    if (size == FL_NOT_FOUND) {
        return fl_fail(error, "the headers of part %zu have no end", form->count + 1);
    }
    if (form->count == FL_MAX_FORM_PARTS) {
        return fl_fail(error, "the body has more than %d parts", FL_MAX_FORM_PARTS);
    }
    fl_form_part part = {.contents = fl_str_drop(text, size + strlen("\r\n\r\n"))};
    for (fl_str headers = fl_str_take(text, size); headers.len;) {
        fl_str line = fl_str_next_part(&headers, '\n');
        if (fl_str_eat(&line, "Content-Disposition:")) {
            part.name = parameter(line, "name");
            part.filename = parameter(line, "filename");
        } else if (fl_str_eat(&line, "Content-Type:")) {
            part.content_type = fl_str_trim(line);
        }
    }
    return fl_vec_push(form, part) || fl_fail_memory(error);
}

bool fl_form_read(fl_form *form, fl_str content_type, fl_str body, fl_error *error) {
    fl_str boundary = parameter(content_type, "boundary");
    if (!boundary.len || boundary.len > MAX_BOUNDARY_SIZE) {
        return fl_fail(error, "the multipart Content-Type has no usable boundary");
    }
    char delimiter[MAX_BOUNDARY_SIZE + sizeof "\r\n--"];
    snprintf(delimiter, sizeof delimiter, "\r\n--%.*s", FL_STR_ARG(boundary));
    const char *first = delimiter + strlen("\r\n");
    body = fl_str_drop(fl_str_drop(body, fl_str_find(body, first)), strlen(first));
    while (!fl_str_starts(body, "--")) {
        size_t size = fl_str_find(body, delimiter);
        if (size == FL_NOT_FOUND) {
            return fl_fail(error, "the multipart body is malformed or cut short");
        }
        if (!add_part(form, fl_str_take(body, size), error)) {
            return false;
        }
        body = fl_str_drop(body, size + strlen(delimiter));
    }
    return true;
}

fl_str fl_form_get(const fl_form *form, const char *name) {
    for (size_t i = 0; i < form->count; i++) {
        if (fl_str_is(form->items[i].name, name)) {
            return form->items[i].contents;
        }
    }
    return (fl_str){0};
}
