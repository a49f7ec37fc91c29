#include "debuginfo/pdb/signature.h"

#include <inttypes.h>

/* Types may refer to each other in circles, or fan out without end. */
enum { MAX_DEPTH = 32, MAX_TYPES = 1024, MAX_LENGTH = 16384 };
enum { MODIFIER_CONST = 1, POINTER_CONST = 0x400, FUNCTION_CONSTRUCTS = 2 };

typedef struct {
    fl_buffer *out;
    const fl_pdb_types *types;
    size_t start; /* of the name in `out` */
    unsigned depth, type_count;
} printer;

typedef struct {
    uint32_t result, owner, self, parameters;
    bool is_constructor;
} function_type;

/* One `*` or `&`. */
typedef struct {
    uint32_t attributes;
    bool has_const_target;
} indirection;

static void put_type(printer *p, uint32_t type);

static fl_cv_record record_of(const printer *p, uint32_t type) {
    return fl_pdb_record(&p->types->types, type);
}

static bool is_spent(const printer *p) {
    return p->type_count >= MAX_TYPES || p->out->len - p->start >= MAX_LENGTH;
}

/* Looks through a modifier, and tells whether it said `const`. */
static bool strip_modifier(const printer *p, uint32_t *type) {
    fl_cv_record record = record_of(p, *type);
    if (record.kind != LF_MODIFIER) {
        return false;
    }
    *type = fl_read_u32(&record.body);
    return fl_read_u16(&record.body) & MODIFIER_CONST;
}

static bool read_function(const printer *p, uint32_t type, function_type *function) {
    fl_cv_record record = record_of(p, type);
    *function = (function_type){.result = fl_read_u32(&record.body)};
    if (record.kind == LF_MFUNCTION) {
        function->owner = fl_read_u32(&record.body);
        function->self = fl_read_u32(&record.body);
    }
    fl_skip(&record.body, 1); /* the calling convention */
    function->is_constructor = fl_read_u8(&record.body) & FUNCTION_CONSTRUCTS;
    fl_skip(&record.body, 2); /* the count of parameters */
    function->parameters = fl_read_u32(&record.body);
    return record.kind == LF_MFUNCTION || record.kind == LF_PROCEDURE;
}

/* Rust gives the first parameter of an associated function as `this`, whatever its type. */
static bool has_real_this(const printer *p, const function_type *function, bool *is_const) {
    fl_cv_record pointer = record_of(p, function->self);
    uint32_t target = fl_read_u32(&pointer.body);
    bool has_const_target = target != function->owner && strip_modifier(p, &target);
    bool is_real = pointer.kind == LF_POINTER && target == function->owner;
    *is_const = is_real && has_const_target;
    return is_real;
}

/* Tells whether it is a const method. */
static bool put_parameters(printer *p, const function_type *function) {
    bool is_const = false;
    const char *separator = "";
    fl_put_char(p->out, '(');
    if (function->self && !has_real_this(p, function, &is_const)) {
        put_type(p, function->self);
        separator = ", ";
    }
    fl_cv_record list = record_of(p, function->parameters);
    uint32_t count = list.kind == LF_ARGLIST ? fl_read_u32(&list.body) : 0;
    for (; count && fl_cursor_left(&list.body) && !is_spent(p); count--) {
        fl_put(p->out, separator);
        put_type(p, fl_read_u32(&list.body));
        separator = ", ";
    }
    fl_put_char(p->out, ')');
    return is_const;
}

/* `chain` starts with the outermost, which is written last. */
static void put_indirections(printer *p, const indirection *chain, size_t count,
                             bool follows_name) {
    static const char *const signs[8] = {"*", "&", "::*", "::*", "&&", "*", "*", "*"};
    for (size_t i = count; i-- > 0; follows_name = true) {
        if (chain[i].has_const_target) {
            fl_put(p->out, follows_name ? " const" : "const");
        }
        fl_put(p->out, signs[chain[i].attributes >> 5 & 7]);
        fl_put(p->out, chain[i].attributes & POINTER_CONST ? " const" : "");
    }
}

static void put_function_pointer(printer *p, const function_type *function,
                                 const indirection *chain, size_t count) {
    if (function->result && !function->is_constructor) {
        put_type(p, function->result);
        fl_put_char(p->out, ' ');
    }
    fl_put_char(p->out, '(');
    if (function->owner) {
        put_type(p, function->owner);
    }
    put_indirections(p, chain, count, false);
    fl_put_char(p->out, ')');
    put_parameters(p, function);
}

static void put_pointer(printer *p, uint32_t type, bool is_const) {
    indirection chain[MAX_DEPTH];
    size_t count = 0;
    for (fl_cv_record record = record_of(p, type); record.kind == LF_POINTER && count < MAX_DEPTH;
         record = record_of(p, type)) {
        type = fl_read_u32(&record.body);
        chain[count].attributes = fl_read_u32(&record.body);
        chain[count].attributes |= is_const && !count ? POINTER_CONST : 0;
        chain[count++].has_const_target = strip_modifier(p, &type);
    }
    function_type function;
    if (read_function(p, type, &function)) {
        put_function_pointer(p, &function, chain, count);
    } else {
        put_type(p, type);
        put_indirections(p, chain, count, true);
    }
}

static void put_array(printer *p, uint32_t type) {
    uint64_t sizes[MAX_DEPTH + 1];
    size_t count = 0;
    for (fl_cv_record record = record_of(p, type); record.kind == LF_ARRAY && count < MAX_DEPTH;
         record = record_of(p, type)) {
        fl_pdb_array array = fl_pdb_read_array(record.body);
        sizes[count++] = array.size;
        type = array.element;
    }
    sizes[count] = fl_pdb_type_size(p->types, type);
    put_type(p, type);
    for (size_t i = 0; i < count; i++) {
        if (sizes[i + 1]) {
            fl_printf(p->out, "[%" PRIu64 "]", sizes[i] / sizes[i + 1]);
        } else {
            fl_put(p->out, "[]");
        }
    }
}

static void put_builtin(printer *p, uint32_t type, bool is_const) {
    const char *name = fl_pdb_builtin_name(type);
    bool is_pointer = fl_pdb_is_builtin_pointer(type);
    fl_put(p->out, is_const && !is_pointer ? "const " : "");
    fl_put(p->out, name ? name : "?");
    if (is_pointer) {
        fl_put(p->out, is_const ? " const*" : "*");
    }
}

static void put_recorded(printer *p, uint32_t type, bool is_const) {
    fl_cv_record record = record_of(p, type);
    fl_pdb_tag tag;
    if (record.kind == LF_POINTER) {
        put_pointer(p, type, is_const);
        return;
    }
    fl_put(p->out, is_const ? "const " : "");
    if (record.kind == LF_ARRAY) {
        put_array(p, type);
    } else {
        fl_put_str(p->out, fl_pdb_read_tag(record, &tag) ? tag.name : FL_STR("?"));
    }
}

static void put_type(printer *p, uint32_t type) {
    if (p->depth >= MAX_DEPTH || is_spent(p)) {
        fl_put_char(p->out, '?');
        return;
    }
    p->depth++;
    p->type_count++;
    bool is_const = strip_modifier(p, &type);
    if (type < FL_PDB_FIRST_TYPE) {
        put_builtin(p, type, is_const);
    } else {
        put_recorded(p, type, is_const);
    }
    p->depth--;
}

static void put_function(printer *p, fl_str name, uint32_t type) {
    function_type function;
    fl_put_str(p->out, name.len ? name : FL_STR("<name omitted>"));
    if (read_function(p, type, &function) && put_parameters(p, &function)) {
        fl_put(p->out, " const");
    }
}

void fl_pdb_put_procedure(fl_buffer *out, const fl_pdb_types *types, fl_str name, uint32_t type) {
    put_function(&(printer){.out = out, .types = types, .start = out->len}, name, type);
}

static void put_namespace(printer *p, uint32_t id) {
    fl_cv_record record = fl_pdb_record(&p->types->ids, id);
    fl_skip(&record.body, 4); /* a list of further strings, which only command lines need */
    fl_str name = record.kind == LF_STRING_ID ? fl_read_cstring(&record.body) : FL_STR("?");
    bool is_anonymous = fl_str_starts(name, "?A0x") && !memchr(name.ptr, ':', name.len);
    fl_put_str(p->out, is_anonymous ? FL_STR("`anonymous namespace'") : name);
}

void fl_pdb_put_function_id(fl_buffer *out, const fl_pdb_types *types, uint32_t id,
                            bool with_parameters) {
    printer p = {.out = out, .types = types, .start = out->len};
    fl_cv_record record = fl_pdb_record(&types->ids, id);
    uint32_t scope = fl_read_u32(&record.body);
    uint32_t type = fl_read_u32(&record.body);
    if (record.kind != LF_FUNC_ID && record.kind != LF_MFUNC_ID) {
        fl_put_char(out, '?');
        return;
    }
    if (scope) {
        (record.kind == LF_MFUNC_ID ? put_type : put_namespace)(&p, scope);
        fl_put(out, "::");
    }
    put_function(&p, fl_read_cstring(&record.body), with_parameters ? type : 0);
}
