#include "base/sort.h"

#include "base/cursor.h"
#include "base/vec.h"

enum { MAX_DIGIT_BITS = 11 };

FL_INLINE char *run_end(char *at, const char *end, size_t size) {
    for (at += size; at < end && fl_key_at(at - size, size, 0) <= fl_key_at(at, size, 0);) {
        at += size;
    }
    return at;
}

FL_INLINE void merge(const char *left, const char *middle, const char *end, char *out,
                     size_t size) {
    const char *right = middle;
    for (; left < middle && right < end; out += size) {
        bool take_right = fl_key_at(right, size, 0) < fl_key_at(left, size, 0);
        memcpy(out, take_right ? right : left, size);
        right += take_right ? size : 0;
        left += take_right ? 0 : size;
    }
    memcpy(out, left, (size_t)(middle - left));
    memcpy(out + (middle - left), right, (size_t)(end - right));
}

/* Merges neighbouring runs pairwise and returns how many remain. */
FL_INLINE size_t merge_pass(char *from, char *to, size_t bytes, size_t size) {
    size_t runs = 0;
    const char *end = from + bytes;
    for (char *left = from; left < end; runs++) {
        char *middle = run_end(left, end, size);
        char *right_end = middle < end ? run_end(middle, end, size) : middle;
        merge(left, middle, right_end, to + (left - from), size);
        left = right_end;
    }
    return runs;
}

/* Constant sizes let the compiler turn each item's copy into two or three moves. */
static size_t sized_merge_pass(char *from, char *to, size_t bytes, size_t size) {
    if (size == 16) {
        return merge_pass(from, to, bytes, 16);
    }
    return size == 24 ? merge_pass(from, to, bytes, 24) : merge_pass(from, to, bytes, size);
}

/* These two leave the result in `from` or in `to`, and say which. */

static char *merge_sort(char *from, char *to, size_t bytes, size_t size) {
    while (sized_merge_pass(from, to, bytes, size) > 1) {
        char *merged = to;
        to = from;
        from = merged;
    }
    return to;
}

typedef struct {
    uint64_t least; /* digits are taken from a key's distance to this one */
    unsigned shift, width;
} digit;

FL_INLINE size_t digit_of(const char *item, digit d) {
    return (fl_key_at(item, 0, 0) - d.least) >> d.shift & ((1U << d.width) - 1);
}

FL_INLINE void distribute(const char *from, char *to, size_t bytes, size_t size, digit d) {
    size_t starts[(1 << MAX_DIGIT_BITS) + 1];
    memset(starts, 0, ((1U << d.width) + 1) * sizeof *starts);
    for (const char *item = from; item < from + bytes; item += size) {
        starts[digit_of(item, d) + 1] += size;
    }
    for (size_t i = 1; i < 1U << d.width; i++) {
        starts[i] += starts[i - 1];
    }
    for (const char *item = from; item < from + bytes; item += size) {
        size_t *start = &starts[digit_of(item, d)];
        memcpy(to + *start, item, size);
        *start += size;
    }
}

static char *radix_sort(char *from, char *to, size_t bytes, size_t size, digit d, unsigned passes) {
    for (; passes; passes--, d.shift += d.width) {
        if (size == 16) {
            distribute(from, to, bytes, 16, d);
        } else if (size == 24) {
            distribute(from, to, bytes, 24, d);
        } else {
            distribute(from, to, bytes, size, d);
        }
        char *sorted = to;
        to = from;
        from = sorted;
    }
    return from;
}

static unsigned bit_length(uint64_t number) {
    return number ? 64 - (unsigned)__builtin_clzll(number) : 0;
}

bool fl_sort_by_key(void *items, size_t count, size_t item_size) {
    size_t bytes = count * item_size;
    if (count < 2 || run_end(items, (char *)items + bytes, item_size) == (char *)items + bytes) {
        return true;
    }
    char *scratch = NULL;
    if (!fl_vec_grow((void *)&scratch, &(size_t){0}, count, item_size)) {
        return false;
    }
    uint64_t least = UINT64_MAX;
    uint64_t greatest = 0;
    uint64_t previous = 0;
    size_t descents = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t key = fl_key_at(items, item_size, i);
        least = fl_min(least, key);
        greatest = fl_max(greatest, key);
        descents += key < previous;
        previous = key;
    }
    /* Whichever way takes fewer passes. Addresses differ in few bits, but may be in many runs. */
    unsigned bits = bit_length((greatest - least) | 1);
    unsigned width = (unsigned)fl_min(bit_length(count), MAX_DIGIT_BITS);
    unsigned passes = (bits - 1) / width + 1;
    char *sorted = passes < bit_length(descents)
                       ? radix_sort(items, scratch, bytes, item_size,
                                    (digit){least, 0, (bits + passes - 1) / passes}, passes)
                       : merge_sort(items, scratch, bytes, item_size);
    if (sorted == scratch) {
        memcpy(items, scratch, bytes);
    }
    free(scratch);
    return true;
}
