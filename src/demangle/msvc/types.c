#include "demangle/msvc/grammar.h"

static const struct {
    const char *code, *name, *concise_name;
} built_in[] = {{"X", "void", NULL},
                {"D", "char", NULL},
                {"C", "signed char", NULL},
                {"E", "unsigned char", NULL},
                {"F", "short", NULL},
                {"G", "unsigned short", NULL},
                {"H", "int", NULL},
                {"I", "unsigned int", NULL},
                {"J", "long", NULL},
                {"K", "unsigned long", NULL},
                {"M", "float", NULL},
                {"N", "double", NULL},
                {"O", "long double", NULL},
                {"_N", "bool", NULL},
                {"_J", "__int64", "int64_t"},
                {"_K", "unsigned __int64", "uint64_t"},
                {"_L", "__int128", "int128_t"},
                {"_M", "unsigned __int128", "uint128_t"},
                {"_W", "wchar_t", NULL},
                {"_Q", "char8_t", NULL},
                {"_S", "char16_t", NULL},
                {"_U", "char32_t", NULL},
                {"_P", "auto", NULL},
                {"_T", "decltype(auto)", NULL},
                {"$$T", "std::nullptr_t", NULL}};

/* Each word has a space before it. */
static fl_str qualifier_words(fl_msvc *p, unsigned qualifiers) {
    static const char *const words[] = {" const", " volatile", " __restrict", " __unaligned"};
    fl_str text = FL_NO_STR;
    for (size_t i = 0; i < FL_COUNT(words); i++) {
        text = qualifiers >> i & 1 ? fl_msvc_text(p, "%%", text, fl_str_of(words[i])) : text;
    }
    return text;
}

static fl_str left_of(fl_msvc *p, fl_msvc_type type) {
    bool is_tight = type.kind == FL_MSVC_POINTER && !p->is_concise;
    fl_str words = fl_str_drop(qualifier_words(p, type.qualifiers), is_tight);
    return words.len ? fl_msvc_text(p, "%%", type.left, words) : type.left;
}

fl_str fl_msvc_declare(fl_msvc *p, fl_msvc_type type, fl_str name) {
    fl_str left = fl_msvc_text(p, "%%", left_of(p, type), type.convention);
    return fl_msvc_text(p, name.len ? "%~%%" : "%%%", left, name, type.right);
}

unsigned fl_msvc_read_pointer_modifiers(fl_msvc *p) {
    fl_msvc_eat(p, "E"); /* __ptr64 */
    unsigned modifiers = fl_msvc_eat(p, "I") ? FL_MSVC_RESTRICT : 0;
    return modifiers | (fl_msvc_eat(p, "F") && !p->is_concise ? FL_MSVC_UNALIGNED : 0);
}

unsigned fl_msvc_read_qualifiers(fl_msvc *p, fl_str *class_name) {
    size_t position = fl_msvc_choose(p, class_name ? "ABCDQRST" : "ABCD");
    if (class_name && position >= 4) {
        *class_name = fl_msvc_read_type_name(p);
    }
    return position % 4;
}

fl_str fl_msvc_read_convention(fl_msvc *p) {
    static const char *const names[] = {"__cdecl",   "__pascal",     "__thiscall",
                                        "__stdcall", "__fastcall",   "__clrcall",
                                        "__eabi",    "__vectorcall", "__regcall"};
    /* The second letter of each pair marked an export. */
    fl_str name = fl_str_of(names[fl_msvc_choose(p, "ABCDEFGHIJMNOPQQww") / 2]);
    return p->is_concise ? FL_NO_STR : name;
}

static fl_str read_parameter(fl_msvc *p) {
    if (fl_is_digit(fl_msvc_peek(p))) {
        return fl_msvc_recall(p, &p->parameters);
    }
    size_t before = p->rest.len;
    fl_str text = fl_msvc_declare(p, fl_msvc_read_type(p), FL_NO_STR);
    if (before - p->rest.len > 1) {
        fl_msvc_remember(&p->parameters, text);
    }
    return text;
}

static fl_str read_parameters(fl_msvc *p) {
    if (fl_msvc_eat(p, "X")) {
        return FL_STR("void");
    }
    fl_str list = FL_NO_STR;
    while (fl_msvc_has_more(p)) {
        if (fl_msvc_eat(p, "Z")) {
            return fl_msvc_append(p, list, FL_STR("..."));
        }
        list = fl_msvc_append(p, list, read_parameter(p));
    }
    return list;
}

fl_msvc_type fl_msvc_read_function(fl_msvc *p, bool has_this) {
    unsigned qualifiers = 0;
    const char *reference = "";
    if (has_this) {
        qualifiers = fl_msvc_read_pointer_modifiers(p);
        reference = fl_msvc_eat(p, "G") ? " &" : fl_msvc_eat(p, "H") ? " &&" : "";
        qualifiers |= fl_msvc_read_qualifiers(p, NULL);
    }
    fl_msvc_type function = {FL_MSVC_FUNCTION, .convention = fl_msvc_read_convention(p)};
    fl_msvc_type result = {0};
    if (!fl_msvc_eat(p, "@")) {
        result = fl_msvc_read_type(p);
        function.left = fl_msvc_text(p, "% ", left_of(p, result));
        function.result = fl_msvc_declare(p, result, FL_NO_STR);
    }
    fl_str list = read_parameters(p);
    bool is_noexcept = fl_msvc_eat(p, "_E");
    if (!is_noexcept) {
        fl_msvc_choose(p, "Z");
    }
    function.parameters =
        fl_msvc_text(p, is_noexcept && !p->is_concise ? "(%)% noexcept%" : "(%)%%", list,
                     qualifier_words(p, qualifiers), fl_str_of(reference));
    function.right = fl_msvc_text(p, "%%", function.parameters, result.right);
    return function;
}

static fl_msvc_type read_pointee(fl_msvc *p, unsigned *qualifiers, fl_str *class_name) {
    if (fl_msvc_eat(p, "6")) {
        return fl_msvc_read_function(p, false);
    }
    if (fl_msvc_eat(p, "8")) {
        *class_name = fl_msvc_read_type_name(p);
        return fl_msvc_read_function(p, true);
    }
    unsigned modifiers = fl_msvc_read_pointer_modifiers(p);
    *qualifiers |= modifiers & FL_MSVC_RESTRICT;
    unsigned own = fl_msvc_read_qualifiers(p, class_name) | (modifiers & FL_MSVC_UNALIGNED);
    fl_msvc_type pointee = fl_msvc_read_type(p);
    pointee.qualifiers |= own;
    return pointee;
}

static fl_msvc_type read_pointer(fl_msvc *p, fl_str sign, unsigned qualifiers) {
    fl_str class_name = FL_NO_STR;
    fl_msvc_type pointee = read_pointee(p, &qualifiers, &class_name);
    bool needs_brackets = pointee.kind == FL_MSVC_ARRAY || pointee.kind == FL_MSVC_FUNCTION;
    sign = class_name.len ? fl_msvc_text(p, "%::%", class_name, sign) : sign;
    sign = needs_brackets ? fl_msvc_text(p, "(%~%", pointee.convention, sign) : sign;
    bool is_tight = p->is_concise && !needs_brackets && !class_name.len;
    return (fl_msvc_type){FL_MSVC_POINTER,
                          fl_msvc_text(p, is_tight ? "%%" : "%~%", left_of(p, pointee), sign),
                          needs_brackets ? fl_msvc_text(p, ")%", pointee.right) : pointee.right,
                          .qualifiers = qualifiers};
}

static fl_msvc_type read_array(fl_msvc *p) {
    fl_str sizes = FL_NO_STR;
    for (int64_t rank = fl_msvc_number(p); rank > 0 && !p->failed; rank--) {
        int64_t size = fl_msvc_number(p);
        sizes = fl_msvc_text(p, "%[%]", sizes, size ? fl_msvc_decimal(p, size) : FL_NO_STR);
    }
    unsigned qualifiers = fl_msvc_eat(p, "$$C") ? fl_msvc_read_qualifiers(p, NULL) : 0;
    fl_msvc_type element = fl_msvc_read_type(p);
    return (fl_msvc_type){FL_MSVC_ARRAY, left_of(p, element),
                          fl_msvc_text(p, "%%", sizes, element.right), .qualifiers = qualifiers};
}

static fl_str read_named_type(fl_msvc *p) {
    static const char *const tags[] = {"union %", "struct %", "class %", "enum %"};
    for (size_t i = 0; i < FL_COUNT(built_in); i++) {
        if (fl_msvc_eat(p, built_in[i].code)) {
            const char *concise = p->is_concise ? built_in[i].concise_name : NULL;
            return fl_str_of(concise ? concise : built_in[i].name);
        }
    }
    if (fl_msvc_eat(p, "?")) { /* such as <auto> */
        return fl_msvc_read_type_name(p);
    }
    size_t tag = fl_msvc_choose(p, "TUVW");
    if (tag == FL_COUNT(tags) - 1) {
        fl_msvc_choose(p, "01234567"); /* the enumeration's size */
    }
    return fl_msvc_text(p, p->is_concise ? "%" : tags[tag], fl_msvc_read_type_name(p));
}

static fl_msvc_type read_unqualified_type(fl_msvc *p) {
    char c = fl_msvc_peek(p);
    if (c >= 'P' && c <= 'S') {
        return read_pointer(p, FL_STR("*"), (unsigned)fl_msvc_choose(p, "PQRS"));
    }
    if (fl_msvc_eat(p, "A")) {
        return read_pointer(p, FL_STR("&"), 0);
    }
    if (fl_msvc_eat(p, "$$Q")) {
        return read_pointer(p, FL_STR("&&"), 0);
    }
    if (fl_msvc_eat(p, "Y")) {
        return read_array(p);
    }
    bool has_this = fl_msvc_eat(p, "$$A8@@");
    if (has_this || fl_msvc_eat(p, "$$A6")) {
        return fl_msvc_read_function(p, has_this);
    }
    return (fl_msvc_type){.left = read_named_type(p)};
}

fl_msvc_type fl_msvc_read_type(fl_msvc *p) {
    if (!fl_msvc_enter(p)) {
        return (fl_msvc_type){0};
    }
    bool is_qualified =
        fl_msvc_eat(p, "$$C") || (!fl_str_starts(p->rest, "?<") && fl_msvc_eat(p, "?"));
    unsigned qualifiers = is_qualified ? fl_msvc_read_qualifiers(p, NULL) : 0;
    fl_msvc_type type = read_unqualified_type(p);
    type.qualifiers |= qualifiers;
    fl_msvc_leave(p);
    return type;
}
