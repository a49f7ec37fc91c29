#include "server/upload/batch.h"

#include "base/path.h"
#include "io/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_NAME_SIZE = 200 };

static void put_safe_name(fl_buffer *path, fl_str name) {
    name = fl_str_take(fl_path_basename(name), MAX_NAME_SIZE);
    bool is_name = name.len && !fl_str_is(name, ".") && !fl_str_is(name, "..");
    fl_put_printable(path, is_name ? name : FL_STR("upload"));
}

static size_t count_namesakes(const fl_upload_batch *batch, fl_str name) {
    fl_buffer safe = {0};
    put_safe_name(&safe, name);
    size_t count = 0;
    for (size_t i = 0; i < batch->paths.count; i++) {
        count +=
            fl_str_eq(fl_path_basename(fl_str_of(batch->paths.items[i])), fl_buffer_str(&safe));
    }
    fl_buffer_free(&safe);
    return count;
}

/* The nth file of a name goes in folder n, or a later one on a disk that ignores letter case. */
static int create(fl_upload_batch *batch, fl_str name, fl_buffer *path) {
    int descriptor = -1;
    size_t copy = count_namesakes(batch, name);
    do {
        path->len = 0;
        fl_printf(path, "%s/%zu/", fl_buffer_cstring(&batch->folder), copy++);
        mkdir(fl_buffer_cstring(path), 0700);
        put_safe_name(path, name);
        descriptor = open(fl_buffer_cstring(path), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    } while (descriptor < 0 && errno == EEXIST);
    return descriptor;
}

int fl_upload_batch_add(fl_upload_batch *batch, const fl_uploads *uploads, fl_str name,
                        fl_error *error) {
    if (!batch->folder.len && !fl_make_temporary_folder(&batch->folder, uploads->work, error)) {
        return -1;
    }
    fl_buffer path = {0};
    int descriptor = create(batch, name, &path);
    const char *kept = fl_arena_str(&batch->arena, fl_buffer_str(&path)).ptr;
    if (descriptor < 0) {
        fl_error_set_errno(error, uploads->work);
    } else if (!kept || !fl_vec_push(&batch->paths, kept)) {
        close(descriptor);
        descriptor = -1;
        fl_fail_memory(error);
    }
    fl_buffer_free(&path);
    return descriptor;
}

void fl_put_without_batch_folder(fl_buffer *out, const fl_upload_batch *batch, fl_str message) {
    fl_str folder = fl_buffer_str(&batch->folder);
    while (message.len) {
        if (folder.len && fl_str_eq(fl_str_take(message, folder.len), folder)) {
            message = fl_str_drop(message, folder.len + 1);
            fl_str_next_part(&message, '/');
        } else {
            fl_put_char(out, message.ptr[0]);
            message = fl_str_drop(message, 1);
        }
    }
}

void fl_upload_batch_discard(fl_upload_batch *batch) {
    if (batch->folder.len) {
        fl_remove_tree(fl_buffer_cstring(&batch->folder));
    }
    fl_buffer_free(&batch->folder);
    fl_vec_free(&batch->paths);
    fl_arena_free(&batch->arena);
    *batch = (fl_upload_batch){0};
}
