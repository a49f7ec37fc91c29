#include "demangle/msvc/grammar.h"
#include "demangle/msvc/msvc.h"

enum { ACCESS_NONE = 3 };
enum { INSTANCE, STATIC, VIRTUAL, THUNK };

/* What a function is to its class. */
typedef struct {
    size_t access, kind;
    fl_str adjustment; /* that a thunk makes to `this` */
} membership;

static const char *const access_words[] = {"private: ", "protected: ", "public: ", ""};

static membership read_membership(fl_msvc *p) {
    if (fl_msvc_eat(p, "$")) {
        bool is_extended = fl_msvc_eat(p, "R");
        size_t access = fl_msvc_choose(p, "012345") / 2;
        return (membership){access, THUNK,
                            fl_msvc_text(p, is_extended ? "`vtordispex{%}'" : "`vtordisp{%}'",
                                         fl_msvc_offsets(p, is_extended ? 4 : 2))};
    }
    /* Letters come in pairs, for near and far, and four pairs have one access. */
    size_t pair = fl_msvc_choose(p, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") / 2;
    membership m = {pair / 4, pair % 4, FL_NO_STR};
    if (m.kind == THUNK) {
        m.adjustment = fl_msvc_text(p, "`adjustor{%}'", fl_msvc_offsets(p, 1));
    }
    return m;
}

static fl_str read_function(fl_msvc *p, fl_msvc_name name) {
    static const char *const kind_words[] = {"", "static ", "virtual ", "virtual "};
    fl_str linkage = fl_str_of(fl_msvc_eat(p, "$$J0") ? "extern \"C\" " : "");
    fl_msvc_eat(p, "$$h"); /* the mark of ARM64EC */
    membership m = read_membership(p);
    fl_msvc_type type = fl_msvc_read_function(p, m.access != ACCESS_NONE && m.kind != STATIC);
    fl_str text = name.is_conversion ? fl_msvc_text(p, "% %", name.text, type.result) : name.text;
    text = fl_msvc_text(p, "%%", text, m.adjustment);
    if (p->is_concise) {
        return fl_msvc_text(p, "%%", text, type.parameters);
    }
    return fl_msvc_text(p, m.kind == THUNK ? "[thunk]: %%%%" : "%%%%",
                        fl_str_of(access_words[m.access]), fl_str_of(kind_words[m.kind]), linkage,
                        fl_msvc_declare(p, type, text));
}

static fl_str read_variable(fl_msvc *p, fl_str name) {
    size_t access = fl_min(fl_msvc_choose(p, "01234"), ACCESS_NONE);
    fl_msvc_type type = fl_msvc_read_type(p);
    fl_msvc_read_pointer_modifiers(p);
    unsigned qualifiers = fl_msvc_read_qualifiers(p, &(fl_str){0});
    /* For a pointer they only repeat those of what it points to. */
    type.qualifiers |= type.kind == FL_MSVC_POINTER ? 0 : qualifiers;
    return p->is_concise
               ? name
               : fl_msvc_text(p, access == ACCESS_NONE ? "%%" : "%static %",
                              fl_str_of(access_words[access]), fl_msvc_declare(p, type, name));
}

static fl_str read_table(fl_msvc *p, fl_str name) {
    bool is_const = fl_msvc_read_qualifiers(p, NULL) & FL_MSVC_CONST && !p->is_concise;
    fl_str bases = FL_NO_STR;
    while (fl_msvc_has_more(p)) {
        bases = fl_msvc_text(p, bases.len ? "%s `%'" : "%`%'", bases, fl_msvc_read_type_name(p));
    }
    name = bases.len ? fl_msvc_text(p, "%{for %}", name, bases) : name;
    return is_const ? fl_msvc_text(p, "const %", name) : name;
}

static fl_str read_virtual_call(fl_msvc *p, fl_str name) {
    fl_str text = fl_msvc_text(p, "%{%, {flat}}", name, fl_msvc_offsets(p, 1));
    fl_msvc_choose(p, "A");
    fl_str convention = fl_msvc_read_convention(p);
    return p->is_concise ? text : fl_msvc_text(p, "[thunk]: % %", convention, text);
}

static fl_str read_meaning(fl_msvc *p, fl_msvc_name name) {
    char c = fl_msvc_peek(p);
    if (c >= '0' && c <= '4') {
        return read_variable(p, name.text);
    }
    if (fl_msvc_eat(p, "5")) { /* a guard of static variables */
        return p->rest.len ? fl_msvc_text(p, "%{%}", name.text, fl_msvc_offsets(p, 1)) : name.text;
    }
    if (fl_msvc_eat(p, "6") || fl_msvc_eat(p, "7")) {
        return read_table(p, name.text);
    }
    if (fl_msvc_eat(p, "8")) {
        return name.text;
    }
    if (fl_msvc_eat(p, "9")) {
        return p->is_concise ? name.text : fl_msvc_text(p, "extern \"C\" %", name.text);
    }
    return fl_msvc_eat(p, "$B") ? read_virtual_call(p, name.text) : read_function(p, name);
}

/* The function that sets up or destroys a variable, which is given by a symbol or a name. */
static fl_str read_variable_helper(fl_msvc *p, fl_str purpose) {
    fl_str variable;
    if (fl_msvc_peek(p) == '?' && !fl_str_starts(p->rest, "?$")) {
        variable = fl_msvc_text(p, "`%'", fl_msvc_read_symbol(p));
        fl_msvc_eat(p, "@");
        fl_msvc_eat(p, "@");
    } else {
        variable = fl_msvc_text(p, "'%'", fl_msvc_read_symbol_name(p).text);
    }
    return read_function(p,
                         (fl_msvc_name){.text = fl_msvc_text(p, "`% for %'", purpose, variable)});
}

static fl_str read_symbol(fl_msvc *p) {
    if (fl_msvc_eat(p, "?_C@_")) {
        p->rest = FL_NO_STR;
        return FL_STR("`string'");
    }
    if (fl_msvc_eat(p, "?_R0")) {
        fl_str text = fl_msvc_declare(p, fl_msvc_read_type(p), FL_STR("`RTTI Type Descriptor'"));
        return fl_msvc_eat(p, "@8") ? text : fl_msvc_fail(p);
    }
    if (fl_msvc_eat(p, "?__E")) {
        return read_variable_helper(p, FL_STR("dynamic initializer"));
    }
    if (fl_msvc_eat(p, "?__F")) {
        return read_variable_helper(p, FL_STR("dynamic atexit destructor"));
    }
    return read_meaning(p, fl_msvc_read_symbol_name(p));
}

fl_str fl_msvc_read_symbol(fl_msvc *p) {
    if (!fl_msvc_eat(p, "?") || !fl_msvc_enter(p)) {
        return fl_msvc_fail(p);
    }
    fl_str text = read_symbol(p);
    fl_msvc_leave(p);
    return text;
}

bool fl_demangle_msvc(fl_str symbol, fl_name_style style, fl_buffer *out) {
    fl_msvc p = {.rest = symbol, .is_concise = style != FL_NAMES_FULL};
    fl_str text = fl_msvc_read_symbol(&p);
    /* Compilers add a suffix to the copies and parts that they make of a function. */
    bool ok = !p.failed && (!p.rest.len || fl_msvc_eat(&p, ".") || fl_msvc_eat(&p, "$"));
    if (ok) {
        fl_put_str(out, text);
    }
    fl_arena_free(&p.arena);
    return ok;
}
