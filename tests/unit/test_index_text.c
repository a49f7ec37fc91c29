#include "support.h"

#include "index/lz4.h"
#include "index/text.h"
#include "indexer/string_pool.h"

#include <stdlib.h>

enum { ROUNDS = 400, STRING_COUNT = 300, LONGEST = 3 * FL_TEXT_BLOCK_SIZE };

/* Noise mixed with repeats of every length and distance. */
static void fill(uint8_t *text, size_t size) {
    uint64_t longest_run = 1 + random_below(600);
    uint64_t kinds = 1 + random_below(4);
    for (size_t at = 0; at < size;) {
        size_t distance = at && random_below(kinds) ? 1 + random_below(at) : 0;
        for (size_t end = fl_min(at + 1 + random_below(longest_run), size); at < end; at++) {
            text[at] = distance ? text[at - distance] : (uint8_t)random_bits();
        }
    }
}

/* Every buffer has its exact size, so that ASan sees any step past one. */
static bool unpacks_to(fl_bytes packed, fl_bytes text) {
    uint8_t *in = exact_copy(packed.ptr, packed.len);
    uint8_t *out = malloc(text.len + FL_LZ4_SLACK);
    bool same = fl_lz4_unpack((fl_bytes){in, packed.len}, out, text.len) &&
                memcmp(out, text.ptr, text.len) == 0;
    free(in);
    free(out);
    return same;
}

TEST(a_block_unpacks_to_its_text_unless_it_is_damaged) {
    unsigned packed_count = 0;
    for (unsigned round = 0; round < ROUNDS; round++) {
        size_t size = 1 + random_below(round % 2 ? FL_TEXT_BLOCK_SIZE : 60);
        uint8_t *text = malloc(size);
        uint8_t *packed = malloc(size + FL_LZ4_SLACK);
        fill(text, size);
        fl_bytes original = {text, size};
        size_t packed_size = fl_lz4_pack(original, packed);
        assert_true(packed_size < size);
        if (packed_size) {
            packed_count++;
            assert_true(unpacks_to((fl_bytes){packed, packed_size}, original));
            assert_false(unpacks_to((fl_bytes){packed, random_below(packed_size)}, original));
            assert_false(unpacks_to((fl_bytes){packed, packed_size}, (fl_bytes){text, size - 1}));
            packed[0] ^= 0x10;
            assert_false(unpacks_to((fl_bytes){packed, packed_size}, original));
        }
        free(text);
        free(packed);
    }
    assert_in_range(packed_count, ROUNDS / 5, ROUNDS - 1);
}

TEST(a_match_must_start_inside_the_block) {
    uint8_t packed[] = {0x10, 'a', 1, 0, 0x10, 'b'};
    uint8_t out[6 + FL_LZ4_SLACK];
    assert_true(unpacks_to((fl_bytes){packed, sizeof packed}, fl_str_as_bytes(FL_STR("aaaaab"))));
    for (packed[2] = 0; packed[2] <= 2; packed[2] += 2) {
        assert_false(fl_lz4_unpack((fl_bytes){packed, sizeof packed}, out, 6));
    }
}

typedef struct {
    uint8_t letters[LONGEST + STRING_COUNT];
    fl_str strings[STRING_COUNT];
    uint32_t offsets[STRING_COUNT];
    fl_buffer part;
    fl_index_text text;
    atomic_uint differences;
} sample;

static sample *make_sample(void) {
    sample *s = calloc(1, sizeof *s);
    for (size_t at = 0; at < sizeof s->letters; at += STRING_COUNT) {
        fill(s->letters + at, fl_min(STRING_COUNT, sizeof s->letters - at));
    }
    for (size_t i = 0; i < STRING_COUNT; i++) {
        s->strings[i] = (fl_str){(char *)s->letters + i, 1 + random_below(i % 50 ? 200 : LONGEST)};
        s->offsets[i] = fl_string_pool_hash(s->strings[i]);
    }
    fl_string_pool pool = {0};
    size_t batch_count = 0;
    assert_true(fl_string_pool_add(&pool, s->strings, STRING_COUNT, s->offsets));
    assert_true(fl_string_pool_start_packing(&pool, &batch_count));
    for (size_t batch = 0; batch < batch_count; batch++) {
        fl_string_pool_pack(&pool, batch);
    }
    fl_string_pool_put_table(&pool, &s->part);
    for (size_t block = 0; block < fl_text_block_count(pool.text.len); block++) {
        fl_put_str(&s->part, fl_string_pool_block(&pool, block));
    }
    fl_string_pool_free(&pool);
    return s;
}

static void open_text(sample *s) {
    s->text = (fl_index_text){.offsets = {(uint8_t *)s->offsets, sizeof s->offsets},
                              .offset_size = sizeof s->offsets[0],
                              .entry_count = STRING_COUNT};
    assert_true(fl_index_text_open(fl_str_as_bytes(fl_buffer_str(&s->part)), &s->text));
    assert_true(fl_index_text_reserve(&s->text));
}

static void free_sample(sample *s) {
    fl_buffer_free(&s->part);
    free(s);
}

static void *read_every_string(void *shared) {
    sample *s = shared;
    for (size_t i = 0; i < STRING_COUNT; i++) {
        s->differences += !fl_str_eq(fl_index_text_entry(&s->text, i), s->strings[i]);
    }
    return NULL;
}

TEST(threads_race_to_unpack_strings_that_span_blocks) {
    sample *s = make_sample();
    for (unsigned round = 0; round < 20; round++) {
        open_text(s);
        run_on_threads(read_every_string, s);
        fl_index_text_release(&s->text);
    }
    assert_int_equal(s->differences, 0);
    free_sample(s);
}

TEST(a_damaged_block_loses_only_its_own_strings) {
    sample *s = make_sample();
    open_text(s);
    memset(s->part.data + sizeof(uint32_t), 0xff, sizeof(uint32_t));
    assert_int_equal(fl_index_text_at(&s->text, s->offsets[0]).len, 0);
    assert_true(fl_str_eq(fl_index_text_at(&s->text, s->offsets[STRING_COUNT - 1]),
                          s->strings[STRING_COUNT - 1]));
    assert_int_equal(fl_index_text_at(&s->text, UINT32_MAX).len, 0);
    assert_int_equal(fl_index_text_entry(&s->text, STRING_COUNT).len, 0);
    fl_index_text_release(&s->text);
    free_sample(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_unpacks_to_its_text_unless_it_is_damaged),
        cmocka_unit_test(a_match_must_start_inside_the_block),
        cmocka_unit_test(threads_race_to_unpack_strings_that_span_blocks),
        cmocka_unit_test(a_damaged_block_loses_only_its_own_strings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
