#include "triage/registry/version.h"

enum { SHORTEST_HASH = 7 };

static fl_str eat_digits(fl_str *text) {
    size_t count = 0;
    while (count < text->len && fl_is_digit(text->ptr[count])) {
        count++;
    }
    fl_str digits = fl_str_take(*text, count);
    *text = fl_str_drop(*text, count);
    return digits;
}

static fl_str eat_dotted_numbers(fl_str *text) {
    fl_str start = *text;
    while (eat_digits(text).len && text->len > 1 && text->ptr[0] == '.' &&
           fl_is_digit(text->ptr[1])) {
        *text = fl_str_drop(*text, 1);
    }
    return fl_str_drop_last(start, text->len);
}

static bool is_hash(fl_str text) {
    bool has_letter = false;
    for (size_t i = 0; i < text.len; i++) {
        if (fl_hex_digit(text.ptr[i]) < 0) {
            return false;
        }
        has_letter |= !fl_is_digit(text.ptr[i]);
    }
    return has_letter && text.len >= SHORTEST_HASH;
}

bool fl_version_parse(fl_str release, fl_version *version) {
    size_t at = fl_str_find_last_char(release, '@');
    fl_str text = at == FL_NOT_FOUND ? release : fl_str_drop(release, at + 1);
    fl_str_eat(&text, "v");
    bool has_brackets = fl_str_ends(text, ")");
    fl_str rest = fl_str_trim(fl_str_next_part(&text, has_brackets ? '(' : '+'));
    if (is_hash(rest)) {
        return false;
    }
    version->build = fl_str_drop_last(text, has_brackets);
    version->numbers = eat_dotted_numbers(&rest);
    fl_str_eat(&rest, "-");
    version->prerelease = rest;
    return version->numbers.len > 0;
}

static int sign(size_t a, size_t b) {
    return (a > b) - (a < b);
}

/* As text, so that no length overflows. No digits are 0. */
static int compare_digits(fl_str a, fl_str b) {
    while (fl_str_eat(&a, "0")) {
    }
    while (fl_str_eat(&b, "0")) {
    }
    return a.len != b.len || !a.len ? sign(a.len, b.len) : memcmp(a.ptr, b.ptr, a.len);
}

static int compare_numbers(fl_str a, fl_str b) {
    int order = 0;
    while (!order && (a.len || b.len)) {
        order = compare_digits(fl_str_next_part(&a, '.'), fl_str_next_part(&b, '.'));
    }
    return order;
}

/* Runs of digits count as numbers, so "beta10" follows "beta9". */
static int compare_naturally(fl_str a, fl_str b) {
    int order = 0;
    while (!order && a.len && b.len) {
        if (fl_is_digit(a.ptr[0]) && fl_is_digit(b.ptr[0])) {
            order = compare_digits(eat_digits(&a), eat_digits(&b));
        } else {
            order = sign((unsigned char)a.ptr[0], (unsigned char)b.ptr[0]);
            a = fl_str_drop(a, 1);
            b = fl_str_drop(b, 1);
        }
    }
    return order ? order : sign(a.len, b.len);
}

int fl_version_compare(const fl_version *a, const fl_version *b) {
    int order = compare_numbers(a->numbers, b->numbers);
    order = order ? order : sign(!a->prerelease.len, !b->prerelease.len);
    order = order ? order : compare_naturally(a->prerelease, b->prerelease);
    return order ? order : compare_naturally(a->build, b->build);
}
