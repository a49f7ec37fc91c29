#include "debuginfo/dwarf/forms.h"

unsigned fl_dwarf_form_size(uint64_t form, fl_dwarf_encoding encoding) {
    switch (form) {
    case DW_FORM_flag_present:
    case DW_FORM_implicit_const:
        return 0;
    case DW_FORM_data1:
    case DW_FORM_flag:
    case DW_FORM_ref1:
    case DW_FORM_strx1:
    case DW_FORM_addrx1:
        return 1;
    case DW_FORM_data2:
    case DW_FORM_ref2:
    case DW_FORM_strx2:
    case DW_FORM_addrx2:
        return 2;
    case DW_FORM_strx3:
    case DW_FORM_addrx3:
        return 3;
    case DW_FORM_data4:
    case DW_FORM_ref4:
    case DW_FORM_ref_sup4:
    case DW_FORM_strx4:
    case DW_FORM_addrx4:
        return 4;
    case DW_FORM_data8:
    case DW_FORM_ref8:
    case DW_FORM_ref_sig8:
    case DW_FORM_ref_sup8:
        return 8;
    case DW_FORM_data16:
        return 16;
    case DW_FORM_addr:
        return encoding.address_size;
    case DW_FORM_ref_addr:
        return encoding.version == 2 ? encoding.address_size : encoding.offset_size;
    case DW_FORM_strp:
    case DW_FORM_sec_offset:
    case DW_FORM_strp_sup:
    case DW_FORM_line_strp:
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_GNU_strp_alt:
        return encoding.offset_size;
    default:
        return FL_VARIABLE_SIZE;
    }
}

static uint64_t read_fixed(fl_cursor *cursor, unsigned size) {
    if (size == FL_VARIABLE_SIZE) {
        fl_cursor_fail(cursor);
    } else if (size == 0 || size > sizeof(uint64_t)) {
        fl_skip(cursor, size);
    } else {
        return fl_read_sized(cursor, size);
    }
    return 0;
}

void fl_dwarf_read_form(fl_cursor *cursor, uint64_t form, fl_dwarf_encoding encoding,
                        fl_dwarf_value *value) {
    while (form == DW_FORM_indirect) {
        form = fl_read_uleb(cursor);
    }
    *value = (fl_dwarf_value){.form = (uint16_t)form};
    switch (form) {
    case DW_FORM_string: {
        fl_str text = fl_read_cstring(cursor);
        value->text = text.ptr;
        value->number = text.len;
        break;
    }
    case DW_FORM_sdata:
        value->number = (uint64_t)fl_read_sleb(cursor);
        break;
    case DW_FORM_udata:
    case DW_FORM_ref_udata:
    case DW_FORM_strx:
    case DW_FORM_addrx:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_GNU_str_index:
        value->number = fl_read_uleb(cursor);
        break;
    case DW_FORM_LLVM_addrx_offset:
        value->number = fl_read_uleb(cursor) << 32;
        value->number |= fl_read_u32(cursor);
        break;
    case DW_FORM_block1:
        fl_skip(cursor, fl_read_u8(cursor));
        break;
    case DW_FORM_block2:
        fl_skip(cursor, fl_read_u16(cursor));
        break;
    case DW_FORM_block4:
        fl_skip(cursor, fl_read_u32(cursor));
        break;
    case DW_FORM_block:
    case DW_FORM_exprloc:
        fl_skip(cursor, fl_read_uleb(cursor));
        break;
    default:
        value->number = read_fixed(cursor, fl_dwarf_form_size(form, encoding));
    }
}
