#include "triage/packing.h"

#include <pthread.h>
#include <zstd.h>

enum { LEVEL = 1, PARSER_PADDING = 64, MAX_UNPACKED_SIZE = 1 << 30 };

/* Making a context costs more than packing a crash does, so each thread keeps its own. */
static pthread_key_t packer_key, unpacker_key;
static pthread_once_t keys_once = PTHREAD_ONCE_INIT;

static void free_packer(void *packer) {
    ZSTD_freeCCtx(packer);
}

static void free_unpacker(void *unpacker) {
    ZSTD_freeDCtx(unpacker);
}

static void create_keys(void) {
    pthread_key_create(&packer_key, free_packer);
    pthread_key_create(&unpacker_key, free_unpacker);
}

static ZSTD_CCtx *thread_packer(void) {
    pthread_once(&keys_once, create_keys);
    if (!pthread_getspecific(packer_key)) {
        pthread_setspecific(packer_key, ZSTD_createCCtx());
    }
    return pthread_getspecific(packer_key);
}

static ZSTD_DCtx *thread_unpacker(void) {
    pthread_once(&keys_once, create_keys);
    if (!pthread_getspecific(unpacker_key)) {
        pthread_setspecific(unpacker_key, ZSTD_createDCtx());
    }
    return pthread_getspecific(unpacker_key);
}

void fl_put_packed(fl_buffer *out, fl_str contents) {
    ZSTD_CCtx *packer = thread_packer();
    size_t room = ZSTD_compressBound(contents.len);
    if (!packer || !fl_buffer_reserve(out, room)) {
        out->failed = true;
        return;
    }
    size_t size =
        ZSTD_compressCCtx(packer, out->data + out->len, room, contents.ptr, contents.len, LEVEL);
    out->failed |= ZSTD_isError(size) != 0;
    out->len += ZSTD_isError(size) ? 0 : size;
}

bool fl_put_unpacked(fl_buffer *out, fl_bytes packed, fl_error *error) {
    /* zstd's two error values are above the limit too. */
    uint64_t size = ZSTD_getFrameContentSize(packed.ptr, packed.len);
    if (size > MAX_UNPACKED_SIZE) {
        return fl_fail(error, "the stored data is damaged");
    }
    ZSTD_DCtx *unpacker = thread_unpacker();
    if (!unpacker || !fl_buffer_reserve(out, size + PARSER_PADDING)) {
        return fl_fail_memory(error);
    }
    if (ZSTD_decompressDCtx(unpacker, out->data + out->len, size, packed.ptr, packed.len) != size) {
        return fl_fail(error, "the stored data is damaged");
    }
    out->len += size;
    memset(out->data + out->len, 0, PARSER_PADDING);
    return true;
}
