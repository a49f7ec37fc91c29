#include "demangle/msvc/grammar.h"

typedef struct {
    enum { ORDINARY, CONSTRUCTOR, DESTRUCTOR, CONVERSION } kind;
    fl_str text; /* of the last three, only the template's arguments */
} identifier;

static fl_str remember_once(fl_msvc *p, fl_str name) {
    for (unsigned i = 0; i < p->names.count; i++) {
        if (fl_str_eq(p->names.items[i], name)) {
            return name;
        }
    }
    fl_msvc_remember(&p->names, name);
    return name;
}

static fl_str read_simple_name(fl_msvc *p) {
    size_t length = fl_str_find_char(p->rest, '@');
    return length && length != FL_NOT_FOUND ? remember_once(p, fl_str_next_part(&p->rest, '@'))
                                            : fl_msvc_fail(p);
}

static fl_str read_integer(fl_msvc *p) {
    const char *sign = fl_msvc_eat(p, "?") ? "-" : "";
    fl_str text = fl_arena_printf(&p->arena, "%s%ju", sign, (uintmax_t)fl_msvc_number(p));
    return text.ptr ? text : fl_msvc_fail(p);
}

/* What follows the "$" of a template's argument that is a value. */
static fl_str read_value(fl_msvc *p) {
    if (fl_msvc_eat(p, "0")) {
        return read_integer(p);
    }
    bool is_address = fl_msvc_eat(p, "1");
    if (is_address || fl_msvc_eat(p, "E")) {
        return fl_msvc_text(p, is_address ? "&%" : "%", fl_msvc_read_symbol(p));
    }
    /* A pointer to a member: to data, or else to a function, which may be null. */
    static const uint8_t offset_counts[] = {2, 3, 1, 2, 3};
    bool has_function = fl_msvc_peek(p) >= 'H';
    size_t count = offset_counts[fl_msvc_choose(p, "FGHIJ")];
    fl_str function = has_function && fl_msvc_peek(p) == '?' ? fl_msvc_read_symbol(p) : FL_NO_STR;
    return fl_msvc_text(p, "{%}", fl_msvc_append(p, function, fl_msvc_offsets(p, count)));
}

static fl_str read_argument(fl_msvc *p) {
    if (fl_msvc_eat(p, "$S") || fl_msvc_eat(p, "$$V") || fl_msvc_eat(p, "$$$V") ||
        fl_msvc_eat(p, "$$Z")) {
        return FL_NO_STR; /* an empty pack, or the end of one */
    }
    if (fl_msvc_eat(p, "$$Y")) {
        return fl_msvc_read_type_name(p);
    }
    if (fl_msvc_eat(p, "$M")) {
        fl_msvc_read_type(p); /* what `auto` stands for */
        return read_value(p);
    }
    if (!fl_str_starts(p->rest, "$$") && fl_msvc_eat(p, "$")) {
        return read_value(p);
    }
    fl_msvc_eat(p, "$$B");
    return fl_msvc_declare(p, fl_msvc_read_type(p), FL_NO_STR);
}

static identifier read_identifier(fl_msvc *p) {
    if (!fl_msvc_eat(p, "?")) {
        return (identifier){.text = read_simple_name(p)};
    }
    identifier name = {fl_msvc_eat(p, "0")   ? CONSTRUCTOR
                       : fl_msvc_eat(p, "1") ? DESTRUCTOR
                       : fl_msvc_eat(p, "B") ? CONVERSION
                                             : ORDINARY,
                       FL_NO_STR};
    name.text = name.kind == ORDINARY ? fl_msvc_read_operator(p) : FL_NO_STR;
    return name;
}

/* Within a template's name, digits count from its own start. */
static identifier read_template(fl_msvc *p) {
    fl_msvc_memory names = p->names;
    fl_msvc_memory parameters = p->parameters;
    p->names.count = p->parameters.count = 0;
    identifier name = read_identifier(p);
    fl_str list = FL_NO_STR;
    while (fl_msvc_has_more(p)) {
        list = fl_msvc_append(p, list, read_argument(p));
    }
    bool needs_space = p->is_concise && fl_str_ends(list, ">");
    name.text = fl_msvc_text(p, needs_space ? "%<% >" : "%<%>", name.text, list);
    p->names = names;
    p->parameters = parameters;
    return name;
}

/* A number between two question marks, and then the function. */
static bool is_at_block(fl_msvc p) {
    return fl_msvc_eat(&p, "?") && (fl_msvc_number(&p), fl_msvc_eat(&p, "?"));
}

static fl_str read_block(fl_msvc *p) {
    fl_msvc_eat(p, "?");
    fl_str number = fl_msvc_decimal(p, fl_msvc_number(p));
    fl_msvc_eat(p, "?");
    return fl_msvc_text(p, "`%'::`%'", fl_msvc_read_symbol(p), number);
}

static fl_str read_scope_as_remembered(fl_msvc *p) {
    if (fl_is_digit(fl_msvc_peek(p))) {
        return fl_msvc_recall(p, &p->names);
    }
    if (fl_msvc_eat(p, "?$")) {
        return remember_once(p, read_template(p).text);
    }
    return is_at_block(*p) ? read_block(p) : read_simple_name(p);
}

static fl_str read_scope(fl_msvc *p) {
    if (!fl_msvc_enter(p)) {
        return FL_NO_STR;
    }
    fl_str name = read_scope_as_remembered(p);
    fl_msvc_leave(p);
    return fl_str_starts(name, "?A") ? FL_STR("`anonymous namespace'") : name;
}

fl_str fl_msvc_read_scopes(fl_msvc *p, fl_str name) {
    while (fl_msvc_has_more(p)) {
        name = fl_msvc_text(p, "%::%", read_scope(p), name);
    }
    return name;
}

fl_str fl_msvc_read_type_name(fl_msvc *p) {
    return fl_msvc_read_scopes(p, read_scope(p));
}

fl_msvc_name fl_msvc_read_symbol_name(fl_msvc *p) {
    identifier name = fl_is_digit(fl_msvc_peek(p))
                          ? (identifier){.text = fl_msvc_recall(p, &p->names)}
                      : fl_msvc_eat(p, "?$") ? read_template(p)
                                             : read_identifier(p);
    if (name.kind == CONVERSION) {
        name.text = fl_msvc_text(p, "operator%", name.text);
    } else if (name.kind != ORDINARY) {
        fl_str owner = read_scope(p);
        fl_str tilde = fl_str_of(name.kind == DESTRUCTOR ? "~" : "");
        name.text = fl_msvc_text(p, "%::%%%", owner, tilde, owner, name.text);
    }
    return (fl_msvc_name){fl_msvc_read_scopes(p, name.text), name.kind == CONVERSION};
}
