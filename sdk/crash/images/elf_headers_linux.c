/* Runs on the crash path. */
#include "crash/images/headers.h"

#include "crash/images/memory.h"

#include <elf.h>

/* Linkers put the program headers and the notes first, so one read usually gets them all. */
typedef struct {
    uint64_t address;
    uint8_t bytes[1024];
} image_start;

static bool read_part(const image_start *start, uint64_t address, void *out, size_t size) {
    fl_bytes part;
    if (fl_bytes_slice((fl_bytes){start->bytes, sizeof start->bytes}, address - start->address,
                       size, &part)) {
        memcpy(out, part.ptr, size);
        return true;
    }
    return fl_safe_read(address, out, size);
}

static uint64_t round_up(uint64_t size, uint64_t alignment) {
    return (size + alignment - 1) & ~(alignment - 1);
}

static void read_build_id(const image_start *start, const Elf64_Phdr *notes,
                          fl_loaded_image *image) {
    uint64_t address = image->slide + notes->p_vaddr;
    uint64_t alignment = notes->p_align == 8 ? 8 : 4;
    struct {
        Elf64_Nhdr header;
        char name[4];
    } note;
    for (uint64_t at = 0; at + sizeof note <= notes->p_filesz &&
                          read_part(start, address + at, &note, sizeof note);) {
        at = round_up(at + sizeof note.header + note.header.n_namesz, alignment);
        size_t size = fl_min(note.header.n_descsz, sizeof image->build_id);
        if (note.header.n_type == NT_GNU_BUILD_ID && memcmp(note.name, "GNU", 4) == 0 &&
            read_part(start, address + at, image->build_id, size)) {
            image->build_id_size = (uint8_t)size;
            image->id = fl_uuid_from_build_id((fl_bytes){image->build_id, size}, false);
            return;
        }
        at = round_up(at + note.header.n_descsz, alignment);
    }
}

static void add_load(const Elf64_Phdr *segment, fl_loaded_image *image) {
    if (!image->size) {
        image->slide = image->start - (segment->p_vaddr - segment->p_offset);
    }
    uint64_t end = image->slide + segment->p_vaddr + segment->p_memsz;
    image->size = fl_max(image->size, end - image->start);
    if (segment->p_flags & PF_X) {
        image->code.start = image->code.size ? image->code.start : end - segment->p_memsz;
        image->code.size = end - image->code.start;
    }
}

/* Where eh_frame begins, in the one encoding that linkers use for it; else beside its header. */
static uint64_t eh_frame_start(fl_extent header) {
    enum { FROM_HERE_SIGNED_32 = 0x1b };
    struct {
        uint8_t version, encodings[3];
        int32_t distance;
    } fields;
    bool is_stated = header.size && fl_safe_read(header.start, &fields, sizeof fields) &&
                     fields.encodings[0] == FROM_HERE_SIGNED_32;
    return is_stated ? header.start + 4 + fields.distance : header.start;
}

static bool read_segment(const image_start *start, const Elf64_Ehdr *header, size_t index,
                         Elf64_Phdr *segment) {
    return index < header->e_phnum &&
           read_part(start, start->address + header->e_phoff + index * sizeof *segment, segment,
                     sizeof *segment);
}

bool fl_read_loaded_elf(uint64_t address, fl_loaded_image *image) {
    image_start start = {.address = address};
    Elf64_Ehdr header;
    if (!fl_safe_read(address, start.bytes, sizeof start.bytes) ||
        memcmp(start.bytes, ELFMAG, SELFMAG) != 0 || start.bytes[EI_CLASS] != ELFCLASS64) {
        return false;
    }
    memcpy(&header, start.bytes, sizeof header);
    *image = (fl_loaded_image){.start = address};
    Elf64_Phdr segment;
    for (size_t i = 0; read_segment(&start, &header, i, &segment); i++) {
        if (segment.p_type == PT_LOAD) {
            add_load(&segment, image);
        }
    }
    for (size_t i = 0; read_segment(&start, &header, i, &segment); i++) {
        if (segment.p_type == PT_NOTE) {
            read_build_id(&start, &segment, image);
        } else if (segment.p_type == PT_DYNAMIC) {
            image->dynamic = image->slide + segment.p_vaddr;
        } else if (segment.p_type == PT_GNU_EH_FRAME) {
            image->eh_frame_hdr = (fl_extent){image->slide + segment.p_vaddr, segment.p_filesz};
        }
    }
    uint64_t eh_frame = eh_frame_start(image->eh_frame_hdr);
    for (size_t i = 0; eh_frame && read_segment(&start, &header, i, &segment); i++) {
        fl_extent extent = {image->slide + segment.p_vaddr, segment.p_filesz};
        if (segment.p_type == PT_LOAD && fl_extent_holds(extent, eh_frame)) {
            image->eh_frame = extent;
        }
    }
    return image->size > 0;
}
