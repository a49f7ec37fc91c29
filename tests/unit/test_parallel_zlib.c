#include "support.h"

#include "io/deflate_blocks.h"
#include "io/parallel_zlib.h"

#include <libdeflate.h>

enum { SIZE = 1 << 20, STRETCH = 8 << 10, PIECE_SIZE = 40 << 10 };

static uint8_t plain[SIZE], packed[SIZE], unpacked[SIZE + 1];

/* Each stretch has letters of its own, so that it gets a block of its own. One in `fresh_every` has
 * nothing from before it, and the others repeat some of the last. */
static fl_bytes pack_sample(size_t fresh_every) {
    for (size_t at = 0; at < SIZE; at++) {
        size_t stretch = at / STRETCH;
        bool repeats = stretch % fresh_every && at % 256 < 32;
        plain[at] = repeats ? plain[at - STRETCH] : (uint8_t)(stretch * 48 + random_below(24));
    }
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(6);
    size_t size = libdeflate_zlib_compress(compressor, plain, SIZE, packed, sizeof packed);
    libdeflate_free_compressor(compressor);
    assert_int_not_equal(size, 0);
    return (fl_bytes){packed, size};
}

static void assert_unpacks(fl_bytes stream) {
    assert_true(fl_deflate_find_block(stream, stream.len / 2, stream.len) < stream.len);
    for (unsigned threads = 1; threads <= 5; threads++) {
        memset(unpacked, 0xee, sizeof unpacked);
        assert_true(fl_unpack_zlib_in_pieces(stream, unpacked, SIZE, threads, PIECE_SIZE));
        assert_int_equal(memcmp(unpacked, plain, SIZE), 0);
        assert_int_equal(unpacked[SIZE], 0xee);
    }
}

TEST(a_stream_whose_wrong_guesses_die_out_unpacks_in_pieces) {
    assert_unpacks(pack_sample(2));
}

TEST(so_does_one_that_repeats_its_start_to_the_end) {
    assert_unpacks(pack_sample(SIZE));
}

TEST(a_wrong_size_or_a_changed_byte_is_noticed) {
    fl_bytes stream = pack_sample(2);
    assert_false(fl_unpack_zlib_in_pieces(stream, unpacked, SIZE - 1, 2, PIECE_SIZE));
    assert_false(fl_unpack_zlib_in_pieces(stream, unpacked, SIZE + 1, 2, PIECE_SIZE));
    const size_t places[] = {0, 1, 100, stream.len / 2, stream.len - 1000, stream.len - 1};
    for (size_t i = 0; i < FL_COUNT(places); i++) {
        assert_false(
            fl_unpack_zlib_in_pieces((fl_bytes){packed, places[i]}, unpacked, SIZE, 3, PIECE_SIZE));
        packed[places[i]] ^= 0x10;
        assert_false(fl_unpack_zlib_in_pieces(stream, unpacked, SIZE, 3, PIECE_SIZE));
        packed[places[i]] ^= 0x10;
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stream_whose_wrong_guesses_die_out_unpacks_in_pieces),
        cmocka_unit_test(so_does_one_that_repeats_its_start_to_the_end),
        cmocka_unit_test(a_wrong_size_or_a_changed_byte_is_noticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
