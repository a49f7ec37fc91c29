/* Each decoder works in one pass, which is the quickest way, and starts again if it lacks room. */
#include "server/ingest/encoding.h"

#include "io/libarchive.h"
#include "server/http/answer.h"

#include <brotli/decode.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <zstd.h>
#include <zstd_errors.h>

enum { FIRST_ROOM = 96 << 10, USUAL_RATIO = 8 };

typedef enum { DECODED, LACKS_ROOM, DAMAGED, LACKS_MEMORY } outcome;

/* Fills at most `room` bytes of an empty buffer. */
typedef outcome decoder(fl_str input, fl_buffer *out, size_t room);

typedef __typeof__(libdeflate_gzip_decompress_ex) inflater;

/* Gzip data may have several members. */
static outcome inflate_with(inflater *inflate, fl_str input, fl_buffer *out, size_t room) {
    struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();
    if (!state) {
        return LACKS_MEMORY;
    }
    enum libdeflate_result result;
    do {
        size_t read = 0;
        size_t written = 0;
        result = inflate(state, input.ptr, input.len, out->data + out->len, room - out->len, &read,
                         &written);
        input = fl_str_drop(input, read);
        out->len += written;
    } while (result == LIBDEFLATE_SUCCESS && input.len);
    libdeflate_free_decompressor(state);
    if (result == LIBDEFLATE_INSUFFICIENT_SPACE) {
        return LACKS_ROOM;
    }
    return result == LIBDEFLATE_SUCCESS ? DECODED : DAMAGED;
}

static outcome decode_gzip(fl_str input, fl_buffer *out, size_t room) {
    return inflate_with(libdeflate_gzip_decompress_ex, input, out, room);
}

/* HTTP means zlib's format by this name, but some clients leave its wrapper out. */
static outcome decode_deflate(fl_str input, fl_buffer *out, size_t room) {
    outcome result = inflate_with(libdeflate_zlib_decompress_ex, input, out, room);
    if (result != DAMAGED) {
        return result;
    }
    out->len = 0;
    return inflate_with(libdeflate_deflate_decompress_ex, input, out, room);
}

static outcome decode_brotli(fl_str input, fl_buffer *out, size_t room) {
    BrotliDecoderState *state = BrotliDecoderCreateInstance(NULL, NULL, NULL);
    if (!state) {
        return LACKS_MEMORY;
    }
    const uint8_t *next_in = (const uint8_t *)input.ptr;
    uint8_t *next_out = (uint8_t *)out->data;
    BrotliDecoderResult result =
        BrotliDecoderDecompressStream(state, &input.len, &next_in, &room, &next_out, &out->len);
    BrotliDecoderDestroyInstance(state);
    if (result == BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT) {
        return LACKS_ROOM;
    }
    return result == BROTLI_DECODER_RESULT_SUCCESS && !input.len ? DECODED : DAMAGED;
}

static outcome decode_zstd(fl_str input, fl_buffer *out, size_t room) {
    size_t size = ZSTD_decompress(out->data, room, input.ptr, input.len);
    switch (ZSTD_getErrorCode(size)) {
    case ZSTD_error_no_error:
        out->len = size;
        return DECODED;
    case ZSTD_error_dstSize_tooSmall:
        return LACKS_ROOM;
    case ZSTD_error_memory_allocation:
        return LACKS_MEMORY;
    default:
        return DAMAGED;
    }
}

static outcome read_raw(struct archive *archive, fl_buffer *out, size_t room) {
    la_ssize_t size = 1;
    while (size > 0 && out->len < room) {
        size = fl_libarchive.read_data(archive, out->data + out->len, room - out->len);
        out->len += size > 0 ? (size_t)size : 0;
    }
    char beyond = 0;
    size = size > 0 ? fl_libarchive.read_data(archive, &beyond, 1) : size;
    return size > 0 ? LACKS_ROOM : size == 0 ? DECODED : DAMAGED;
}

/* A libarchive that was built without a filter warns, and would run a program in its place. */
static outcome decode_xz_or_bzip2(fl_str input, fl_buffer *out, size_t room) {
    struct archive *archive = fl_libarchive_load(NULL) ? fl_libarchive.read_new() : NULL;
    if (!archive) {
        return LACKS_MEMORY;
    }
    struct archive_entry *entry = NULL;
    bool is_open = fl_libarchive.read_support_filter_xz(archive) == ARCHIVE_OK &&
                   fl_libarchive.read_support_filter_bzip2(archive) == ARCHIVE_OK &&
                   fl_libarchive.read_support_format_raw(archive) == ARCHIVE_OK &&
                   fl_libarchive.read_open_memory(archive, input.ptr, input.len) == ARCHIVE_OK &&
                   fl_libarchive.read_next_header(archive, &entry) == ARCHIVE_OK;
    outcome result = is_open ? read_raw(archive, out, room) : DAMAGED;
    fl_libarchive.read_free(archive);
    return result;
}

static decoder *decoder_named(fl_str name) {
    static const struct {
        const char *name;
        decoder *decode;
    } decoders[] = {{"gzip", decode_gzip},
                    {"x-gzip", decode_gzip},
                    {"deflate", decode_deflate},
                    {"br", decode_brotli},
                    {"zstd", decode_zstd}};
    for (size_t i = 0; i < FL_COUNT(decoders); i++) {
        if (fl_str_iis(name, decoders[i].name)) {
            return decoders[i].decode;
        }
    }
    return NULL;
}

static outcome decode_within(decoder *decode, fl_str input, uint64_t limit, fl_buffer *out) {
    for (uint64_t wanted = fl_max(FIRST_ROOM, input.len * USUAL_RATIO);; wanted *= 4) {
        size_t room = fl_min(wanted, limit);
        fl_buffer_free(out);
        outcome result = fl_buffer_reserve(out, room) ? decode(input, out, room) : LACKS_MEMORY;
        if (result != LACKS_ROOM || room == limit) {
            return result;
        }
    }
}

static bool decode_or_refuse(fl_http_request *request, decoder *decode, fl_str name, uint64_t limit,
                             fl_buffer *storage, fl_str *body) {
    outcome result = decode_within(decode, *body, limit, storage);
    if (result == LACKS_ROOM) {
        fl_http_fail(request, 413, "the body unpacks to more than the limit of %" PRIu64 " bytes",
                     limit);
    } else if (result == DAMAGED) {
        fl_http_fail(request, 400, "the body is not %.*s data, or is damaged or cut short",
                     (int)name.len, name.ptr);
    } else if (result == LACKS_MEMORY) {
        fl_http_fail(request, 503, "out of memory");
    }
    *body = fl_buffer_str(storage);
    return result == DECODED;
}

bool fl_decode_body(fl_http_request *request, uint64_t limit, fl_buffer *storage, fl_str *body) {
    fl_str name = fl_str_trim(fl_http_header(request, "Content-Encoding"));
    *body = fl_http_body(request);
    /* Some SDKs name the character set here. */
    if (!name.len || fl_str_iis(name, "identity") || fl_str_iis(name, "utf-8")) {
        return true;
    }
    decoder *decode = decoder_named(name);
    if (!decode) {
        fl_http_fail(request, 415, "the Content-Encoding must be gzip, deflate, br or zstd");
        return false;
    }
    return decode_or_refuse(request, decode, name, limit, storage, body);
}

bool fl_decode_file(fl_http_request *request, uint64_t limit, fl_buffer *storage, fl_str *file) {
    static const struct {
        const char *magic, *name;
        decoder *decode;
    } formats[] = {{"\x1f\x8b", "gzip", decode_gzip},
                   {"\x28\xb5\x2f\xfd", "zstd", decode_zstd},
                   {"\xfd\x37zXZ", "xz", decode_xz_or_bzip2},
                   {"BZh", "bzip2", decode_xz_or_bzip2}};
    for (size_t i = 0; i < FL_COUNT(formats); i++) {
        if (fl_str_starts(*file, formats[i].magic)) {
            return decode_or_refuse(request, formats[i].decode, fl_str_of(formats[i].name), limit,
                                    storage, file);
        }
    }
    return true;
}
