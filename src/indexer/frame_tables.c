#include "indexer/frame_tables.h"

#include "base/pages.h"
#include "base/sort.h"
#include "cfi/compact.h"
#include "cfi/eh_frame.h"
#include "debuginfo/dwarf/file.h"
#include "object/object.h"

/* A function's rules are run for every frame in it. */
enum { MAX_FDE_SIZE = 1 << 20 };

typedef struct {
    uint64_t offset, value; /* the offset is in the image */
} pair;

typedef FL_VEC(pair) pairs;

static void put_integer(fl_buffer *out, uint64_t value, size_t size) {
    fl_put_raw(out, &value, size);
}

/* Uses the pairs up. */
static void put_pairs(fl_buffer *out, pairs *list) {
    out->failed |= !fl_vec_sort(list);
    put_integer(out, list->count, 4);
    for (size_t i = 0; i < list->count; i++) {
        put_integer(out, list->items[i].offset, 4);
        put_integer(out, list->items[i].value, 4);
    }
    fl_vec_free(list);
}

/* A linker gives the entries of the functions that it drops the address 0, or the highest one. */
static bool is_kept(const fl_fde *fde, uint64_t link_address) {
    return fde->size && fde->start > link_address && fde->start - link_address < UINT32_MAX - 1 &&
           fl_cursor_left(&fde->instructions) <= MAX_FDE_SIZE;
}

static void put_dwarf_table(fl_buffer *out, const fl_object *object, fl_cfi_section section) {
    section.is_32_bit = !object->is_64_bit;
    pairs entries = {0};
    fl_cursor cursor = fl_cursor_of(section.bytes);
    while (fl_cursor_left(&cursor) && section.bytes.len <= UINT32_MAX) {
        uint64_t at = section.bytes.len - fl_cursor_left(&cursor);
        fl_fde fde;
        if (fl_fde_at(&section, at, &fde) && is_kept(&fde, object->link_address)) {
            out->failed |= !fl_vec_push(&entries, (pair){fde.start - object->link_address, at});
        }
        fl_read_cfi_entry(&cursor);
    }
    if (entries.count) {
        put_integer(out, object->link_address, 8);
        put_integer(out, section.address, 8);
        put_integer(out, section.is_32_bit ? 4 : 8, 4);
        put_pairs(out, &entries);
        fl_put_str(out, fl_bytes_as_str(section.bytes));
    }
}

static void put_debug_frame(fl_buffer *out, const fl_object *object, const fl_section *section) {
    fl_cfi_section frame = {.bytes = section->data, .is_debug_frame = true};
    if (section->compression == FL_UNCOMPRESSED) {
        put_dwarf_table(out, object, frame);
        return;
    }
    frame.bytes = (fl_bytes){0};
    if (!fl_dwarf_unpack_section(section, &frame.bytes)) {
        put_dwarf_table(out, object, frame);
    }
    if (frame.bytes.ptr) {
        fl_pages_free((void *)frame.bytes.ptr, frame.bytes.len);
    }
}

typedef struct {
    const fl_section *text;
    uint64_t link_address;
    pairs words;
    bool failed;
} code_notes;

static bool read_and_note(void *context, uint64_t address, void *out, size_t size) {
    code_notes *notes = context;
    fl_cursor code = fl_cursor_at(notes->text->data, address - notes->text->address, false);
    uint32_t word = fl_read_u32(&code);
    memcpy(out, &word, fl_min(size, sizeof word));
    notes->failed |=
        !code.failed && !fl_vec_push(&notes->words, (pair){address - notes->link_address, word});
    return !code.failed;
}

/* The size of a large x86_64 frame stands only in the function's code, which a dump lacks. */
static void note_frame_sizes(code_notes *notes, fl_bytes unwind_info) {
    fl_cfi_tables tables = {.image_start = notes->link_address, .unwind_info.bytes = unwind_info};
    fl_memory memory = {.read = read_and_note, .context = notes};
    fl_compact_entry entry = {.start = notes->text->address + notes->text->data.len};
    for (uint64_t end = entry.start; end > notes->text->address &&
                                     fl_compact_find(&tables, end - 1, &entry) && entry.start < end;
         end = entry.start) {
        fl_compact_rules(FL_ARCH_X86_64, entry, &memory, &(fl_rules){0});
    }
}

static void put_compact(fl_buffer *out, const fl_object *object, const fl_section *section) {
    code_notes notes = {fl_object_section(object, "__text"), .link_address = object->link_address};
    if (notes.text && fl_arch_traits_of(object->arch)->family == FL_ARCH_X86_64) {
        note_frame_sizes(&notes, section->data);
    }
    out->failed |= notes.failed;
    put_pairs(out, &notes.words);
    fl_put_str(out, fl_bytes_as_str(section->data));
}

static void put_exidx(fl_buffer *out, const fl_object *object, const fl_section *exidx) {
    const fl_section *extab = fl_object_section(object, ".ARM.extab");
    put_integer(out, exidx->address - object->link_address, 4);
    put_integer(out, extab ? extab->address - object->link_address : 0, 4);
    put_integer(out, exidx->data.len, 4);
    fl_put_str(out, fl_bytes_as_str(exidx->data));
    fl_put_str(out, extab ? fl_bytes_as_str(extab->data) : FL_NO_STR);
}

static bool is_held(const fl_section *section) {
    return section && section->data.len;
}

void fl_put_frame_tables(fl_buffer tables[FL_UNWIND_KIND_COUNT], const fl_object *object) {
    bool is_macho = object->format == FL_OBJECT_MACHO;
    /* Apple's 32-bit code always has frame pointers, and numbers registers in a way of its own. */
    if (object->big_endian || (is_macho && !object->is_64_bit)) {
        return;
    }
    const fl_section *section = fl_object_section(object, is_macho ? "__eh_frame" : ".eh_frame");
    if (is_held(section)) {
        put_dwarf_table(&tables[FL_UNWIND_EH_FRAME], object,
                        (fl_cfi_section){.bytes = section->data, .address = section->address});
    }
    section = fl_object_dwarf_section(object, "frame");
    if (is_held(section)) {
        put_debug_frame(&tables[FL_UNWIND_DEBUG_FRAME], object, section);
    }
    section = fl_object_section(object, "__unwind_info");
    if (is_held(section)) {
        put_compact(&tables[FL_UNWIND_COMPACT], object, section);
    }
    section = fl_object_section(object, ".ARM.exidx");
    if (is_held(section)) {
        put_exidx(&tables[FL_UNWIND_ARM_EXIDX], object, section);
    }
}
