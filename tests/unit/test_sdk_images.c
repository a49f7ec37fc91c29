#include "support.h"

#include "crash/images/header_set.h"
#include "crash/images/memory.h"
#include "crash/images/system_paths.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

TEST(the_set_of_headers_reuses_the_places_of_unloaded_images) {
    static fl_header_set set;
    fl_header_set_add(&set, 0x9000);
    fl_header_set_add(&set, 0x1000);
    for (int i = 0; i < FL_HEADER_SET_CAPACITY + 10; i++) {
        fl_header_set_add(&set, 0x5000);
        fl_header_set_remove(&set, 0x5000);
    }
    assert_int_equal(fl_header_set_below(&set, 0x5fff), 0x1000);
    fl_header_set_add(&set, 0x5000);
    assert_int_equal(fl_header_set_below(&set, 0x5000), 0x5000);
    assert_int_equal(fl_header_set_below(&set, 0x9001), 0x9000);
    assert_int_equal(fl_header_set_below(&set, 0xfff), 0);
}

TEST(system_libraries_are_told_from_an_apps) {
    static const struct {
        bool (*is_system)(fl_str path);
        const char *system, *app;
    } cases[] = {
        {fl_is_linux_system_path, "/usr/lib/x86_64-linux-gnu/libz.so.1", "/usr/lib/shop/libz.so.1"},
        {fl_is_linux_system_path, "/lib64/libz.so.1", "/usr/local/lib/libz.so.1"},
        {fl_is_linux_system_path, "/opt/shop/libswiftCore.so", "/opt/shop/libswiftyjson.so"},
        {fl_is_linux_system_path, "linux-vdso.so.1", ""},
        {fl_is_darwin_system_path, "/System/Library/Frameworks/UIKit.framework/UIKit",
         "/System/Volumes/Data/Applications/Shop.app/Pay.dylib"},
        {fl_is_darwin_system_path, "/usr/lib/libz.1.dylib", "/var/Shop.app/usr/lib/libz.1.dylib"},
        {fl_is_darwin_system_path, "/Library/iOS.simruntime/Contents/Resources/RuntimeRoot/UIKit",
         "/Users/me/Library/Developer/CoreSimulator/Devices/1/Shop.app/Pay"},
    };
    for (size_t i = 0; i < FL_COUNT(cases); i++) {
        assert_true(cases[i].is_system(fl_str_of(cases[i].system)));
        assert_false(cases[i].is_system(fl_str_of(cases[i].app)));
    }
}

TEST(safe_reads_stop_where_memory_does) {
    size_t page = (size_t)getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    assert_int_equal(mprotect(pages + page, page, PROT_NONE), 0);
    memset(pages, 'x', page);
    uint64_t edge = (uintptr_t)pages + page;
    char text[8];
    errno = EDOM;
    assert_true(fl_safe_read(edge - 4, text, 4));
    assert_false(fl_safe_read(edge - 4, text, 5));
    assert_false(fl_safe_read(0, text, 1));
    assert_false(fl_safe_read(UINT64_MAX, text, 2));
    assert_int_equal(errno, EDOM);
    assert_str(fl_safe_read_string(edge - 3, text, sizeof text), "xxx");
    assert_str(fl_safe_read_string(edge - 100, text, sizeof text), "xxxxxxx");
    assert_str(fl_safe_read_string(edge, text, sizeof text), "");
    munmap(pages, 2 * page);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_set_of_headers_reuses_the_places_of_unloaded_images),
        cmocka_unit_test(system_libraries_are_told_from_an_apps),
        cmocka_unit_test(safe_reads_stop_where_memory_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
