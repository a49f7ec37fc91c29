#include "debuginfo/function_key.h"

static bool starts_with_one_of(fl_str text, const char *letters) {
    return text.len && text.ptr[0] && strchr(letters, text.ptr[0]);
}

/* Where a C++ symbol has the digit that tells variants apart, as in C1 and C2. Identifiers are
 * skipped by their lengths, so that one that ends in "C1" is not taken for a constructor. */
static size_t find_variant_digit(fl_str symbol) {
    fl_str rest = symbol;
    while (rest.len > 2) {
        uint64_t number = 0;
        fl_str next = fl_str_drop(rest, 1);
        if (fl_str_eat_decimal(&rest, &number)) {
            rest = fl_str_drop(rest, number);
            continue;
        }
        if (starts_with_one_of(rest, "CD") && fl_is_digit(next.ptr[0]) &&
            starts_with_one_of(fl_str_drop(next, 1), "EIB")) {
            return symbol.len - next.len;
        }
        if (rest.ptr[0] == 'L' && starts_with_one_of(next, "abchijlmstxy")) {
            fl_str_next_part(&next, 'E'); /* a literal */
        } else if (starts_with_one_of(rest, "STn")) {
            fl_str_eat_decimal(&next, &number); /* a substitution, or a thunk's offset */
        }
        rest = next;
    }
    return FL_NOT_FOUND;
}

/* glibc makes the versions of `__f` from `__f_impl`, through `__f_alias_1` and so on. */
static fl_str without_libc_suffix(fl_str symbol) {
    if (!fl_str_starts(symbol, "__")) {
        return symbol;
    }
    return fl_str_ends(symbol, "_impl") ? fl_str_drop_last(symbol, strlen("_impl"))
                                        : fl_str_take(symbol, fl_str_find(symbol, "_alias_"));
}

uint64_t fl_function_key(fl_str symbol) {
    /* Objective-C methods and plain C++ names may hold any character. */
    if (fl_str_find_char(symbol, ' ') != FL_NOT_FOUND) {
        return fl_str_hash(symbol);
    }
    symbol = fl_str_take(symbol, fl_str_find_char(symbol, '@'));
    if (fl_str_starts(symbol, "_Z")) {
        symbol = fl_str_take(symbol, fl_str_find_char(symbol, '.'));
        size_t digit = find_variant_digit(symbol);
        return digit == FL_NOT_FOUND ? fl_str_hash(symbol)
                                     : fl_str_hash(fl_str_take(symbol, digit)) * 31 +
                                           fl_str_hash(fl_str_drop(symbol, digit + 1));
    }
    symbol = without_libc_suffix(symbol);
    symbol = fl_str_drop(symbol, fl_str_starts(symbol, "__GI_") ? strlen("__GI_") : 0);
    while (fl_str_starts(symbol, "_")) {
        symbol = fl_str_drop(symbol, 1);
    }
    return fl_str_hash(fl_str_or(fl_str_take(symbol, fl_str_find_char(symbol, '.')), symbol));
}
