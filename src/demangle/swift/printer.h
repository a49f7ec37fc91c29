/* Writes a tree out in one of the styles. */
#pragma once

#include "demangle/style.h"
#include "demangle/swift/tree.h"

typedef struct sw_printer sw_printer;
struct sw_printer {
    sw_tree *tree;
    fl_name_style style;
    fl_buffer *out;
    char *at, *limit; /* the room that is reserved in `out` */
    size_t max_len;   /* of `out` */
    unsigned depth, steps_left;
    bool has_said_specialized;
    /* For the nodes that a layout cannot describe: entities and function types. */
    void (*print_declaration)(sw_printer *printer, const sw_node *node);
};

void sw_make_room(sw_printer *p, size_t size);

FL_INLINE void sw_put_str(sw_printer *p, fl_str text) {
    if (FL_UNLIKELY(text.len > (size_t)(p->limit - p->at))) {
        sw_make_room(p, text.len);
    }
    if (text.len) {
        memcpy(p->at, text.ptr, text.len);
        p->at += text.len;
    }
}

FL_INLINE void sw_put(sw_printer *p, const char *text) {
    sw_put_str(p, (fl_str){text, strlen(text)});
}

FL_INLINE void sw_put_char(sw_printer *p, char c) {
    sw_put_str(p, (fl_str){&c, 1});
}

FL_INLINE size_t sw_printed_len(const sw_printer *p) {
    return (size_t)(p->at - p->out->data);
}

/* Shared nodes can make a small tree print for ever, and not every node prints something. */
FL_INLINE void sw_enter(sw_printer *p) {
    if (FL_UNLIKELY(++p->depth > SW_MAX_DEPTH || !--p->steps_left)) {
        sw_refuse(p->tree);
    }
}

FL_INLINE void sw_leave(sw_printer *p) {
    p->depth--;
}

/* Prints nothing for NULL. */
void sw_print(sw_printer *p, const sw_node *node);
void sw_print_layout(sw_printer *p, const sw_node *node);
