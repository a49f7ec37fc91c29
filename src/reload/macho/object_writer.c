#include "base/output_file.h"
#include "reload/binaries/macho_format.h"
#include "reload/binaries/macho_object.h"

enum { SEGMENT_SIZE = 72, SECTION_SIZE = 80, SYMTAB_SIZE = 24, DYSYMTAB_SIZE = 80 };
enum { ALL_ACCESS = 7, ROOM_TO_GROW = 1 << 26 };

/* The symbol table lists them in this order. */
typedef enum { LOCAL, DEFINED, UNDEFINED, GROUP_COUNT } symbol_group;

typedef struct {
    const fl_macho_object *object;
    uint32_t *new_index; /* of each symbol */
    uint32_t group_start[GROUP_COUNT + 1];
    fl_buffer head, contents, relocations, symbols, names;
} writer;

static void put_words(fl_buffer *out, const uint32_t *words, size_t count) {
    fl_put_raw(out, words, count * sizeof *words);
}

#define PUT_WORDS(out, ...)                                                                        \
    put_words(out, (uint32_t[]){__VA_ARGS__}, FL_COUNT(((uint32_t[]){__VA_ARGS__})))

static void put_u64(fl_buffer *out, uint64_t value) {
    fl_put_raw(out, &value, sizeof value);
}

static void put_zeros(fl_buffer *out, size_t count) {
    for (size_t i = 0; i < count; i++) {
        fl_put_char(out, 0);
    }
}

static void put_name(fl_buffer *out, fl_str name) {
    fl_put_str(out, name);
    put_zeros(out, FL_MACHO_NAME_SIZE - name.len);
}

static symbol_group group_of(const fl_macho_symbol *symbol) {
    if (!(symbol->type & FL_N_EXT)) {
        return LOCAL;
    }
    return symbol->type & FL_N_TYPE ? DEFINED : UNDEFINED;
}

static void put_symbols(writer *out) {
    uint32_t count = 0;
    fl_put_char(&out->names, 0);
    for (symbol_group group = LOCAL; group < GROUP_COUNT; group++) {
        for (size_t i = 0; i < out->object->symbols.count; i++) {
            const fl_macho_symbol *symbol = &out->object->symbols.items[i];
            if (group_of(symbol) == group) {
                out->new_index[i] = count++;
                PUT_WORDS(&out->symbols, (uint32_t)out->names.len,
                          symbol->type | (uint32_t)symbol->section << 8 |
                              (uint32_t)symbol->description << 16);
                put_u64(&out->symbols, symbol->value);
                fl_put_str(&out->names, symbol->name);
                fl_put_char(&out->names, 0);
            }
        }
        out->group_start[group + 1] = count;
    }
}

static void put_relocation(writer *out, const fl_macho_relocation *relocation) {
    uint32_t target =
        relocation->is_external ? out->new_index[relocation->target] : relocation->target;
    PUT_WORDS(&out->relocations, relocation->offset,
              target | (uint32_t)relocation->is_pc_relative << 24 |
                  (uint32_t)relocation->log_size << 25 | (uint32_t)relocation->is_external << 27 |
                  (uint32_t)relocation->type << 28);
}

static void put_section(writer *out, const fl_macho_section *section, uint32_t relocations_at,
                        uint32_t contents_at) {
    put_name(&out->head, section->name);
    put_name(&out->head, section->segment);
    put_u64(&out->head, section->address);
    put_u64(&out->head, section->size);
    PUT_WORDS(&out->head,
              fl_macho_is_zero_filled(section) ? 0 : contents_at + (uint32_t)out->contents.len,
              section->log_alignment, relocations_at + (uint32_t)out->relocations.len,
              (uint32_t)section->relocations.count, section->flags, 0, 0, 0);
    fl_put_str(&out->contents, fl_buffer_str(&section->contents));
    put_zeros(&out->contents, -out->contents.len % 8);
    for (size_t i = 0; i < section->relocations.count; i++) {
        put_relocation(out, &section->relocations.items[i]);
    }
}

static void put_symbol_commands(writer *out, uint32_t symbols_at) {
    const uint32_t *start = out->group_start;
    PUT_WORDS(&out->head, FL_LC_SYMTAB, SYMTAB_SIZE, symbols_at, start[GROUP_COUNT],
              symbols_at + (uint32_t)out->symbols.len, (uint32_t)out->names.len);
    PUT_WORDS(&out->head, FL_LC_DYSYMTAB, DYSYMTAB_SIZE);
    for (symbol_group group = LOCAL; group < GROUP_COUNT; group++) {
        PUT_WORDS(&out->head, start[group], start[group + 1] - start[group]);
    }
    put_zeros(&out->head, DYSYMTAB_SIZE - 8 - GROUP_COUNT * 8);
}

/* The file is the headers, the contents, the relocations, the symbols and their names. */
static void put_sections_and_headers(writer *out) {
    const fl_macho_object *object = out->object;
    uint32_t section_count = (uint32_t)object->sections.count;
    uint32_t segment_size = SEGMENT_SIZE + section_count * SECTION_SIZE;
    uint32_t commands_size =
        segment_size + (uint32_t)object->kept_commands.len + SYMTAB_SIZE + DYSYMTAB_SIZE;
    uint32_t contents_at = FL_MH_SIZE + commands_size;
    uint32_t contents_size = 0;
    uint64_t end_address = 0;
    for (size_t i = 0; i < section_count; i++) {
        const fl_macho_section *section = &object->sections.items[i];
        contents_size += ((uint32_t)section->contents.len + 7) & ~7U;
        end_address = fl_max(end_address, section->address + section->size);
    }

    PUT_WORDS(&out->head, FL_MH_MAGIC_64, object->cpu_type, object->cpu_subtype, FL_MH_OBJECT,
              object->kept_command_count + 3, commands_size, 0, 0);
    PUT_WORDS(&out->head, FL_LC_SEGMENT_64, segment_size);
    put_name(&out->head, FL_NO_STR);
    put_u64(&out->head, 0);
    put_u64(&out->head, fl_max(end_address, contents_size));
    put_u64(&out->head, contents_at);
    put_u64(&out->head, contents_size);
    PUT_WORDS(&out->head, ALL_ACCESS, ALL_ACCESS, section_count, 0);
    for (size_t i = 0; i < section_count; i++) {
        put_section(out, &object->sections.items[i], contents_at + contents_size, contents_at);
    }
    fl_put_str(&out->head, fl_buffer_str(&object->kept_commands));
    put_symbol_commands(out, contents_at + contents_size + (uint32_t)out->relocations.len);
}

bool fl_macho_add_section(fl_macho_object *object, fl_macho_section section, fl_error *error) {
    if (object->sections.count >= FL_MACHO_MAX_SECTIONS) {
        return fl_fail(error, "a Mach-O object cannot have more than %d sections",
                       FL_MACHO_MAX_SECTIONS);
    }
    for (size_t i = 0; i < object->sections.count; i++) {
        const fl_macho_section *other = &object->sections.items[i];
        section.address = fl_max(section.address, other->address + other->size);
    }
    section.address = (section.address / ROOM_TO_GROW + 2) * ROOM_TO_GROW;
    section.log_alignment = 3;
    return fl_vec_push(&object->sections, section) || fl_fail_memory(error);
}

bool fl_macho_object_write(const fl_macho_object *object, const char *path, fl_error *error) {
    writer out = {.object = object,
                  .new_index = calloc(object->symbols.count + 1, sizeof(uint32_t))};
    if (!out.new_index) {
        return fl_fail_memory(error);
    }
    put_symbols(&out);
    put_sections_and_headers(&out);
    fl_buffer *parts[] = {&out.contents, &out.relocations, &out.symbols, &out.names};
    for (size_t i = 0; i < FL_COUNT(parts); i++) {
        fl_put_str(&out.head, fl_buffer_str(parts[i]));
        out.head.failed |= parts[i]->failed;
        fl_buffer_free(parts[i]);
    }
    bool is_written = out.head.failed ? fl_fail_memory(error)
                                      : fl_output_file_put(path, fl_buffer_str(&out.head), error);
    fl_buffer_free(&out.head);
    free(out.new_index);
    return is_written;
}
