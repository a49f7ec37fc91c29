#include "demangle/gnu_objc.h"

#include "demangle/style.h"

/* Keeps a C function such as `_c_list_add_item` from being taken for a method. */
static bool is_capitalized(fl_str name) {
    return name.len && name.ptr[0] >= 'A' && name.ptr[0] <= 'Z';
}

/* Colons became underscores, and a selector that has any ends with one. */
static void put_selector(fl_buffer *out, fl_str selector) {
    bool has_arguments = fl_str_ends(selector, "_");
    bool has_begun = false;
    for (size_t i = 0; i < selector.len; i++) {
        char c = selector.ptr[i];
        fl_put_char(out, (char)(c == '_' && has_arguments && has_begun ? ':' : c));
        has_begun |= c != '_';
    }
}

bool fl_demangle_gnu_objc(fl_str symbol, fl_buffer *out) {
    fl_str rest = fl_str_drop(symbol, strlen("_i_"));
    fl_str class_name = fl_str_next_part(&rest, '_');
    fl_str category = fl_str_next_part(&rest, '_');
    fl_str selector = fl_str_take(rest, fl_str_find_char(rest, '.')); /* before `.cold` */
    bool may_be_longer_class = category.len && (fl_str_starts(selector, "_") ||
                                                fl_str_find(selector, "__") != FL_NOT_FOUND);
    if (!is_capitalized(class_name) || !selector.len || may_be_longer_class ||
        symbol.len > FL_MAX_DEMANGLED_SIZE) {
        return false;
    }
    fl_printf(out, "%c[%.*s", symbol.ptr[1] == 'i' ? '-' : '+', FL_STR_ARG(class_name));
    if (category.len) {
        fl_printf(out, "(%.*s)", FL_STR_ARG(category));
    }
    fl_put_char(out, ' ');
    put_selector(out, selector);
    fl_put_char(out, ']');
    fl_put_str(out, fl_str_drop(rest, selector.len));
    return true;
}
