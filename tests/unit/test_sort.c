#include "support.h"

#include "base/sort.h"

enum { MAX_ITEMS = 120, MAX_WORDS = 4 };

static void insertion_sort(uint64_t *items, size_t count, size_t words) {
    for (size_t sorted = 1; sorted < count; sorted++) {
        for (size_t at = sorted; at && items[(at - 1) * words] > items[at * words]; at--) {
            for (size_t word = at * words; word < (at + 1) * words; word++) {
                uint64_t moved = items[word];
                items[word] = items[word - words];
                items[word - words] = moved;
            }
        }
    }
}

/* Alternates between few distinct keys, rising runs, falling keys, all 64 bits and addresses. */
static uint64_t make_key(unsigned round, size_t index) {
    const uint64_t keys[] = {random_below(5), index % 37, MAX_ITEMS - index, random_bits(),
                             0xfffff000 + random_below(1 << 20)};
    return keys[round % FL_COUNT(keys)];
}

TEST(sorting_matches_a_stable_insertion_sort) {
    for (unsigned round = 0; round < 2000; round++) {
        size_t count = random_below(MAX_ITEMS);
        size_t words = 1 + random_below(MAX_WORDS);
        uint64_t items[MAX_ITEMS * MAX_WORDS] = {0};
        uint64_t expected[MAX_ITEMS * MAX_WORDS];
        for (size_t word = 0; word < count * words; word++) {
            items[word] = word % words ? word : make_key(round, word / words);
        }
        memcpy(expected, items, sizeof items);
        insertion_sort(expected, count, words);

        assert_true(fl_sort_by_key(items, count, words * sizeof items[0]));
        assert_memory_equal(items, expected, sizeof items);
    }
}

TEST(searching_matches_counting) {
    for (size_t count = 0; count < 40; count++) {
        uint64_t keys[40] = {0};
        for (size_t i = 0; i < count; i++) {
            keys[i] = (i ? keys[i - 1] : 1) + random_below(3);
        }
        for (uint64_t key = 0; key < 90; key++) {
            size_t expected = 0;
            for (size_t i = 0; i < count; i++) {
                expected += keys[i] <= key;
            }
            assert_int_equal(fl_count_up_to(keys, count, sizeof keys[0], key), expected);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorting_matches_a_stable_insertion_sort),
        cmocka_unit_test(searching_matches_counting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
