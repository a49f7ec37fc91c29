/* Borrowed slices of text and of bytes. */
#pragma once

#include "base/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *ptr;
    size_t len;
} fl_str;

typedef struct {
    const uint8_t *ptr;
    size_t len;
} fl_bytes;

#define FL_STR(literal) ((fl_str){"" literal, sizeof(literal) - 1})
#define FL_NO_STR ((fl_str){"", 0})
/* The two arguments of a "%.*s". `text` is evaluated more than once. */
#define FL_STR_ARG(text) (int)(text).len, (text).ptr ? (text).ptr : ""
#define FL_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define FL_NOT_FOUND SIZE_MAX

static inline uint64_t fl_min(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t fl_max(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

FL_INLINE fl_str fl_str_of(const char *text) {
    return text ? (fl_str){text, strlen(text)} : FL_NO_STR;
}

static inline fl_str fl_str_between(const char *begin, const char *end) {
    return (fl_str){begin, (size_t)(end - begin)};
}

static inline fl_str fl_str_or(fl_str first, fl_str fallback) {
    return first.len ? first : fallback;
}

static inline fl_str fl_str_take(fl_str text, size_t count) {
    return (fl_str){text.ptr, fl_min(count, text.len)};
}

static inline fl_str fl_str_drop(fl_str text, size_t count) {
    count = fl_min(count, text.len);
    return count ? (fl_str){text.ptr + count, text.len - count} : text;
}

static inline fl_str fl_str_drop_last(fl_str text, size_t count) {
    return (fl_str){text.ptr, text.len - fl_min(count, text.len)};
}

FL_INLINE bool fl_str_eq(fl_str a, fl_str b) {
    return a.len == b.len && (a.len == 0 || a.ptr == b.ptr || memcmp(a.ptr, b.ptr, a.len) == 0);
}

FL_INLINE bool fl_str_is(fl_str text, const char *other) {
    return fl_str_eq(text, fl_str_of(other));
}

FL_INLINE bool fl_str_starts(fl_str text, const char *prefix) {
    return fl_str_is(fl_str_take(text, strlen(prefix)), prefix);
}

FL_INLINE bool fl_str_ends(fl_str text, const char *suffix) {
    size_t length = strlen(suffix);
    return text.len >= length && fl_str_is(fl_str_drop(text, text.len - length), suffix);
}

static inline bool fl_is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool fl_is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline char fl_lower(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

/* The value of a hexadecimal digit, or -1. */
static inline int fl_hex_digit(char c) {
    extern const uint8_t fl_hex_digit_plus_one[256];
    return fl_hex_digit_plus_one[(uint8_t)c] - 1;
}

/* These ignore ASCII letter case. */
bool fl_str_ieq(fl_str a, fl_str b);
bool fl_str_iends(fl_str text, const char *suffix);
size_t fl_str_ifind(fl_str text, const char *needle);

FL_INLINE bool fl_str_iis(fl_str text, const char *other) {
    return text.len == strlen(other) && fl_str_ieq(text, fl_str_of(other));
}

FL_INLINE bool fl_str_istarts(fl_str text, const char *prefix) {
    /* Most tests fail at the first letter. */
    return !prefix[0] || (text.len && fl_lower(text.ptr[0]) == fl_lower(prefix[0]) &&
                          fl_str_iis(fl_str_take(text, strlen(prefix)), prefix));
}

size_t fl_str_find(fl_str text, const char *needle);
size_t fl_str_find_char(fl_str text, char c);
size_t fl_str_find_last_char(fl_str text, char c);
fl_str fl_str_trim_start(fl_str text);
fl_str fl_str_trim_end(fl_str text);
fl_str fl_str_trim(fl_str text);
uint64_t fl_str_hash(fl_str text);

/* The length of the well-formed multi-byte sequence that starts `text`, which is not empty, or 0.
 */
size_t fl_utf8_sequence_length(fl_str text);

/* Each of these consumes from the front of `*text`; one that fails consumes nothing. */
fl_str fl_str_next_part(fl_str *text, char separator);
fl_str fl_str_next_word(fl_str *text);
bool fl_str_eat_decimal(fl_str *text, uint64_t *value);
bool fl_str_eat_hex_digits(fl_str *text, uint64_t *value);
bool fl_str_eat_hex(fl_str *text, uint64_t *value); /* with its 0x */

FL_INLINE bool fl_str_eat(fl_str *text, const char *prefix_in_any_case) {
    bool is_there = fl_str_istarts(*text, prefix_in_any_case);
    *text = is_there ? fl_str_drop(*text, strlen(prefix_in_any_case)) : *text;
    return is_there;
}

/* Whether all of `text` is one number, in decimal or with 0x. */
bool fl_str_to_number(fl_str text, uint64_t *value);

/* Stores the bytes that pairs of hexadecimal digits spell, as far as they go and fit. */
fl_bytes fl_decode_hex(fl_str text, uint8_t *bytes, size_t capacity);

static inline bool fl_bytes_slice(fl_bytes bytes, uint64_t offset, uint64_t size, fl_bytes *out) {
    if (offset > bytes.len || size > bytes.len - offset) {
        return false;
    }
    *out = (fl_bytes){offset ? bytes.ptr + offset : bytes.ptr, size};
    return true;
}

/* Memory of this process, which the caller knows to be mapped. */
static inline void *fl_at_address(uint64_t address) {
    return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
}

static inline fl_bytes fl_bytes_at_address(uint64_t address, uint64_t size) {
    return (fl_bytes){fl_at_address(address), size};
}

static inline fl_str fl_bytes_as_str(fl_bytes bytes) {
    return (fl_str){(const char *)bytes.ptr, bytes.len};
}

static inline fl_bytes fl_str_as_bytes(fl_str text) {
    return (fl_bytes){(const uint8_t *)text.ptr, text.len};
}

/* The string at `offset` in a string table. One with no NUL ends with the table. */
static inline fl_str fl_bytes_string_at(fl_bytes table, uint64_t offset) {
    if (offset >= table.len) {
        return FL_NO_STR;
    }
    const char *start = (const char *)table.ptr + offset;
    return (fl_str){start, strnlen(start, table.len - offset)};
}
