#include "index/lz4.h"

#include "base/cursor.h"

/* A block is a run of sequences: a token with two 4-bit lengths, literals, and the distance back to
 * a match. The last has literals only. */
enum { LONG_LENGTH = 15, MIN_MATCH = 4, LAST_LITERALS = 5, LAST_MATCH_MARGIN = 12 };

enum { STRIDE = 16, HASH_BITS = 12, HASHED_BYTES = 5 };

FL_INLINE uint64_t word_at(const uint8_t *at) {
    uint64_t word = 0;
    memcpy(&word, at, sizeof word);
    return word;
}

FL_INLINE size_t match_length(const uint8_t *earlier, const uint8_t *at, const uint8_t *end) {
    size_t length = 0;
    for (; at + length + sizeof(uint64_t) <= end; length += sizeof(uint64_t)) {
        uint64_t difference = word_at(earlier + length) ^ word_at(at + length);
        if (difference) {
            return length + (size_t)__builtin_ctzll(difference) / 8;
        }
    }
    while (at + length < end && earlier[length] == at[length]) {
        length++;
    }
    return length;
}

/* `readable` is how many bytes lie at `from`. */
FL_INLINE void copy_literals(uint8_t *to, const uint8_t *from, size_t count, size_t readable) {
    if (count <= STRIDE && readable >= STRIDE) {
        memcpy(to, from, STRIDE);
    } else {
        memcpy(to, from, count);
    }
}

/* What a token's four bits cannot hold. */
FL_INLINE uint8_t *store_long_length(uint8_t *at, size_t length) {
    if (length >= LONG_LENGTH) {
        for (length -= LONG_LENGTH; length >= UINT8_MAX; length -= UINT8_MAX) {
            *at++ = UINT8_MAX;
        }
        *at++ = (uint8_t)length;
    }
    return at;
}

/* Stores a sequence up to its distance. */
FL_INLINE uint8_t *store_literals(uint8_t *at, fl_bytes text, size_t from, size_t to,
                                  size_t match_code) {
    size_t count = to - from;
    *at++ = (uint8_t)(fl_min(count, LONG_LENGTH) << 4 | fl_min(match_code, LONG_LENGTH));
    at = store_long_length(at, count);
    copy_literals(at, text.ptr + from, count, text.len - from);
    return at + count;
}

/* Whether a sequence that stands for `covered` bytes, at its longest, ends before `end`. */
FL_INLINE bool has_room(const uint8_t *at, const uint8_t *end, size_t literals, size_t covered) {
    return (ptrdiff_t)(literals + covered / 128) < end - at;
}

size_t fl_lz4_pack(fl_bytes text, uint8_t *out) {
    uint16_t last_seen[1 << HASH_BITS] = {0};
    const uint8_t *in = text.ptr;
    uint8_t *at = out;
    size_t stored = 0;
    for (size_t i = 1; i + LAST_MATCH_MARGIN <= text.len;) {
        uint64_t key = word_at(in + i) << (64 - 8 * HASHED_BYTES);
        uint16_t *slot = &last_seen[key * UINT64_C(0x9e3779b185ebca87) >> (64 - HASH_BITS)];
        size_t earlier = *slot;
        *slot = (uint16_t)i;
        if (word_at(in + earlier) << (64 - 8 * HASHED_BYTES) != key) {
            i++;
            continue;
        }
        size_t end = i + match_length(in + earlier, in + i, in + text.len - LAST_LITERALS);
        uint16_t distance = (uint16_t)(i - earlier);
        while (i > stored && i > distance && in[i - 1] == in[i - 1 - distance]) {
            i--;
        }
        if (!has_room(at, out + text.len, i - stored, end - stored)) {
            return 0;
        }
        at = store_literals(at, text, stored, i, end - i - MIN_MATCH);
        memcpy(at, &distance, sizeof distance);
        at = store_long_length(at + sizeof distance, end - i - MIN_MATCH);
        i = stored = end;
    }
    if (!has_room(at, out + text.len, text.len - stored, text.len - stored)) {
        return 0;
    }
    size_t size = (size_t)(store_literals(at, text, stored, text.len, 0) - out);
    return size < text.len ? size : 0;
}

FL_INLINE size_t read_length(fl_cursor *cursor, size_t length) {
    for (bool continues = length == LONG_LENGTH; continues;) {
        uint8_t more = fl_read_u8(cursor);
        length += more;
        continues = more == UINT8_MAX;
    }
    return length;
}

/* A match may run into itself, and so repeat its start. */
FL_INLINE void copy_match(uint8_t *to, size_t distance, size_t length) {
    const uint8_t *from = to - distance;
    if (distance >= STRIDE) {
        for (size_t i = 0; i < length; i += STRIDE) {
            memcpy(to + i, from + i, STRIDE);
        }
    } else {
        for (size_t i = 0; i < length; i++) {
            to[i] = from[i];
        }
    }
}

bool fl_lz4_unpack(fl_bytes packed, uint8_t *out, size_t size) {
    fl_cursor cursor = fl_cursor_of(packed);
    for (size_t done = 0;;) {
        unsigned token = fl_read_u8(&cursor);
        fl_bytes literals = fl_read_bytes(&cursor, read_length(&cursor, token >> 4));
        if (cursor.failed || literals.len > size - done) {
            return false;
        }
        copy_literals(out + done, literals.ptr, literals.len,
                      literals.len + fl_cursor_left(&cursor));
        done += literals.len;
        if (!fl_cursor_left(&cursor)) {
            return done == size;
        }
        size_t distance = fl_read_u16(&cursor);
        size_t length = read_length(&cursor, token & LONG_LENGTH) + MIN_MATCH;
        if (distance == 0 || distance > done || length > size - done) {
            return false;
        }
        copy_match(out + done, distance, length);
        done += length;
    }
}
