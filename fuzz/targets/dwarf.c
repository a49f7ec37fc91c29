/* DWARF, through to the index. The parts are the place of the code, and then the sections. */
#include "base/cursor.h"
#include "support/debug_files.h"
#include "support/field_mutator.h"
#include "support/parts.h"
#include "support/target.h"

FUZZ_MUTATE_FIELDS

static const char *const names[] = {
    ".debug_info",   ".debug_abbrev",   ".debug_line",    ".debug_str",         ".debug_line_str",
    ".debug_ranges", ".debug_rnglists", ".debug_aranges", ".debug_str_offsets", ".debug_addr"};

void fuzz(fl_bytes input) {
    fl_arena arena = {0};
    fl_cursor place = fl_cursor_of(fuzz_next_part(&input, &arena));
    fl_section sections[1 + FL_COUNT(names)] = {{.name = FL_STR(".text"), .is_code = true}};
    sections[0].address = fl_read_u64(&place);
    sections[0].size = fl_read_u64(&place);
    for (size_t i = 0; i < FL_COUNT(names); i++) {
        fl_bytes data = fuzz_next_part(&input, &arena);
        sections[1 + i] = (fl_section){.name = fl_str_of(names[i]), .size = data.len, .data = data};
    }
    fuzz_index_object(&(fl_object){.format = FL_OBJECT_ELF,
                                   .arch = FL_ARCH_X86_64,
                                   .big_endian = fl_read_u8(&place),
                                   .sections = {.items = sections, .count = FL_COUNT(sections)}});
    fl_arena_free(&arena);
}
