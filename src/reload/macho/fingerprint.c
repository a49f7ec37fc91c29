#include "reload/macho/fingerprint.h"

enum {
    MAX_DEPTH = 2,    /* code, an Objective-C string, its characters */
    MAX_LITERAL = 32, /* of those that have no label, and so no known size */
    WORD = 4
};

typedef struct {
    const fl_macho_section *section;
    uint64_t address, size;
} piece;

static uint64_t mix(uint64_t hash, uint64_t more) {
    return (hash ^ more) * 0x100000001b3U;
}

static piece piece_of(const fl_macho_unit *unit, size_t index) {
    const fl_macho_symbol *symbol = &unit->object.symbols.items[index];
    return (piece){fl_macho_section_of(&unit->object, symbol), symbol->value, unit->sizes[index]};
}

static fl_str contents_of(piece part) {
    fl_str all = fl_buffer_str(&part.section->contents);
    fl_str own = fl_str_drop(all, part.address - part.section->address);
    bool is_text = (part.section->flags & FL_S_TYPE) == FL_S_CSTRING_LITERALS;
    return is_text ? fl_str_next_part(&own, '\0') : fl_str_take(own, part.size);
}

/* x86_64 gives a literal by its address in the object. */
static piece unlabelled_target(const fl_macho_object *object, const fl_macho_section *from,
                               const fl_macho_relocation *reference) {
    if (reference->log_size < 2 || reference->target - 1 >= object->sections.count) {
        return (piece){0};
    }
    uint64_t origin = reference->is_pc_relative ? from->address + reference->offset + WORD : 0;
    return (piece){&object->sections.items[reference->target - 1],
                   origin + (uint64_t)fl_macho_word_at(from, reference->offset), MAX_LITERAL};
}

/* A sum over the bytes, so that those of an address can be taken out again. */
static uint64_t weigh(fl_str bytes, uint64_t position) {
    uint64_t sum = 0;
    for (size_t i = 0; i < bytes.len; i++) {
        uint64_t mixed = mix(position + i, (uint64_t)(uint8_t)bytes.ptr[i] << 32);
        sum += mix(mixed, mixed >> 29);
    }
    return sum;
}

static uint64_t hash_piece(const fl_macho_unit *unit, piece part, unsigned depth) {
    if (!part.section || depth > MAX_DEPTH) {
        return 0;
    }
    const fl_macho_object *object = &unit->object;
    fl_str bytes = contents_of(part);
    uint64_t hash = weigh(bytes, 0);
    for (size_t i = 0; i < part.section->relocations.count; i++) {
        const fl_macho_relocation *reference = &part.section->relocations.items[i];
        uint64_t at = reference->offset - (part.address - part.section->address);
        if (at >= bytes.len) {
            continue;
        }
        uint64_t target = reference->target; /* arm64 has addends here */
        if (reference->is_external) {
            fl_str name = object->symbols.items[reference->target].name;
            bool is_literal = !fl_str_starts(name, "_") || fl_str_starts(name, "_OBJC_SELECTOR_");
            target = is_literal ? hash_piece(unit, piece_of(unit, reference->target), depth + 1)
                                : fl_str_hash(name);
        } else if (object->arch == FL_ARCH_X86_64) {
            hash -= weigh(fl_str_take(fl_str_drop(bytes, at), WORD), at);
            target =
                hash_piece(unit, unlabelled_target(object, part.section, reference), depth + 1);
        }
        hash += mix(at, target);
    }
    return hash;
}

uint64_t fl_macho_fingerprint(const fl_macho_unit *unit, size_t symbol) {
    return hash_piece(unit, piece_of(unit, symbol), 0);
}
