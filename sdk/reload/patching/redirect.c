#include "reload/patching/redirect.h"

#include "base/map.h"
#include "base/ranges.h"
#include "crash/images/memory.h"
#include "reload/patching/jumps.h"

#include <sys/mman.h>

/* With twice the alignment, a block can hold an island at any address. */
enum { BLOCK_SIZE = 2 * FL_SPACE_ALIGNMENT, MAX_FUNCTION_SIZE = 1 << 26 };

static fl_ranges unused_room; /* what is left of each block of islands */
static fl_map islands;        /* by function */

static uint64_t take_island(fl_range *room, fl_window window) {
    uint64_t island = fl_max(room->start, window.lowest);
    if (island > window.highest || island + FL_ISLAND_SIZE > room->end) {
        return 0;
    }
    room->start = island + FL_ISLAND_SIZE;
    return island;
}

static uint64_t new_island(fl_window window) {
    for (size_t i = 0; i < unused_room.count; i++) {
        uint64_t island = take_island(&unused_room.items[i], window);
        if (island) {
            return island;
        }
    }
    fl_window for_block = window;
    for_block.lowest -= window.lowest % FL_SPACE_ALIGNMENT;
    uint64_t block = fl_space_claim(for_block, BLOCK_SIZE, PROT_READ | PROT_EXEC);
    return block && fl_vec_push(&unused_room, (fl_range){block, block + BLOCK_SIZE, 0})
               ? take_island(fl_vec_last(&unused_room), window)
               : 0;
}

/* An earlier reload may have been refused, or the function's library loaded anew. */
static bool jumps_to(uint64_t function, fl_bytes code, uint64_t island) {
    uint8_t jump[FL_MAX_JUMP_SIZE];
    size_t size = fl_native_jumps()->encode_jump(function, island, jump);
    return memcmp(code.ptr, jump, size) == 0;
}

static bool add_edits(fl_edits *edits, uint64_t function, fl_bytes code, uint64_t target,
                      fl_error *error) {
    const fl_jumps *jumps = fl_native_jumps();
    uint64_t island = fl_map_get(&islands, function);
    if (island && jumps_to(function, code, island)) {
        return fl_edits_add(edits, island + FL_ISLAND_CODE_SIZE, &target, sizeof target, error);
    }
    fl_window window;
    if (!jumps->find_window(function, code, &window, error)) {
        return false;
    }
    bool is_usable = island && island >= window.lowest && island <= window.highest;
    island = is_usable ? island : new_island(window);
    if (!island) {
        return fl_fail(error, "no memory is free where a jump from it can safely lead");
    }
    uint8_t jump[FL_MAX_JUMP_SIZE];
    size_t jump_size = jumps->encode_jump(function, island, jump);
    return (fl_map_put(&islands, function, island) || fl_fail_memory(error)) &&
           fl_edits_add(edits, island, jumps->island_code, FL_ISLAND_CODE_SIZE, error) &&
           fl_edits_add(edits, island + FL_ISLAND_CODE_SIZE, &target, sizeof target, error) &&
           fl_edits_add(edits, function, jump, jump_size, error);
}

bool fl_add_redirect(fl_edits *edits, uint64_t function, uint64_t size, uint64_t target,
                     fl_error *error) {
    if (size < fl_native_jumps()->jump_size) {
        return fl_fail(error, "it is too short to hold a jump: build it without optimisation");
    }
    size = fl_min(size, MAX_FUNCTION_SIZE);
    uint8_t *code = malloc(size);
    bool ok = (code || fl_fail_memory(error)) &&
              (fl_safe_read(function, code, size) || fl_fail(error, "the app has no code there")) &&
              add_edits(edits, function, (fl_bytes){code, size}, target, error);
    free(code);
    return ok;
}
