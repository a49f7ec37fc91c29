/* Reading this process's memory where it may not be mapped. Safe on the crash path. */
#pragma once

#include "base/str.h"

/* Copies `size` bytes, or returns false if any of them cannot be read. Keeps errno. */
bool fl_safe_read(uint64_t address, void *out, size_t size);

/* Copies a C string as far as it can be read and fits, and ends it with a NUL. */
fl_str fl_safe_read_string(uint64_t address, char *out, size_t capacity);
