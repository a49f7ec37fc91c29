#include "support.h"

#include "store/open_files.h"

static void *open_anything(const char *path) {
    return (void *)path;
}

static void close_nothing(void *opened) {
    (void)opened;
}

static size_t most_of_the_limit(const void *opened) {
    (void)opened;
    return FL_MAX_IDLE_MEMORY - 1;
}

static void idle_files_are_closed_past_the_limit_on_memory(void **state) {
    (void)state;
    static const fl_file_kind light = {.open = open_anything, .close = close_nothing};
    static const fl_file_kind heavy = {open_anything, close_nothing, most_of_the_limit};
    fl_open_files set;
    fl_open_files_init(&set);
    fl_loans loans = {.set = &set};
    fl_borrow(&loans, "/", &light, &(bool){false});
    fl_borrow(&loans, "/dev", &heavy, &(bool){false});
    fl_borrow(&loans, "/usr", &heavy, &(bool){false});
    assert_int_equal(fl_open_files_count(&set), 3);
    fl_loans_return(&loans);
    assert_int_equal(fl_open_files_count(&set), 2);
    fl_open_files_free(&set);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(idle_files_are_closed_past_the_limit_on_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
