#include "server/upload/chunk_names.h"

enum { SHA1_SIZE = 20 };

bool fl_read_sha1(fl_str text, fl_digest *sha1) {
    uint8_t bytes[SHA1_SIZE];
    *sha1 = (fl_digest){0};
    if (text.len != 2 * sizeof bytes || fl_decode_hex(text, bytes, SHA1_SIZE).len != SHA1_SIZE) {
        return false;
    }
    for (size_t i = 0; i < text.len; i++) {
        sha1->text[i] = fl_lower(text.ptr[i]);
    }
    return true;
}

const char *fl_upload_path(fl_buffer *path, const char *folder, const char *name) {
    path->len = 0;
    fl_printf(path, "%s/%s", folder, name);
    return fl_buffer_cstring(path);
}
