#include "symbolicate/jvm/signature.h"

static void put_class(const fl_jvm_library *library, fl_str slashed, fl_buffer *out) {
    size_t start = out->len;
    while (slashed.len) {
        fl_put_str(out, fl_str_next_part(&slashed, '/'));
        fl_put(out, slashed.len ? "." : "");
    }
    fl_str original = fl_jvm_class(library, fl_str_drop(fl_buffer_str(out), start));
    if (original.len) {
        out->len = start;
        fl_put_str(out, original);
    }
}

static bool put_next_type(const fl_jvm_library *library, fl_str *text, fl_buffer *out) {
    static const char *const primitives[] = {"Zboolean", "Bbyte",  "Cchar",   "Sshort", "Iint",
                                             "Jlong",    "Ffloat", "Ddouble", "Vvoid"};
    size_t dimensions = 0;
    while (fl_str_eat(text, "[")) {
        dimensions++;
    }
    fl_str letter = fl_str_take(*text, 1);
    *text = fl_str_drop(*text, 1);
    bool is_type = fl_str_is(letter, "L");
    if (is_type) {
        put_class(library, fl_str_next_part(text, ';'), out);
    }
    for (size_t i = 0; letter.len && i < FL_COUNT(primitives); i++) {
        if (primitives[i][0] == letter.ptr[0]) {
            fl_put(out, primitives[i] + 1);
            is_type = true;
        }
    }
    for (; dimensions; dimensions--) {
        fl_put(out, "[]");
    }
    return is_type;
}

bool fl_put_jvm_signature(const fl_jvm_library *library, fl_str descriptor, fl_buffer *signature,
                          fl_buffer *parameters) {
    bool ok = fl_str_eat(&descriptor, "(");
    fl_put_char(signature, '(');
    for (fl_str types = fl_str_next_part(&descriptor, ')'); ok && types.len;) {
        size_t start = parameters->len;
        ok = put_next_type(library, &types, parameters);
        fl_put_str(signature, fl_str_drop(fl_buffer_str(parameters), start));
        fl_put(signature, types.len ? ", " : "");
        fl_put(parameters, types.len ? "," : "");
    }
    fl_put_char(signature, ')');
    if (!ok || fl_str_is(descriptor, "V")) {
        return ok;
    }
    fl_put(signature, ": ");
    return put_next_type(library, &descriptor, signature);
}
