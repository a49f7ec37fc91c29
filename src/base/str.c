#include "base/str.h"

#include "base/byte_block.h"
#include "base/hex.h"

const uint8_t fl_hex_digit_plus_one[256] = {
    ['0'] = 1,  ['1'] = 2,  ['2'] = 3,  ['3'] = 4,  ['4'] = 5,  ['5'] = 6,  ['6'] = 7,  ['7'] = 8,
    ['8'] = 9,  ['9'] = 10, ['a'] = 11, ['b'] = 12, ['c'] = 13, ['d'] = 14, ['e'] = 15, ['f'] = 16,
    ['A'] = 11, ['B'] = 12, ['C'] = 13, ['D'] = 14, ['E'] = 15, ['F'] = 16,
};

bool fl_str_ieq(fl_str a, fl_str b) {
    if (a.len != b.len) {
        return false;
    }
    for (size_t i = 0; i < a.len; i++) {
        if (fl_lower(a.ptr[i]) != fl_lower(b.ptr[i])) {
            return false;
        }
    }
    return true;
}

bool fl_str_iends(fl_str text, const char *suffix) {
    size_t length = strlen(suffix);
    return text.len >= length && fl_str_iis(fl_str_drop(text, text.len - length), suffix);
}

/* Whether a block may hold the start of a needle that begins with these two characters. */
static bool may_start(const char *at, const char *needle) {
    enum { CASE_BIT = 0x20 };
    return fl_block_any(
        (fl_block)(((fl_block_at(at) | CASE_BIT) == (signed char)(needle[0] | CASE_BIT)) &
                   ((fl_block_at(at + 1) | CASE_BIT) == (signed char)(needle[1] | CASE_BIT))));
}

size_t fl_str_ifind(fl_str text, const char *needle) {
    size_t length = strlen(needle);
    for (size_t at = 0; at + length <= text.len; at++) {
        while (length > 1 && at % sizeof(fl_block) == 0 && at + sizeof(fl_block) < text.len &&
               !may_start(text.ptr + at, needle)) {
            at += sizeof(fl_block);
        }
        if (fl_str_istarts(fl_str_drop(text, at), needle)) {
            return at;
        }
    }
    return FL_NOT_FOUND;
}

size_t fl_str_find(fl_str text, const char *needle) {
    const char *found = text.len ? memmem(text.ptr, text.len, needle, strlen(needle)) : NULL;
    return found ? (size_t)(found - text.ptr) : FL_NOT_FOUND;
}

size_t fl_str_find_char(fl_str text, char c) {
    const char *found = text.len ? memchr(text.ptr, c, text.len) : NULL;
    return found ? (size_t)(found - text.ptr) : FL_NOT_FOUND;
}

size_t fl_str_find_last_char(fl_str text, char c) {
    for (size_t at = text.len; at > 0; at--) {
        if (text.ptr[at - 1] == c) {
            return at - 1;
        }
    }
    return FL_NOT_FOUND;
}

__attribute__((noinline)) static fl_str drop_spaces(fl_str text) {
    size_t count = 0;
    /* Reports pad their columns with long runs. */
    for (size_t run = sizeof(fl_block); run == sizeof(fl_block) && count + run <= text.len;
         count += run) {
        run = fl_block_first((fl_block)(fl_block_at(text.ptr + count) != ' '));
    }
    while (count < text.len && fl_is_space(text.ptr[count])) {
        count++;
    }
    return fl_str_drop(text, count);
}

/* Most calls have one space to drop, or none. */
fl_str fl_str_trim_start(fl_str text) {
    size_t count = text.len > 1 && text.ptr[0] == ' ';
    return text.len && (uint8_t)text.ptr[count] > ' ' ? (fl_str){text.ptr + count, text.len - count}
                                                      : drop_spaces(text);
}

fl_str fl_str_trim_end(fl_str text) {
    while (text.len && fl_is_space(text.ptr[text.len - 1])) {
        text.len--;
    }
    return text;
}

fl_str fl_str_trim(fl_str text) {
    return fl_str_trim_end(fl_str_trim_start(text));
}

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 32);
}

uint64_t fl_str_hash(fl_str text) {
    uint64_t hash = text.len;
    uint64_t word = 0;
    if (text.len < sizeof word) {
        for (size_t i = 0; i < text.len; i++) {
            word = word << 8 | (uint8_t)text.ptr[i];
        }
        return mix(mix(hash, word), 0);
    }
    for (size_t at = 0; at + sizeof word < text.len; at += sizeof word) {
        memcpy(&word, text.ptr + at, sizeof word);
        hash = mix(hash, word);
    }
    memcpy(&word, text.ptr + text.len - sizeof word, sizeof word);
    return mix(mix(hash, word), 0);
}

fl_str fl_str_next_part(fl_str *text, char separator) {
    fl_str part = fl_str_take(*text, fl_str_find_char(*text, separator));
    *text = fl_str_drop(*text, part.len + 1);
    return part;
}

fl_str fl_str_next_word(fl_str *text) {
    fl_str rest = fl_str_trim_start(*text);
    size_t length = 0;
    for (size_t run = sizeof(fl_block); run == sizeof(fl_block) && rest.len - length >= run;) {
        run = fl_block_first((fl_block)((fl_unsigned_block)fl_block_at(rest.ptr + length) <= ' '));
        length += run;
    }
    while (length < rest.len && !fl_is_space(rest.ptr[length])) {
        length++;
    }
    *text = fl_str_drop(rest, length);
    return fl_str_take(rest, length);
}

bool fl_str_eat_decimal(fl_str *text, uint64_t *value) {
    uint64_t number = 0;
    size_t at = 0;
    for (; at < text->len && fl_is_digit(text->ptr[at]); at++) {
        if (__builtin_mul_overflow(number, 10, &number) ||
            __builtin_add_overflow(number, (unsigned)(text->ptr[at] - '0'), &number)) {
            return false;
        }
    }
    if (at == 0) {
        return false;
    }
    *value = number;
    *text = fl_str_drop(*text, at);
    return true;
}

/* Reads as many of the first 16 digits as one step can, and returns their number. */
FL_INLINE size_t read_leading_digits(fl_str text, uint64_t *number) {
    fl_block strays;
    if (text.len >= sizeof(fl_block)) {
        uint64_t all = __builtin_bswap64(fl_hex_decode(fl_block_at(text.ptr), &strays));
        size_t count = fl_block_first(strays);
        *number = count ? all >> (64 - 4 * count) : 0;
        return count;
    }
    if (text.len < sizeof(uint64_t)) {
        return 0;
    }
    /* The two halves overlap. */
    uint64_t first = 0;
    uint64_t last = 0;
    memcpy(&first, text.ptr, sizeof first);
    memcpy(&last, text.ptr + text.len - sizeof last, sizeof last);
    uint64_t both = __builtin_bswap64(fl_hex_decode(fl_block_of(first, last), &strays));
    if (fl_block_any(strays)) {
        return 0;
    }
    *number = both >> 32 << 4 * (text.len - sizeof last) | (uint32_t)both;
    return text.len;
}

/* Gives the number of digits, or 0 when there is none or the value overflows. Slices go by value
 * here: one that is stored in halves and then loaded whole stalls the processor. */
FL_INLINE size_t read_hex_digits(fl_str digits, uint64_t *value) {
    uint64_t number = 0;
    uint64_t lost = 0;
    size_t at = read_leading_digits(digits, &number);
    for (int digit = 0; at < digits.len && (digit = fl_hex_digit(digits.ptr[at])) >= 0; at++) {
        lost |= number >> 60;
        number = number << 4 | (unsigned)digit;
    }
    if (at == 0 || lost) {
        return 0;
    }
    *value = number;
    return at;
}

/* Likewise, after "0x", which is counted. */
FL_INLINE size_t read_hex(fl_str text, uint64_t *value) {
    bool has_prefix = text.len > 2 && text.ptr[0] == '0' && fl_lower(text.ptr[1]) == 'x';
    size_t count = has_prefix ? read_hex_digits((fl_str){text.ptr + 2, text.len - 2}, value) : 0;
    return count ? count + 2 : 0;
}

FL_INLINE bool eat_count(fl_str *text, size_t count) {
    if (count) {
        text->ptr += count;
        text->len -= count;
    }
    return count;
}

bool fl_str_eat_hex_digits(fl_str *text, uint64_t *value) {
    return eat_count(text, read_hex_digits((fl_str){text->ptr, text->len}, value));
}

bool fl_str_eat_hex(fl_str *text, uint64_t *value) {
    return eat_count(text, read_hex((fl_str){text->ptr, text->len}, value));
}

bool fl_str_to_number(fl_str text, uint64_t *value) {
    uint64_t number = 0;
    size_t count = read_hex(text, &number);
    fl_str rest = {text.ptr, text.len};
    if (count ? count != text.len : !fl_str_eat_decimal(&rest, &number) || rest.len) {
        return false;
    }
    *value = number;
    return true;
}

fl_bytes fl_decode_hex(fl_str text, uint8_t *bytes, size_t capacity) {
    size_t size = 0;
    for (; size < fl_min(text.len / 2, capacity); size++) {
        int high = fl_hex_digit(text.ptr[2 * size]);
        int low = fl_hex_digit(text.ptr[2 * size + 1]);
        if (high < 0 || low < 0) {
            break;
        }
        bytes[size] = (uint8_t)(high << 4 | low);
    }
    return (fl_bytes){bytes, size};
}

size_t fl_utf8_sequence_length(fl_str text) {
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
    uint8_t lead = (uint8_t)text.ptr[0];
    size_t length = (size_t)__builtin_clz(~((unsigned)lead << 24));
    if (length < 2 || length > 4 || length > text.len) {
        return 0;
    }
    uint32_t point = lead & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if (((uint8_t)text.ptr[i] & 0xc0) != 0x80) {
            return 0;
        }
        point = point << 6 | ((uint8_t)text.ptr[i] & 0x3f);
    }
    bool surrogate = point >= 0xd800 && point <= 0xdfff;
    return point < lowest[length] || point > 0x10ffff || surrogate ? 0 : length;
}
