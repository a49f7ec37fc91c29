#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef FL_ARENA_SEPARATE_BLOCKS /* for fuzzing: ASan then sees where each allocation ends */
enum { ALIGNMENT = 8, MIN_BLOCK_SIZE = 0, MAX_BLOCK_SIZE = 0 };
#else
enum { ALIGNMENT = 8, MIN_BLOCK_SIZE = 16 << 10, MAX_BLOCK_SIZE = 4 << 20 };
#endif

struct fl_arena_block {
    fl_arena_block *older;
    size_t size;
    uint8_t data[];
};

static bool add_block(fl_arena *arena, size_t needed) {
    size_t size = fl_max(needed, fl_min(fl_max(arena->total, MIN_BLOCK_SIZE), MAX_BLOCK_SIZE));
    fl_arena_block *block = malloc(sizeof *block + size);
    if (!block) {
        return false;
    }
    *block = (fl_arena_block){.older = arena->newest, .size = size};
    *arena = (fl_arena){.newest = block, .total = arena->total + size};
    return true;
}

void *fl_arena_alloc(fl_arena *arena, size_t count, size_t item_size) {
    size_t size = 0;
    if (__builtin_mul_overflow(count, item_size, &size) || size > SIZE_MAX / 2) {
        return NULL;
    }
    size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if ((!arena->newest || size > arena->newest->size - arena->used) && !add_block(arena, size)) {
        return NULL;
    }
    arena->used += size;
    return arena->newest->data + arena->used - size;
}

void *fl_arena_zeroed(fl_arena *arena, size_t count, size_t item_size) {
    void *memory = fl_arena_alloc(arena, count, item_size);
    return memory ? memset(memory, 0, count * item_size) : NULL;
}

void *fl_arena_copy(fl_arena *arena, const void *items, size_t count, size_t item_size) {
    void *memory = fl_arena_alloc(arena, count, item_size);
    return memory && count ? memcpy(memory, items, count * item_size) : memory;
}

fl_str fl_arena_str(fl_arena *arena, fl_str text) {
    char *copy = fl_arena_alloc(arena, text.len + 1, 1);
    if (!copy) {
        return (fl_str){0};
    }
    if (text.len) {
        memcpy(copy, text.ptr, text.len);
    }
    copy[text.len] = '\0';
    return (fl_str){copy, text.len};
}

fl_str fl_arena_printf(fl_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = length < 0 ? NULL : fl_arena_alloc(arena, (size_t)length + 1, 1);
    if (!text) {
        return (fl_str){0};
    }
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return (fl_str){text, (size_t)length};
}

void fl_arena_reset(fl_arena *arena) {
    fl_arena_block *largest = NULL;
    for (fl_arena_block *block = arena->newest, *older = NULL; block; block = older) {
        older = block->older;
        if (largest && largest->size >= block->size) {
            free(block);
        } else {
            free(largest);
            largest = block;
            largest->older = NULL;
        }
    }
    *arena = (fl_arena){.newest = largest, .total = largest ? largest->size : 0};
}

void fl_arena_free(fl_arena *arena) {
    fl_arena_reset(arena);
    free(arena->newest);
    *arena = (fl_arena){0};
}
