#pragma once

#include "debuginfo/pe/headers.h"
#include "object/symbol_table.h"

/* Exports, COFF symbols and the starts of functions. False when out of memory. */
bool fl_pe_read_symbols(fl_symbol_table *table, const fl_object *object,
                        const fl_pe_headers *headers);
