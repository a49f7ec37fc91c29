/* Runs on the crash path. */
#include "crash/images/memory.h"

fl_str fl_safe_read_string(uint64_t address, char *out, size_t capacity) {
    /* Aligned pieces never straddle a page, so none fails for what lies past the string's end. */
    enum { PIECE = 256 };
    size_t length = 0;
    while (length + 1 < capacity) {
        size_t size = fl_min(PIECE - (address + length) % PIECE, capacity - 1 - length);
        size_t found =
            fl_safe_read(address + length, out + length, size) ? strnlen(out + length, size) : 0;
        length += found;
        if (found < size) {
            break;
        }
    }
    if (capacity) {
        out[length] = '\0';
    }
    return (fl_str){out, length};
}
