#include "io/deflate_blocks.h"

#include "base/cursor.h"

/* A header has 17 bits of counts, a small code, and in that the lengths of the two real codes. */
enum { COUNT_BITS = 17, SMALL_SYMBOLS = 19, SMALL_MAX_LENGTH = 7, MAX_LENGTH = 15 };
enum { MAX_LITERALS = 286, MAX_DISTANCES = 30, END_OF_BLOCK = 256, FIRST_REPEAT = 16 };

typedef struct {
    fl_bytes stream;
    uint64_t position;
} bit_reader;

typedef struct {
    uint8_t symbol, length;
} code_entry;

/* At least 57 bits, or zeros near the stream's end. */
FL_INLINE uint64_t peek(const bit_reader *bits) {
    fl_cursor cursor = fl_cursor_at(bits->stream, bits->position / 8, false);
    return fl_read_u64(&cursor) >> bits->position % 8;
}

FL_INLINE unsigned take(bit_reader *bits, unsigned count) {
    unsigned value = (unsigned)peek(bits) & ((1U << count) - 1);
    bits->position += count;
    return value;
}

/* Whether every string of bits starts with exactly one code. */
static bool is_complete(const uint8_t *lengths, size_t count) {
    uint32_t used = 0;
    for (size_t i = 0; i < count; i++) {
        used += (1U << MAX_LENGTH >> lengths[i]) & ((1U << MAX_LENGTH) - 1);
    }
    return used == 1U << MAX_LENGTH;
}

/* Indexed by the next bits of the stream, which holds a code's highest bit first. */
static void tabulate(const uint8_t *lengths, code_entry *table) {
    unsigned code = 0;
    for (uint8_t length = 1; length <= SMALL_MAX_LENGTH; length++, code *= 2) {
        for (unsigned symbol = 0; symbol < SMALL_SYMBOLS; symbol++) {
            if (lengths[symbol] != length) {
                continue;
            }
            unsigned reversed = 0;
            for (unsigned bit = 0; bit < length; bit++) {
                reversed = reversed << 1 | (code >> bit & 1);
            }
            for (; reversed < 1U << SMALL_MAX_LENGTH; reversed += 1U << length) {
                table[reversed] = (code_entry){(uint8_t)symbol, length};
            }
            code++;
        }
    }
}

static bool read_lengths(bit_reader *bits, const code_entry *table, uint8_t *lengths,
                         size_t count) {
    static const struct {
        uint8_t bits, least;
    } repeats[] = {{2, 3}, {3, 3}, {7, 11}};
    for (size_t at = 0; at < count;) {
        code_entry entry = table[peek(bits) & ((1U << SMALL_MAX_LENGTH) - 1)];
        bits->position += entry.length;
        if (entry.symbol < FIRST_REPEAT) {
            lengths[at++] = entry.symbol;
            continue;
        }
        unsigned kind = entry.symbol - FIRST_REPEAT;
        size_t run = take(bits, repeats[kind].bits) + repeats[kind].least;
        if (run > count - at || (kind == 0 && at == 0)) {
            return false;
        }
        memset(lengths + at, kind == 0 ? lengths[at - 1] : 0, run);
        at += run;
    }
    return true;
}

/* The small code must be complete. */
static bool is_header(bit_reader bits) {
    static const uint8_t order[SMALL_SYMBOLS] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                 11, 4,  12, 3, 13, 2, 14, 1, 15};
    unsigned counts = take(&bits, COUNT_BITS);
    size_t literals = (counts >> 3 & 31) + 257;
    size_t distances = (counts >> 8 & 31) + 1;
    uint8_t small_lengths[SMALL_SYMBOLS] = {0};
    for (size_t i = 0; i < (counts >> 13) + 4; i++) {
        small_lengths[order[i]] = (uint8_t)take(&bits, 3);
    }
    if (literals > MAX_LITERALS || distances > MAX_DISTANCES) {
        return false;
    }
    code_entry table[1 << SMALL_MAX_LENGTH] = {0};
    uint8_t lengths[MAX_LITERALS + MAX_DISTANCES] = {0};
    tabulate(small_lengths, table);
    return read_lengths(&bits, table, lengths, literals + distances) && lengths[END_OF_BLOCK] &&
           is_complete(lengths, literals) && is_complete(lengths + literals, distances);
}

/* Adds up the small code three lengths at a time, which turns nearly all places down. */
FL_INLINE bool has_complete_small_code(bit_reader bits, const uint16_t *shares) {
    unsigned small_bits = 3 * ((take(&bits, COUNT_BITS) >> 13) + 4);
    uint64_t listed = peek(&bits) & (((uint64_t)1 << small_bits) - 1);
    unsigned used = 0;
#pragma GCC unroll 7
    for (unsigned shift = 0; shift < 3 * SMALL_SYMBOLS; shift += 9) {
        used += shares[listed >> shift & 511];
    }
    return used == 1U << SMALL_MAX_LENGTH;
}

/* One bit for each of the next 64 bytes, set where its low bits are 100: a block with its own
 * codes that is not the last. */
FL_INLINE uint64_t find_candidates(fl_cursor cursor) {
    const uint64_t ones = 0x0101010101010101;
    uint64_t found = 0;
    for (unsigned shift = 0; shift < 64; shift += 8) {
        uint64_t bytes = fl_read_u64(&cursor);
        uint64_t matches = bytes >> 2 & ~(bytes >> 1) & ~bytes & ones;
        found |= (matches * 0x0102040810204080 >> 56) << shift;
    }
    return found;
}

size_t fl_deflate_find_block(fl_bytes stream, size_t from, size_t to) {
    uint16_t shares[512] = {0};
    for (unsigned three = 1; three < FL_COUNT(shares); three++) {
        shares[three] = (uint16_t)(shares[three >> 3] + (128 >> (three & 7)) % 128);
    }
    for (; from < to; from += 64) {
        for (uint64_t found = find_candidates(fl_cursor_at(stream, from, false)); found;
             found &= found - 1) {
            size_t at = from + (size_t)__builtin_ctzll(found);
            bit_reader bits = {stream, (uint64_t)at * 8};
            if (has_complete_small_code(bits, shares) && is_header(bits)) {
                return fl_min(at, to);
            }
        }
    }
    return to;
}
