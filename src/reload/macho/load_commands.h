/* Walking the load commands of a 64-bit Mach-O file. */
#pragma once

#include "base/cursor.h"
#include "reload/binaries/macho_format.h"

typedef struct {
    uint32_t type; /* without FL_LC_REQUIRED */
    fl_bytes whole;
    fl_cursor body; /* after the type and the size */
} fl_load_command;

static inline fl_cursor fl_load_commands_of(fl_bytes file) {
    fl_cursor header = fl_cursor_at(file, 20, false);
    uint32_t size = fl_read_u32(&header);
    fl_skip(&header, 8);
    return fl_read_cursor(&header, size);
}

/* False at the end, and on damage, which fails `commands`. */
static inline bool fl_next_load_command(fl_cursor *commands, fl_load_command *command) {
    if (!fl_cursor_left(commands)) {
        return false;
    }
    fl_cursor start = *commands;
    command->type = fl_read_u32(&start) & ~FL_LC_REQUIRED;
    command->whole = fl_read_bytes(commands, fl_read_u32(&start));
    command->body = fl_cursor_at(command->whole, 8, false);
    if (command->body.failed) {
        fl_cursor_fail(commands);
    }
    return !commands->failed;
}
