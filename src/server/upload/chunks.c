#include "server/upload/chunks.h"

#include "base/file.h"
#include "base/output_file.h"
#include "base/path.h"
#include "io/folder.h"
#include "io/unpack.h"
#include "server/upload/handover.h"
#include "store/remote/conversion.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { HOUR = 60 * 60, CHUNK_SECONDS = 24 * HOUR, RESULT_SECONDS = 30 * 24 * HOUR };
enum { LARGEST_UPLOADS_KEPT = 4 };

bool fl_chunks_have_room(const fl_uploads *uploads) {
    return uploads->chunk_bytes / LARGEST_UPLOADS_KEPT < uploads->server->settings.upload_max_bytes;
}

static unsigned verify_and_keep(fl_uploads *uploads, fl_str chunk, const fl_digest *stated,
                                fl_error *error) {
    fl_digest actual;
    if (chunk.len > FL_CHUNK_SIZE) {
        fl_error_set(error, "larger than the limit of %d MiB", FL_CHUNK_SIZE >> 20);
        return 413;
    }
    if (!fl_digest_of(FL_SHA1, chunk, &actual, error)) {
        return 500;
    }
    if (strcmp(actual.text, stated->text) != 0) {
        fl_error_set(error, "its SHA-1 is %s", actual.text);
        return 400;
    }
    if (!fl_hand_over(uploads, FL_HANDED_CHUNK, &actual, chunk, error)) {
        return 503;
    }
    if (fl_chunk_renew(uploads, &actual, &(uint64_t){0})) {
        return 200;
    }
    fl_buffer path = {0};
    bool ok = fl_output_file_put(fl_upload_path(&path, uploads->chunks, actual.text), chunk, error);
    fl_buffer_free(&path);
    uploads->chunk_bytes += ok ? chunk.len : 0;
    return ok ? 200 : 507;
}

static unsigned unpack_in_place(const char *path, fl_error *error) {
    fl_bytes file;
    bool is_compressed = fl_file_map(path, &file, NULL) && fl_is_compressed(file);
    fl_file_unmap(&file);
    if (!is_compressed) {
        fl_error_set(error, "not a compressed file");
        return 400;
    }
    fl_conversion unpacking = {
        .step = FL_UNPACK, .input = path, .output = path, .max_size = FL_CHUNK_SIZE};
    fl_conversion_end end = fl_convert_here(NULL, &unpacking, error);
    return end == FL_CONVERTED ? 200 : end == FL_CONVERSION_MALFORMED ? 400 : 507;
}

unsigned fl_chunk_keep(fl_uploads *uploads, const char *path, bool is_gzipped, fl_error *error) {
    fl_digest stated;
    fl_bytes chunk;
    if (!fl_read_sha1(fl_path_basename(fl_str_of(path)), &stated)) {
        fl_error_set(error, "a chunk's file name must be its SHA-1");
        return 400;
    }
    unsigned status = is_gzipped ? unpack_in_place(path, error) : 200;
    if (status != 200) {
        return status;
    }
    if (!fl_file_map(path, &chunk, error)) {
        return 500;
    }
    status = verify_and_keep(uploads, fl_bytes_as_str(chunk), &stated, error);
    fl_file_unmap(&chunk);
    return status;
}

bool fl_chunk_renew(const fl_uploads *uploads, const fl_digest *sha1, uint64_t *size) {
    fl_buffer buffer = {0};
    const char *path = fl_upload_path(&buffer, uploads->chunks, sha1->text);
    struct stat status;
    bool is_there = utimensat(AT_FDCWD, path, NULL, 0) == 0 && stat(path, &status) == 0;
    *size = is_there ? (uint64_t)status.st_size : 0;
    fl_buffer_free(&buffer);
    return is_there;
}

bool fl_chunk_obtain(fl_uploads *uploads, const fl_digest *sha1, uint64_t *size) {
    if (fl_chunk_renew(uploads, sha1, size)) {
        return true;
    }
    bool is_had =
        fl_take_over(uploads, FL_HANDED_CHUNK, sha1) && fl_chunk_renew(uploads, sha1, size);
    uploads->chunk_bytes += *size;
    return is_had;
}

void fl_chunk_retire(const char *path) {
    struct timespec nearly_expired = {.tv_sec = time(NULL) - CHUNK_SECONDS + HOUR};
    utimensat(AT_FDCWD, path, (struct timespec[]){nearly_expired, nearly_expired}, 0);
}

typedef struct {
    time_t oldest;
    uint64_t bytes_left;
} expiry;

static bool remove_if_expired(void *context, const char *path) {
    expiry *e = context;
    struct stat status;
    if (lstat(path, &status) == 0 && (status.st_mtime >= e->oldest || unlink(path) != 0)) {
        e->bytes_left += (uint64_t)status.st_size;
    }
    return true;
}

void fl_uploads_expire(fl_uploads *uploads) {
    expiry chunks = {.oldest = time(NULL) - CHUNK_SECONDS};
    fl_folder_visit(uploads->chunks, remove_if_expired, &chunks, NULL);
    uploads->chunk_bytes = chunks.bytes_left;
    fl_folder_visit(uploads->results, remove_if_expired,
                    &(expiry){.oldest = time(NULL) - RESULT_SECONDS}, NULL);
}
