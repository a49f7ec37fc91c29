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

typedef struct {
    int descriptor;
    char path[32];
} memory_file;

static const char *fill(memory_file *file, fl_bytes contents) {
    if (!file->path[0]) {
        file->descriptor = memfd_create("input", MFD_CLOEXEC);
        snprintf(file->path, sizeof file->path, "/proc/self/fd/%d", file->descriptor);
    }
    if (ftruncate(file->descriptor, (off_t)contents.len) != 0 ||
        pwrite(file->descriptor, contents.ptr, contents.len, 0) != (ssize_t)contents.len) {
        perror(file->path);
        abort();
    }
    return file->path;
}

const char *fuzz_file(fl_bytes contents) {
    static memory_file file;
    return fill(&file, contents);
}

const char *fuzz_other_file(fl_bytes contents) {
    static memory_file file;
    return fill(&file, contents);
}
