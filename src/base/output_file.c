#include "base/output_file.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Not mkstemp: the result should get the permissions that the user's umask gives. */
static int create_temporary(fl_output_file *file) {
    static atomic_uint serial;
    int descriptor = -1;
    do {
        file->temporary_path.len = 0;
        fl_printf(&file->temporary_path, "%s.%ld-%u.tmp", file->target, (long)getpid(),
                  atomic_fetch_add(&serial, 1));
        descriptor = open(fl_buffer_cstring(&file->temporary_path),
                          O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (descriptor < 0 && errno == EEXIST);
    return descriptor;
}

static void release(fl_output_file *file) {
    free(file->target);
    fl_buffer_free(&file->temporary_path);
    *file = (fl_output_file){.descriptor = -1};
}

bool fl_output_file_open(fl_output_file *file, const char *path, fl_error *error) {
    struct stat status;
    bool exists = stat(path, &status) == 0;
    *file = (fl_output_file){.name = path, .descriptor = -1};
    if (exists && !S_ISREG(status.st_mode)) {
        file->descriptor = open(path, O_WRONLY | O_CLOEXEC);
    } else {
        file->target = exists ? realpath(path, NULL) : strdup(path);
        file->descriptor = file->target ? create_temporary(file) : -1;
    }
    if (file->descriptor < 0) {
        fl_error_set_errno(error, path);
        release(file);
        return false;
    }
    if (exists && file->target) {
        fchmod(file->descriptor, status.st_mode & 0777);
    }
    return true;
}

static void check(fl_output_file *file, bool succeeded) {
    if (!succeeded && !file->first_errno) {
        file->first_errno = errno;
    }
}

void fl_output_file_write(fl_output_file *file, fl_str data) {
    check(file, file->first_errno || fl_write_all(file->descriptor, data));
}

bool fl_output_file_can_rewind(const fl_output_file *file) {
    return file->target != NULL;
}

void fl_output_file_rewind(fl_output_file *file) {
    check(file, lseek(file->descriptor, 0, SEEK_SET) == 0);
}

bool fl_output_file_commit(fl_output_file *file, fl_error *error) {
    const char *temporary = fl_buffer_cstring(&file->temporary_path);
    check(file, !file->target || fsync(file->descriptor) == 0);
    check(file, close(file->descriptor) == 0);
    file->descriptor = -1;
    check(file, file->first_errno || !file->target || rename(temporary, file->target) == 0);
    if (file->first_errno) {
        errno = file->first_errno;
        fl_error_set_errno(error, file->name);
        fl_output_file_abandon(file);
        return false;
    }
    release(file);
    return true;
}

void fl_output_file_abandon(fl_output_file *file) {
    if (file->descriptor >= 0) {
        close(file->descriptor);
    }
    if (file->target) {
        unlink(fl_buffer_cstring(&file->temporary_path));
    }
    release(file);
}

bool fl_output_file_put(const char *path, fl_str contents, fl_error *error) {
    fl_output_file file;
    if (!fl_output_file_open(&file, path, error)) {
        return false;
    }
    fl_output_file_write(&file, contents);
    return fl_output_file_commit(&file, error);
}
