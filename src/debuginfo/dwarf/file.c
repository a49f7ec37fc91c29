#include "debuginfo/dwarf/file.h"

#include "base/pages.h"
#include "io/compression.h"
#include "io/parallel.h"
#include "io/parallel_zlib.h"
#include "object/object.h"

/* Deflate cannot pack tighter than 1,032 to 1, and real DWARF packs about 4 to 1. */
enum { MAX_PACKING_RATIO = 2000, ALWAYS_ALLOWED_SIZE = 1 << 20 };
enum { PIECE_SIZE = 4 << 20 };
#define MAX_UNPACKED_SIZE ((uint64_t)32 << 30)

static const char *const section_names[FL_DEBUG_SECTION_COUNT] = {
    "info",   "str",     "line",     "ranges",      "rnglists",
    "abbrev", "aranges", "line_str", "str_offsets", "addr"};

typedef struct {
    fl_dwarf *dwarf;
    const fl_section *packed[FL_DEBUG_SECTION_COUNT];
    const char *problems[FL_DEBUG_SECTION_COUNT];
} unpacking;

static bool unpack_zlib(fl_bytes packed, uint8_t *output, size_t size) {
    unsigned threads = fl_thread_count(0, packed.len / PIECE_SIZE);
    return (threads > 1 && fl_unpack_zlib_in_pieces(packed, output, size, threads, PIECE_SIZE)) ||
           fl_unpack_zlib(packed, output, size);
}

const char *fl_dwarf_unpack_section(const fl_section *section, fl_bytes *contents) {
    if (section->compression == FL_UNKNOWN_COMPRESSION) {
        return "is compressed with neither zlib nor zstd";
    }
    if (section->size > MAX_UNPACKED_SIZE ||
        section->size > fl_max(section->data.len * MAX_PACKING_RATIO, ALWAYS_ALLOWED_SIZE)) {
        return "would unpack past the limit of 32 GiB, or of 2,000 times its size";
    }
    uint8_t *output = fl_pages_alloc(section->size);
    if (!output) {
        return "does not fit in memory";
    }
    *contents = (fl_bytes){output, section->size};
    bool unpacked = section->compression == FL_ZLIB
                        ? unpack_zlib(section->data, output, section->size)
                        : fl_unpack_zstd(section->data, output, section->size);
    return unpacked ? NULL : "is damaged and cannot be decompressed";
}

static void unpack_job(void *context, unsigned worker, size_t index) {
    (void)worker;
    unpacking *job = context;
    if (job->packed[index]) {
        job->dwarf->is_unpacked[index] = true;
        job->problems[index] =
            fl_dwarf_unpack_section(job->packed[index], &job->dwarf->sections[index]);
    }
}

bool fl_dwarf_open(fl_dwarf *dwarf, const fl_object *object, fl_error *error) {
    *dwarf = (fl_dwarf){.big_endian = object->big_endian};
    unpacking job = {.dwarf = dwarf};
    size_t packed_count = 0;
    for (size_t i = 0; i < FL_DEBUG_SECTION_COUNT; i++) {
        const fl_section *section = fl_object_dwarf_section(object, section_names[i]);
        if (section && section->compression == FL_UNCOMPRESSED) {
            dwarf->sections[i] = section->data;
        } else if (section && section->size) {
            job.packed[i] = section;
            packed_count++;
        }
    }
    fl_parallel_for(FL_DEBUG_SECTION_COUNT, fl_thread_count(0, packed_count), unpack_job, &job);
    for (size_t i = 0; i < FL_DEBUG_SECTION_COUNT; i++) {
        if (job.problems[i]) {
            return fl_fail(error, "section .debug_%s %s", section_names[i], job.problems[i]);
        }
        dwarf->size += dwarf->sections[i].len;
    }
    return (fl_object_code_sections(object, &dwarf->code) &&
            fl_unit_list_read(&dwarf->units, dwarf->sections[FL_DEBUG_INFO],
                              dwarf->sections[FL_DEBUG_ABBREV].len, dwarf->big_endian)) ||
           fl_fail_memory(error);
}

void fl_dwarf_close(fl_dwarf *dwarf) {
    for (size_t i = 0; i < FL_DEBUG_SECTION_COUNT; i++) {
        if (dwarf->is_unpacked[i]) {
            fl_pages_free((void *)dwarf->sections[i].ptr, dwarf->sections[i].len);
        }
    }
    fl_vec_free(&dwarf->units.headers);
    fl_vec_free(&dwarf->code);
    fl_hidden_names_free(&dwarf->hidden_names);
    *dwarf = (fl_dwarf){0};
}
