/* Runs on the crash path. */
#include "crash/images/headers.h"

#include "crash/images/memory.h"

/* The layouts of <mach-o/loader.h>, declared here so that this file is tested on Linux. */
#define MAGIC_64 0xfeedfacfU
enum { EXECUTABLE = 2, ID_DYLIB = 0xd, ID_DYLINKER = 0xf, SEGMENT_64 = 0x19, UUID = 0x1b };

typedef struct {
    uint32_t magic, cpu_type, cpu_subtype, file_type, command_count, commands_size, flags, reserved;
} macho_header;

typedef struct {
    uint32_t kind, size;
} load_command;

typedef struct {
    char name[16];
    uint64_t address, size, file_offset, file_size;
    uint32_t most_protection, protection, section_count, flags;
} macho_segment;

typedef struct {
    char name[16], segment_name[16];
    uint64_t address, size;
    uint32_t unused[8];
} macho_section;

static void read_text_segment(uint64_t address, uint64_t end, fl_loaded_image *image) {
    macho_segment segment;
    if (!fl_safe_read(address, &segment, sizeof segment) ||
        strncmp(segment.name, "__TEXT", sizeof segment.name) != 0) {
        return;
    }
    image->size = segment.size;
    image->slide = image->start - segment.address;
    image->code = (fl_extent){image->start, image->size};
    macho_section section;
    for (address += sizeof segment;
         address + sizeof section <= end && fl_safe_read(address, &section, sizeof section);
         address += sizeof section) {
        fl_extent extent = {image->slide + section.address, section.size};
        if (strncmp(section.name, "__unwind_info", sizeof section.name) == 0) {
            image->unwind_info = extent;
        } else if (strncmp(section.name, "__eh_frame", sizeof section.name) == 0) {
            image->eh_frame = extent;
        }
    }
}

/* Each command costs a system call, and the many that name dependencies come last. */
static bool is_complete(const fl_loaded_image *image) {
    return image->size && fl_uuid_is_set(image->id) && (image->name || image->is_main);
}

bool fl_read_loaded_macho(uint64_t address, fl_loaded_image *image) {
    macho_header header;
    if (!fl_safe_read(address, &header, sizeof header) || header.magic != MAGIC_64) {
        return false;
    }
    *image = (fl_loaded_image){.start = address,
                               .is_main = header.file_type == EXECUTABLE,
                               .cpu_type = header.cpu_type,
                               .cpu_subtype = header.cpu_subtype};
    address += sizeof header;
    uint64_t end = address + header.commands_size;
    load_command command;
    while (address < end && !is_complete(image) &&
           fl_safe_read(address, &command, sizeof command) && command.size >= sizeof command) {
        if (command.kind == SEGMENT_64 && !image->size) {
            read_text_segment(address + sizeof command, fl_min(address + command.size, end), image);
        } else if (command.kind == UUID) {
            fl_safe_read(address + sizeof command, &image->id, sizeof image->id);
        } else if (command.kind == ID_DYLIB || command.kind == ID_DYLINKER) {
            uint32_t name_offset = 0;
            fl_safe_read(address + sizeof command, &name_offset, sizeof name_offset);
            image->name = address + name_offset;
        }
        address += command.size;
    }
    return image->size > 0;
}
