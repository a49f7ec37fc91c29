#include "reload/binaries/macho_object.h"
#include "reload/macho/load_commands.h"

static bool read_relocations(fl_cursor entries, uint32_t count, fl_macho_section *section) {
    for (uint32_t i = 0; i < count; i++) {
        uint32_t offset = fl_read_u32(&entries);
        uint32_t bits = fl_read_u32(&entries);
        fl_macho_relocation relocation = {.offset = offset,
                                          .target = bits & 0xffffff,
                                          .is_pc_relative = bits >> 24 & 1,
                                          .log_size = bits >> 25 & 3,
                                          .is_external = bits >> 27 & 1,
                                          .type = (uint8_t)(bits >> 28)};
        if (entries.failed || relocation.log_size < 2 ||
            (uint64_t)offset + (1U << relocation.log_size) > section->contents.len ||
            !fl_vec_push(&section->relocations, relocation)) {
            return false;
        }
    }
    return true;
}

static fl_str read_name(fl_cursor *cursor, fl_macho_object *object) {
    return fl_arena_str(&object->arena, fl_read_padded_string(cursor, FL_MACHO_NAME_SIZE));
}

static bool read_section(fl_bytes file, fl_cursor *header, fl_macho_object *object) {
    if (!fl_vec_push(&object->sections, (fl_macho_section){0})) {
        return false;
    }
    fl_macho_section *section = fl_vec_last(&object->sections);
    section->name = read_name(header, object);
    section->segment = read_name(header, object);
    section->address = fl_read_u64(header);
    section->size = fl_read_u64(header);
    fl_cursor contents = fl_cursor_at(file, fl_read_u32(header), false);
    section->log_alignment = fl_read_u32(header);
    fl_cursor relocations = fl_cursor_at(file, fl_read_u32(header), false);
    uint32_t relocation_count = fl_read_u32(header);
    section->flags = fl_read_u32(header);
    fl_skip(header, 12);
    if (!fl_macho_is_zero_filled(section)) {
        fl_put_str(&section->contents, fl_bytes_as_str(fl_read_bytes(&contents, section->size)));
    }
    return section->name.ptr && section->segment.ptr && !header->failed && !contents.failed &&
           !section->contents.failed && read_relocations(relocations, relocation_count, section);
}

static bool read_segment(fl_bytes file, fl_cursor body, fl_macho_object *object) {
    fl_skip(&body, 56);
    uint32_t count = fl_read_u32(&body);
    fl_skip(&body, 4);
    for (uint32_t i = 0; i < count; i++) {
        if (!read_section(file, &body, object)) {
            return false;
        }
    }
    return !body.failed;
}

static bool read_symbols(fl_bytes file, fl_cursor body, fl_macho_object *object) {
    fl_cursor entries = fl_cursor_at(file, fl_read_u32(&body), false);
    uint32_t count = fl_read_u32(&body);
    fl_cursor strings = fl_cursor_at(file, fl_read_u32(&body), false);
    fl_bytes names = fl_str_as_bytes(
        fl_arena_str(&object->arena, fl_bytes_as_str(fl_read_bytes(&strings, fl_read_u32(&body)))));
    for (uint32_t i = 0; i < count; i++) {
        fl_macho_symbol symbol = {.name = fl_bytes_string_at(names, fl_read_u32(&entries))};
        symbol.type = fl_read_u8(&entries);
        symbol.section = fl_read_u8(&entries);
        symbol.description = fl_read_u16(&entries);
        symbol.value = fl_read_u64(&entries);
        if (entries.failed || !fl_vec_push(&object->symbols, symbol)) {
            return false;
        }
    }
    return names.ptr && !body.failed && !strings.failed;
}

static uint32_t read_platform(fl_load_command *command, fl_arch arch) {
    if (command->type == FL_LC_BUILD_VERSION) {
        return fl_read_u32(&command->body);
    }
    if (command->type == FL_LC_VERSION_MIN_MACOSX) {
        return FL_PLATFORM_MACOS;
    }
    return arch == FL_ARCH_X86_64 ? FL_PLATFORM_IOS_SIMULATOR : FL_PLATFORM_IOS;
}

/* The linker's optimisation hints are among what is dropped: they describe the old instructions. */
static bool read_command(fl_bytes file, fl_load_command *command, fl_macho_object *object) {
    switch (command->type) {
    case FL_LC_SEGMENT_64:
        return read_segment(file, command->body, object);
    case FL_LC_SYMTAB:
        return read_symbols(file, command->body, object);
    case FL_LC_BUILD_VERSION:
    case FL_LC_VERSION_MIN_MACOSX:
    case FL_LC_VERSION_MIN_IPHONEOS:
        object->platform = read_platform(command, object->arch);
        object->minimum_version = fl_read_u32(&command->body);
        object->sdk_version = fl_read_u32(&command->body);
        break;
    case FL_LC_LINKER_OPTION:
        break;
    default:
        return true;
    }
    fl_put_str(&object->kept_commands, fl_bytes_as_str(command->whole));
    object->kept_command_count++;
    return !command->body.failed && !object->kept_commands.failed;
}

static bool are_references_sound(const fl_macho_object *object) {
    for (size_t i = 0; i < object->symbols.count; i++) {
        if (object->symbols.items[i].section > object->sections.count) {
            return false;
        }
    }
    for (size_t i = 0; i < object->sections.count; i++) {
        const fl_macho_relocations *relocations = &object->sections.items[i].relocations;
        for (size_t k = 0; k < relocations->count; k++) {
            if (relocations->items[k].is_external &&
                relocations->items[k].target >= object->symbols.count) {
                return false;
            }
        }
    }
    return true;
}

bool fl_macho_object_read(fl_bytes file, fl_macho_object *object, fl_error *error) {
    *object = (fl_macho_object){0};
    fl_cursor header = fl_cursor_of(file);
    uint32_t magic = fl_read_u32(&header);
    object->cpu_type = fl_read_u32(&header);
    object->cpu_subtype = fl_read_u32(&header);
    if (magic != FL_MH_MAGIC_64 || fl_read_u32(&header) != FL_MH_OBJECT) {
        return fl_fail(error, "not a 64-bit Mach-O object file");
    }
    object->arch = fl_arch_from_macho(object->cpu_type, object->cpu_subtype);
    if (object->arch != FL_ARCH_ARM64 && object->arch != FL_ARCH_X86_64) {
        return fl_fail(error, "built for %s; only arm64 and x86_64 can be reloaded",
                       fl_arch_traits_of(object->arch)->name);
    }
    fl_cursor commands = fl_load_commands_of(file);
    bool is_sound = true;
    for (fl_load_command command; is_sound && fl_next_load_command(&commands, &command);) {
        is_sound = read_command(file, &command, object);
    }
    return (is_sound && !commands.failed && are_references_sound(object)) ||
           fl_fail(error, "the object file is damaged or cut short");
}

void fl_macho_object_free(fl_macho_object *object) {
    for (size_t i = 0; i < object->sections.count; i++) {
        fl_buffer_free(&object->sections.items[i].contents);
        fl_vec_free(&object->sections.items[i].relocations);
    }
    fl_vec_free(&object->sections);
    fl_vec_free(&object->symbols);
    fl_buffer_free(&object->kept_commands);
    fl_arena_free(&object->arena);
}
