/* The header of a line program, and its table of files. */
#pragma once

#include "base/buffer.h"
#include "debuginfo/dwarf/entries.h"
#include "debuginfo/unit_info.h"

typedef struct {
    fl_dwarf_value name;
    uint64_t folder;
    uint32_t string; /* the joined path's place in the unit's strings; 0 until it is needed */
} fl_line_file;

typedef struct {
    const fl_dwarf_unit *unit;
    fl_str compilation_folder;
    fl_dwarf_encoding encoding;
    uint8_t instruction_size, line_range, opcode_base;
    int8_t line_base;
    fl_bytes operand_counts;
    size_t table_size; /* with the program */
    fl_cursor program;
    FL_VEC(fl_line_file) folders, files; /* both from index 0, in every version */

    fl_unit_info *info;
    fl_arena *paths; /* outlives the unit */
    fl_buffer joined;
    bool out_of_memory;
} fl_line_header;

/* Set `info` and `paths` first. Memory is kept from the last use. False when damaged. */
bool fl_line_header_read(fl_line_header *header, const fl_dwarf_unit *unit,
                         const fl_dwarf_entry *root);
void fl_line_header_free(fl_line_header *header);

/* Reads one file as versions 2 to 4 write it. False at the end of the list. */
bool fl_line_header_add_file(fl_line_header *header, fl_cursor *cursor);

uint32_t fl_line_header_join_path(fl_line_header *header, uint64_t file);

/* The place of a file's path in the unit's strings; 0 when there is no such file. */
FL_INLINE uint32_t fl_line_header_path(fl_line_header *header, uint64_t file) {
    if (file >= header->files.count) {
        return 0;
    }
    uint32_t string = header->files.items[file].string;
    return string ? string : fl_line_header_join_path(header, file);
}
