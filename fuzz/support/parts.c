#include "support/parts.h"

fl_bytes fuzz_next_part(fl_bytes *input, fl_arena *arena) {
    static const char mark[] = "<PART>";
    fl_str rest = fl_bytes_as_str(*input);
    size_t size = fl_min(fl_str_find(rest, mark), rest.len);
    *input = fl_str_as_bytes(fl_str_drop(rest, size + strlen(mark)));
    /* The arena rounds sizes up, so the slack goes in front. */
    size_t slack = -size % sizeof(uint64_t);
    uint8_t *copy = fl_arena_alloc(arena, slack + size, 1);
    return (fl_bytes){memcpy(copy + slack, rest.ptr, size), size};
}
