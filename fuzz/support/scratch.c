#include "support/scratch.h"

#include "base/output_file.h"
#include "io/folder.h"

#include <assert.h>
#include <sys/stat.h>
#include <unistd.h>

const char *fuzz_scratch_path(fl_arena *arena, const char *name) {
    return fl_arena_printf(arena, "/dev/shm/faultline-fuzz-%ld.d/%s", (long)getpid(), name).ptr;
}

const char *fuzz_scratch_put(fl_arena *arena, const char *name, fl_bytes contents) {
    mkdir(fuzz_scratch_path(arena, ""), 0700);
    const char *path = fuzz_scratch_path(arena, name);
    bool is_written = fl_output_file_put(path, fl_bytes_as_str(contents), NULL);
    assert(is_written);
    return path;
}

void fuzz_scratch_remove(fl_arena *arena) {
    fl_remove_tree(fuzz_scratch_path(arena, ""));
}
