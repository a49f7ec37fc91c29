#include "support/target.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) { // NOLINT(*-identifier-naming)
    fuzz((fl_bytes){data, size});
    return 0;
}

void fuzz_touch(fl_str text) {
    static char copy[4096];
    /* Through a pointer, so that the compiler keeps the copying. */
    static void *(*volatile copy_bytes)(void *, const void *, size_t) = memcpy;
    for (; text.len; text = fl_str_drop(text, sizeof copy)) {
        copy_bytes(copy, text.ptr, fl_min(text.len, sizeof copy));
    }
}

const char *fuzz_file(fl_bytes contents) {
    static char path[32];
    static int file = -1;
    if (file < 0) {
        file = memfd_create("input", MFD_CLOEXEC);
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    }
    if (ftruncate(file, (off_t)contents.len) != 0 ||
        pwrite(file, contents.ptr, contents.len, 0) != (ssize_t)contents.len) {
        perror(path);
        abort();
    }
    return path;
}
