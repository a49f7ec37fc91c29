#include "support.h"

#include "io/zip_writer.h"
#include "store/source_bundle.h"

#include <stdlib.h>

/* Its one file has the path C:\src\..\app\main.c. */
static fl_buffer bundle_of(fl_str text) {
    fl_zip_writer zip = {0};
    fl_put_raw(&zip.archive, "SYSB\2\0\0\0", 8);
    fl_zip_writer_add(&zip, FL_STR("files/a"), text);
    fl_zip_writer_add(
        &zip, FL_STR(FL_SOURCE_BUNDLE_MANIFEST),
        FL_STR("{\"files\":{\"files/a\":{\"path\":\"C:\\\\src\\\\..\\\\app\\\\main.c\"},"
               "\"files/absent\":{\"path\":\"/absent.c\"}}}"));
    assert_true(fl_zip_writer_finish(&zip, NULL));
    return zip.archive;
}

static size_t size_read(const fl_buffer *file, const char *path, fl_arena *arena) {
    fl_source_bundle *bundle =
        fl_source_bundle_open_bytes(fl_str_as_bytes(fl_buffer_str(file)), NULL);
    assert_non_null(bundle);
    size_t size = fl_source_bundle_text(bundle, fl_str_of(path), arena).len;
    assert_int_equal(fl_source_bundle_text(bundle, fl_str_of(path), arena).len, size);
    fl_source_bundle_close(bundle);
    return size;
}

TEST(any_spelling_of_a_path_finds_its_file) {
    fl_buffer file = bundle_of(FL_STR("int main;"));
    fl_arena arena = {0};
    assert_int_equal(size_read(&file, "C:/app/main.c", &arena), 9);
    assert_int_equal(size_read(&file, "C:\\app\\.\\main.c", &arena), 9);
    assert_int_equal(size_read(&file, "main.c", &arena), 0);
    assert_int_equal(size_read(&file, "/absent.c", &arena), 0);
    assert_int_equal(arena.total, 0);
    fl_buffer_free(&file);
}

TEST(large_text_is_not_kept_and_larger_is_not_read) {
    char *text = calloc(FL_MAX_SOURCE_FILE_SIZE + 1, 1);
    for (size_t excess = 0; excess <= 1; excess++) {
        fl_buffer file = bundle_of((fl_str){text, FL_MAX_SOURCE_FILE_SIZE + excess});
        fl_arena arena = {0};
        assert_int_equal(size_read(&file, "C:/app/main.c", &arena),
                         excess ? 0 : FL_MAX_SOURCE_FILE_SIZE);
        assert_int_equal(arena.total > 0, !excess);
        fl_arena_free(&arena);
        fl_buffer_free(&file);
    }
    free(text);
}

TEST(no_room_is_made_for_a_size_that_the_bytes_cannot_have) {
    enum { SIZE_OFFSET = 24 };
    fl_buffer file = bundle_of(FL_STR("int main;"));
    fl_arena arena = {0};
    memcpy(file.data + fl_str_find(fl_buffer_str(&file), "PK\1\2") + SIZE_OFFSET,
           &(uint32_t){FL_MAX_SOURCE_FILE_SIZE}, sizeof(uint32_t));
    assert_int_equal(size_read(&file, "C:/app/main.c", &arena), 0);
    assert_int_equal(arena.total, 0);
    fl_buffer_free(&file);
}

TEST(damage_gives_the_right_text_or_none) {
    fl_buffer file = bundle_of(FL_STR("int main;"));
    for (size_t at = 0; at < file.len; at++) {
        uint8_t *copy = exact_copy(file.data, file.len);
        copy[at] ^= (uint8_t)(1 + random_below(255));
        fl_source_bundle *bundle = fl_source_bundle_open_bytes((fl_bytes){copy, file.len}, NULL);
        fl_arena arena = {0};
        fl_str text =
            bundle ? fl_source_bundle_text(bundle, FL_STR("C:/app/main.c"), &arena) : FL_NO_STR;
        assert_str(text, text.len ? "int main;" : "");
        fl_source_bundle_close(bundle);
        fl_arena_free(&arena);
        free(copy);
    }
    fl_buffer_free(&file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_spelling_of_a_path_finds_its_file),
        cmocka_unit_test(large_text_is_not_kept_and_larger_is_not_read),
        cmocka_unit_test(no_room_is_made_for_a_size_that_the_bytes_cannot_have),
        cmocka_unit_test(damage_gives_the_right_text_or_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
