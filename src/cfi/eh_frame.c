#include "cfi/eh_frame.h"

enum {
    PE_NATIVE = 0x00,
    PE_ULEB = 0x01,
    PE_U16 = 0x02,
    PE_U32 = 0x03,
    PE_U64 = 0x04,
    PE_SLEB = 0x09,
    PE_S16 = 0x0a,
    PE_S32 = 0x0b,
    PE_S64 = 0x0c
};
enum { PE_FORMAT = 0x0f, PE_FROM_HERE = 0x10, PE_FROM_SECTION = 0x30, PE_OMITTED = 0xff };

/* A common entry is read again for each function. Real ones have some tens of bytes. */
enum { MAX_CIE_SIZE = 1024 };

static uint64_t read_formatted(fl_cursor *cursor, const fl_cfi_section *section, uint8_t encoding) {
    uint8_t format = encoding & PE_FORMAT;
    switch (format == PE_NATIVE && section->is_32_bit ? PE_U32 : format) {
    case PE_NATIVE:
    case PE_U64:
    case PE_S64:
        return fl_read_u64(cursor);
    case PE_ULEB:
        return fl_read_uleb(cursor);
    case PE_SLEB:
        return fl_read_sleb(cursor);
    case PE_U16:
        return fl_read_u16(cursor);
    case PE_S16:
        return (int16_t)fl_read_u16(cursor);
    case PE_U32:
        return fl_read_u32(cursor);
    case PE_S32:
        return (int32_t)fl_read_u32(cursor);
    default:
        fl_cursor_fail(cursor);
        return 0;
    }
}

static uint64_t offset_in(const fl_cfi_section *section, const fl_cursor *cursor) {
    return (uintptr_t)cursor->at - (uintptr_t)section->bytes.ptr;
}

uint64_t fl_read_eh_pointer(fl_cursor *cursor, const fl_cfi_section *section, uint8_t encoding) {
    uint64_t here = section->address + offset_in(section, cursor);
    uint64_t value = read_formatted(cursor, section, encoding);
    switch (encoding & ~PE_FORMAT) {
    case 0:
        return value;
    case PE_FROM_HERE:
        return here + value;
    case PE_FROM_SECTION:
        return section->address + value;
    default:
        fl_cursor_fail(cursor);
        return 0;
    }
}

fl_cursor fl_read_cfi_entry(fl_cursor *cursor) {
    uint64_t length = fl_read_u32(cursor);
    return fl_read_cursor(cursor, length == UINT32_MAX ? fl_read_u64(cursor) : length);
}

/* An entry's first field. Only debug_frame widens it after a 64-bit length. */
static uint64_t read_link(const fl_cfi_section *section, uint64_t offset, fl_cursor *entry) {
    bool is_wide = offset_in(section, entry) - offset > sizeof(uint32_t);
    return section->is_debug_frame && is_wide ? fl_read_u64(entry) : fl_read_u32(entry);
}

static bool read_augmentation(const fl_cfi_section *section, fl_str letters, fl_cursor data,
                              fl_fde *fde) {
    for (size_t i = 1; i < letters.len; i++) {
        switch (letters.ptr[i]) {
        case 'R':
            fde->pointer_encoding = fl_read_u8(&data);
            break;
        case 'P':
            read_formatted(&data, section, fl_read_u8(&data));
            break;
        case 'L':
            fl_read_u8(&data);
            break;
        case 'S':
            fde->is_signal_frame = true;
            break;
        case 'B': /* signed with arm64's second key */
        case 'G': /* a tagged stack */
            break;
        default:
            return false;
        }
    }
    return !data.failed;
}

static bool read_cie(const fl_cfi_section *eh_frame, uint64_t offset, fl_fde *fde,
                     bool *is_augmented) {
    fl_cursor section = fl_cursor_at(eh_frame->bytes, offset, false);
    fl_cursor cie = fl_read_cfi_entry(&section);
    if (fl_cursor_left(&cie) > MAX_CIE_SIZE) {
        return false;
    }
    uint32_t id = (uint32_t)read_link(eh_frame, offset, &cie);
    uint8_t version = fl_read_u8(&cie);
    fl_str letters = fl_read_cstring(&cie);
    *is_augmented = letters.len > 0;
    if (id != (eh_frame->is_debug_frame ? UINT32_MAX : 0) || version < 1 || version > 4 ||
        (letters.len && letters.ptr[0] != 'z')) {
        return false;
    }
    fl_skip(&cie, version == 4 ? 2 : 0); /* the sizes of an address and a segment selector */
    fde->code_alignment = fl_read_uleb(&cie);
    fde->data_alignment = fl_read_sleb(&cie);
    fde->return_register = version == 1 ? fl_read_u8(&cie) : fl_read_uleb(&cie);
    if (letters.len &&
        !read_augmentation(eh_frame, letters, fl_read_cursor(&cie, fl_read_uleb(&cie)), fde)) {
        return false;
    }
    fde->initial_instructions = cie;
    return !cie.failed;
}

bool fl_fde_at(const fl_cfi_section *eh_frame, uint64_t offset, fl_fde *fde) {
    *fde = (fl_fde){0};
    fl_cursor section = fl_cursor_at(eh_frame->bytes, offset, false);
    fl_cursor entry = fl_read_cfi_entry(&section);
    uint64_t here = offset_in(eh_frame, &entry);
    uint64_t link = read_link(eh_frame, offset, &entry);
    uint64_t cie = eh_frame->is_debug_frame ? link : here - link;
    bool is_augmented = false;
    if (cie == here || !read_cie(eh_frame, cie, fde, &is_augmented)) {
        return false;
    }
    fde->start = fl_read_eh_pointer(&entry, eh_frame, fde->pointer_encoding);
    fde->size = read_formatted(&entry, eh_frame, fde->pointer_encoding);
    if (is_augmented) {
        fl_skip(&entry, fl_read_uleb(&entry));
    }
    fde->instructions = entry;
    return !entry.failed;
}

static bool covers(const fl_cfi_section *eh_frame, uint64_t offset, uint64_t address, fl_fde *fde) {
    return fl_fde_at(eh_frame, offset, fde) && address - fde->start < fde->size;
}

static bool scan(const fl_cfi_section *eh_frame, uint64_t offset, uint64_t address, fl_fde *fde) {
    fl_cursor section = fl_cursor_at(eh_frame->bytes, offset, false);
    while (!covers(eh_frame, offset_in(eh_frame, &section), address, fde)) {
        fl_cursor entry = fl_read_cfi_entry(&section);
        if (!fl_cursor_left(&entry)) {
            return false;
        }
    }
    return true;
}

/* The table is pairs of a function's address and its entry's, each relative to the header. */
static uint64_t table_value(const fl_cfi_section *header, fl_bytes table, uint64_t index) {
    fl_cursor cursor = fl_cursor_at(table, index * 4, false);
    return header->address + (int32_t)fl_read_u32(&cursor);
}

bool fl_fde_find(const fl_cfi_tables *tables, uint64_t address, fl_fde *fde) {
    const fl_cfi_section *header = &tables->eh_frame_hdr;
    const fl_cfi_section *eh_frame = &tables->eh_frame;
    fl_cursor cursor = fl_cursor_of(header->bytes);
    if (fl_read_u8(&cursor) != 1) {
        return scan(eh_frame, 0, address, fde);
    }
    uint8_t start_encoding = fl_read_u8(&cursor);
    uint8_t count_encoding = fl_read_u8(&cursor);
    uint8_t table_encoding = fl_read_u8(&cursor);
    uint64_t first_entry = fl_read_eh_pointer(&cursor, header, start_encoding);
    if (count_encoding == PE_OMITTED || table_encoding != (PE_FROM_SECTION | PE_S32)) {
        return scan(eh_frame, first_entry - eh_frame->address, address, fde);
    }
    uint64_t count = fl_read_eh_pointer(&cursor, header, count_encoding);
    fl_bytes table = fl_read_bytes(&cursor, fl_cursor_left(&cursor));
    uint64_t low = 0;
    for (uint64_t high = fl_min(count, table.len / 8); low < high;) {
        uint64_t middle = low + (high - low) / 2;
        if (table_value(header, table, middle * 2) <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low && covers(eh_frame, table_value(header, table, low * 2 - 1) - eh_frame->address,
                         address, fde);
}
