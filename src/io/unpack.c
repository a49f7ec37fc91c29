#include "io/unpack.h"

#include "io/archive_reader.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <pthread.h>
#include <zlib.h>
#include <zstd.h>

enum { CHUNK_SIZE = 64 << 10, GZIP_OR_ZLIB = 32 + MAX_WBITS };

typedef struct {
    fl_output_file *output; /* or else */
    fl_buffer *memory;
    uint64_t size, limit;
    fl_error *error;
    uint8_t chunk[CHUNK_SIZE];
} sink;

typedef bool unpacker(fl_bytes file, sink *s);

#define ZLIB_FUNCTIONS(X) X(inflateInit2_) X(inflate) X(inflateReset) X(inflateEnd)

/* libdeflate cannot stream, and a file may unpack to more than there is memory. */
static struct {
#define DECLARE(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)
    ZLIB_FUNCTIONS(DECLARE)
    bool is_loaded;
} zlib;

static void load_zlib(void) {
    void *library = dlopen(FL_ZLIB_NAME, RTLD_LAZY | RTLD_LOCAL);
#define BIND(name) &&(*(void **)&zlib.name = dlsym(library, #name))
    zlib.is_loaded = library ZLIB_FUNCTIONS(BIND);
}

static bool emit(sink *s, size_t size) {
    s->size += size;
    if (s->size > s->limit) {
        return fl_fail(s->error, "unpacks to more than the limit of %" PRIu64 " bytes", s->limit);
    }
    if (s->output) {
        fl_output_file_write(s->output, (fl_str){(const char *)s->chunk, size});
        return true;
    }
    fl_put_raw(s->memory, s->chunk, size);
    return !s->memory->failed || fl_fail_memory(s->error);
}

static bool is_gzip(fl_bytes file) {
    return fl_str_starts(fl_bytes_as_str(file), "\x1f\x8b");
}

static bool inflate_all(z_stream *stream, fl_bytes rest, sink *s) {
    for (;;) {
        stream->next_in = (Bytef *)rest.ptr;
        stream->avail_in = (uInt)fl_min(rest.len, CHUNK_SIZE);
        stream->next_out = s->chunk;
        stream->avail_out = CHUNK_SIZE;
        int status = zlib.inflate(stream, Z_NO_FLUSH);
        rest = (fl_bytes){stream->next_in, rest.len - (size_t)(stream->next_in - rest.ptr)};
        if (status != Z_OK && status != Z_STREAM_END) {
            return fl_fail(s->error, "truncated or damaged gzip or zlib data");
        }
        if (!emit(s, CHUNK_SIZE - stream->avail_out)) {
            return false;
        }
        if (status == Z_STREAM_END && !is_gzip(rest)) {
            return true;
        }
        if (status == Z_STREAM_END) {
            zlib.inflateReset(stream); /* parallel compressors write several members */
        }
    }
}

static bool unpack_deflated(fl_bytes file, sink *s) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_zlib);
    if (!zlib.is_loaded) {
        return fl_fail(s->error, "unpacking needs %s, which could not be loaded", FL_ZLIB_NAME);
    }
    z_stream stream = {0};
    if (zlib.inflateInit2_(&stream, GZIP_OR_ZLIB, ZLIB_VERSION, sizeof stream) != Z_OK) {
        return fl_fail_memory(s->error);
    }
    bool ok = inflate_all(&stream, file, s);
    zlib.inflateEnd(&stream);
    return ok;
}

static bool unpack_zstd(fl_bytes file, sink *s) {
    ZSTD_DStream *stream = ZSTD_createDStream();
    bool ok = stream || fl_fail_memory(s->error);
    ZSTD_inBuffer input = {file.ptr, file.len, 0};
    for (size_t wanted = 1; ok && (wanted || input.pos < input.size);) {
        ZSTD_outBuffer output = {s->chunk, CHUNK_SIZE, 0};
        wanted = ZSTD_decompressStream(stream, &output, &input);
        bool is_starved = wanted && !output.pos && input.pos == input.size;
        ok = ZSTD_isError(wanted) || is_starved
                 ? fl_fail(s->error, "truncated or damaged zstd data")
                 : emit(s, output.pos);
    }
    ZSTD_freeDStream(stream);
    return ok;
}

static bool unpack_archive(fl_bytes file, sink *s) {
    fl_archive_reader zip;
    bool ok = fl_archive_reader_open(&zip, file, s->error);
    if (ok && !fl_archive_reader_next(&zip, s->error)) {
        ok = !zip.failed && fl_fail(s->error, "an archive with no file in it");
    }
    for (size_t size = CHUNK_SIZE; ok && size == CHUNK_SIZE;) {
        ok = fl_archive_reader_read(&zip, s->chunk, &size, s->error) && emit(s, size);
    }
    if (ok && fl_archive_reader_next(&zip, s->error)) {
        ok = fl_fail(s->error, "an archive with more than one file in it");
    }
    fl_archive_reader_close(&zip);
    return ok;
}

static unpacker *unpacker_of(fl_bytes file) {
    fl_str text = fl_bytes_as_str(file);
    /* zlib's two bytes give the method and a multiple of 31. */
    bool is_zlib = file.len > 2 && file.ptr[0] == 0x78 && (0x7800 + file.ptr[1]) % 31 == 0;
    if (is_gzip(file) || is_zlib) {
        return unpack_deflated;
    }
    if (fl_str_starts(text, "\x28\xb5\x2f\xfd")) {
        return unpack_zstd;
    }
    return fl_zip_has_magic(file) || fl_cabinet_has_magic(file) ? unpack_archive : NULL;
}

bool fl_is_compressed(fl_bytes file) {
    return fl_is_packed(file) && unpacker_of(file) != unpack_archive;
}

bool fl_is_packed(fl_bytes file) {
    return unpacker_of(file) != NULL;
}

static bool unpack_to(sink *s, fl_bytes file, uint64_t max_size) {
    s->limit = fl_min(max_size, fl_unpacked_size_limit(file.len));
    unpacker *unpack = unpacker_of(file);
    return unpack ? unpack(file, s) : fl_fail(s->error, "not a compressed file");
}

bool fl_unpack(fl_bytes file, uint64_t max_size, fl_output_file *output, fl_error *error) {
    return unpack_to(&(sink){.output = output, .error = error}, file, max_size);
}

bool fl_unpack_into(fl_bytes file, uint64_t max_size, fl_buffer *memory, fl_error *error) {
    return unpack_to(&(sink){.memory = memory, .error = error}, file, max_size);
}
