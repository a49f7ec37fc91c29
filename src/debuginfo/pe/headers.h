/* The headers of a Windows program or library. An "offset" counts from the loaded image's start. */
#pragma once

#include "object/model.h"

enum { FL_PE_EXPORTS = 0, FL_PE_FUNCTIONS = 3, FL_PE_DEBUG = 6, FL_PE_DIRECTORY_COUNT = 7 };
enum { FL_COFF_SYMBOL_SIZE = 18 };

typedef struct {
    uint32_t offset, size;
} fl_pe_directory;

typedef struct {
    bool is_64_bit;
    uint16_t machine, section_count;
    uint64_t image_base;
    uint32_t image_size;
    fl_pe_directory directories[FL_PE_DIRECTORY_COUNT];
    fl_bytes section_table;
    fl_bytes symbols, strings; /* COFF's, which only MinGW leaves in an image */
} fl_pe_headers;

fl_arch fl_arch_from_coff(uint16_t machine);

bool fl_pe_headers_read(fl_pe_headers *headers, fl_bytes file, fl_error *error);
bool fl_pe_read_sections(fl_object *object, const fl_pe_headers *headers, fl_error *error);

/* What the file holds from this offset to the end of its section. */
fl_bytes fl_pe_bytes_at(const fl_object *object, uint64_t offset);
fl_bytes fl_pe_directory_bytes(const fl_object *object, fl_pe_directory directory);

/* The entries of the function table, and their size. Empty but on x86_64 and arm64. */
fl_bytes fl_pe_function_table(const fl_object *object, const fl_pe_headers *headers,
                              size_t *entry_size);
