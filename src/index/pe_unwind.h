/* What the writer and the readers of a PE file's unwind table share. See docs/windows.md. */
#pragma once

#include "base/str.h"

/* An exit is its offset and the code before it: enough to pop every register that is preserved. */
enum { FL_PE_EXIT_CODE_SIZE = 12, FL_PE_EXIT_SIZE = 4 + FL_PE_EXIT_CODE_SIZE };

static inline bool fl_x64_is_pop(uint8_t opcode) {
    return (opcode & 0xf8) == 0x58;
}
