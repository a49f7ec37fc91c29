#include "reload/patching/space.h"

#include "reload/patching/memory.h"

#include <inttypes.h>
#include <sys/mman.h>

static const uint64_t address_limit = UINT64_C(1) << 48;

static fl_ranges reserved;

static uint64_t align_down(uint64_t address) {
    return address - address % FL_SPACE_ALIGNMENT;
}

static uint64_t align_up(uint64_t address) {
    return align_down(address + FL_SPACE_ALIGNMENT - 1);
}

/* The address is only a hint, so a mapping that another thread has just made is never replaced. */
static bool map_at(uint64_t start, uint64_t size, int protection) {
    void *mapped =
        mmap(fl_at_address(start), size, protection, MAP_PRIVATE | MAP_ANON | MAP_NORESERVE, -1, 0);
    if (mapped != MAP_FAILED && (uintptr_t)mapped != start) {
        munmap(mapped, size);
    }
    return (uintptr_t)mapped == start;
}

/* Tries the gap before a mapping or, for the number of mappings, after the last. */
static uint64_t claim_gap(const fl_ranges *mappings, size_t index, fl_window window, uint64_t size,
                          int protection) {
    uint64_t start = index ? mappings->items[index - 1].end : FL_SPACE_ALIGNMENT;
    uint64_t end = index < mappings->count ? mappings->items[index].start : address_limit;
    if (end < start || end - start < size) {
        return 0;
    }
    uint64_t first = align_up(fl_max(start, window.lowest));
    uint64_t last = align_down(fl_min(end - size, window.highest));
    uint64_t best = fl_max(first, fl_min(align_down(window.near), last));
    return first <= last && map_at(best, size, protection) ? best : 0;
}

/* Below comes first, since the heap grows upwards from the program. */
uint64_t fl_space_claim(fl_window window, uint64_t size, int protection) {
    fl_ranges mappings = {0};
    uint64_t start = 0;
    if (fl_mappings_read(&mappings, NULL)) {
        size_t middle = fl_vec_count_up_to(&mappings, window.near);
        bool is_mapped = fl_ranges_find(&mappings, window.near);
        size_t below_count = is_mapped ? middle : middle + 1;
        for (size_t tried = 0; !start && tried <= mappings.count; tried++) {
            size_t index = tried < below_count ? below_count - 1 - tried : tried;
            start = claim_gap(&mappings, index, window, size, protection);
        }
    }
    fl_vec_free(&mappings);
    return start;
}

/* Linux follows the hint for a large mapping only if a huge page beyond its end is free too. */
uint64_t fl_space_with_margin(uint64_t size) {
    enum { HUGE_PAGE = 2 << 20 };
    return size < HUGE_PAGE ? size : size + HUGE_PAGE;
}

bool fl_space_reserve(uint64_t near, uint64_t size, uint64_t *start, fl_error *error) {
    if (!fl_vec_reserve(&reserved, reserved.count + 1)) {
        return fl_fail_memory(error);
    }
    size = align_up(fl_space_with_margin(fl_min(size, address_limit)));
    *start = fl_space_claim((fl_window){0, near, address_limit}, size, PROT_NONE);
    return (*start && fl_vec_push(&reserved, (fl_range){*start, *start + size, 0})) ||
           fl_fail(error, "the app has no %" PRIu64 " bytes of address space free", size);
}

void fl_space_release(uint64_t start, uint64_t end) {
    start = align_down(start);
    end = align_up(fl_min(end, address_limit));
    for (size_t i = reserved.count; i--;) {
        fl_range range = reserved.items[i];
        uint64_t from = fl_max(start, range.start);
        uint64_t to = fl_min(end, range.end);
        if (from >= to) {
            continue;
        }
        munmap(fl_at_address(from), to - from);
        reserved.items[i] = reserved.items[--reserved.count];
        /* With no memory to note a remainder, it only stays mapped. */
        (void)(from == range.start || fl_vec_push(&reserved, (fl_range){range.start, from, 0}));
        (void)(to == range.end || fl_vec_push(&reserved, (fl_range){to, range.end, 0}));
    }
}
