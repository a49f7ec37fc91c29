#include "stackwalk/postfix.h"

enum { MAX_DEPTH = 32, MAX_TEXT_SIZE = 4096 };

typedef struct {
    fl_postfix *machine;
    fl_postfix_term stack[MAX_DEPTH];
    size_t depth;
} evaluation;

static size_t find_variable(const fl_postfix *machine, fl_str name) {
    size_t at = 0;
    while (at < machine->variable_count && !fl_str_eq(machine->variables[at].name, name)) {
        at++;
    }
    return at;
}

static bool store(fl_postfix *machine, fl_postfix_term variable) {
    size_t at = find_variable(machine, variable.name);
    if (at == FL_POSTFIX_MAX_VARIABLES) {
        return false;
    }
    machine->variables[at] = variable;
    machine->variable_count += at == machine->variable_count;
    return true;
}

bool fl_postfix_set(fl_postfix *machine, fl_str name, uint64_t value) {
    return store(machine, (fl_postfix_term){name, value, true});
}

static bool push(evaluation *e, fl_postfix_term term) {
    if (e->depth == MAX_DEPTH) {
        return false;
    }
    e->stack[e->depth++] = term;
    return true;
}

static bool push_number(evaluation *e, uint64_t value) {
    bool is_narrow = e->machine->step->cpu->word_size == sizeof(uint32_t);
    return push(e, (fl_postfix_term){FL_NO_STR, is_narrow ? (uint32_t)value : value, true});
}

static bool push_name(evaluation *e, fl_str name) {
    const fl_postfix *machine = e->machine;
    size_t at = find_variable(machine, name);
    if (at < machine->variable_count) {
        return push(e, machine->variables[at]);
    }
    const fl_registers *callee = machine->step->callee;
    unsigned number = fl_cpu_register(machine->step->cpu, name);
    bool is_known = fl_registers_has(callee, number);
    return push(e, (fl_postfix_term){name, is_known ? callee->values[number] : 0, is_known});
}

static bool pop(evaluation *e, uint64_t *value) {
    if (!e->depth) {
        return false;
    }
    *value = e->stack[--e->depth].value;
    return e->stack[e->depth].is_known;
}

static bool assign(evaluation *e) {
    if (e->depth < 2) {
        return false;
    }
    fl_postfix_term value = e->stack[--e->depth];
    bool is_defined = value.is_known || fl_str_is(value.name, ".undef");
    value.name = e->stack[--e->depth].name;
    return is_defined && value.name.len && store(e->machine, value);
}

static bool calculate(evaluation *e, char sign) {
    uint64_t left = 0;
    uint64_t right = 0;
    if (!pop(e, &right) || !pop(e, &left)) {
        return false;
    }
    switch (sign) {
    case '+':
        return push_number(e, left + right);
    case '-':
        return push_number(e, left - right);
    case '*':
        return push_number(e, left * right);
    case '/':
        return right && push_number(e, left / right);
    case '%':
        return right && push_number(e, left % right);
    case '@':
        return __builtin_popcountll(right) == 1 && push_number(e, left & -right);
    default:
        return false;
    }
}

static bool apply(evaluation *e, fl_str token) {
    uint64_t value = 0;
    if (fl_str_is(token, "^")) {
        uint64_t address = 0;
        return pop(e, &address) && fl_step_word(e->machine->step, address, &value) &&
               push_number(e, value);
    }
    if (token.len == 1 && !fl_is_digit(token.ptr[0])) {
        return calculate(e, token.ptr[0]);
    }
    bool is_negative = token.ptr[0] == '-';
    if (fl_str_to_number(fl_str_drop(token, is_negative), &value)) {
        return push_number(e, is_negative ? -value : value);
    }
    return push_name(e, token);
}

static bool apply_all(evaluation *e, fl_str text) {
    bool ok = text.len <= MAX_TEXT_SIZE;
    for (text = fl_str_trim_start(text); ok && text.len; text = fl_str_trim_start(text)) {
        /* Some of Microsoft's linkers leave no space after an assignment. */
        ok = fl_str_eat(&text, "=") ? assign(e) : apply(e, fl_str_next_word(&text));
    }
    return ok;
}

bool fl_postfix_evaluate(fl_postfix *machine, fl_str expression, uint64_t *value) {
    evaluation e = {.machine = machine};
    return apply_all(&e, expression) && e.depth == 1 && pop(&e, value);
}

bool fl_postfix_run(fl_postfix *machine, fl_str assignments) {
    return apply_all(&(evaluation){.machine = machine}, assignments);
}
