#include "crash/names/process.h"

#include "crash/images/memory.h"
#include "crash/stack/registers.h"

#include <dlfcn.h>

enum { SMALLEST_PAGE = 4096, PAGE_READABLE = 1, PAGE_UNREADABLE = 2 };
/* The processor leaves the top byte of a pointer to the runtimes, which keep flags there. */
#define BELOW_TOP_BYTE (UINT64_MAX >> 8)
#define UPPER_HALF_BIT (UINT64_C(1) << 55)

static bool is_readable(fl_own_process *process, uint64_t page) {
    uint64_t state = fl_map_get(&process->readable_pages, page);
    if (!state) {
        char byte = 0;
        state = fl_safe_read(page * SMALLEST_PAGE, &byte, 1) ? PAGE_READABLE : PAGE_UNREADABLE;
        fl_map_put(&process->readable_pages, page, state);
    }
    return state == PAGE_READABLE;
}

/* The runtimes keep what they attach to an image for as long as it is loaded, so a page needs only
 * one system call to prove it, rather than one for each of thousands of classes. */
static fl_bytes reach(fl_host_process *host, uint64_t address) {
    fl_own_process *process = (fl_own_process *)host;
    uint64_t page = address / SMALLEST_PAGE;
    if (!is_readable(process, page)) {
        return (fl_bytes){0};
    }
    uint64_t end = (page + 1 + is_readable(process, page + 1)) * SMALLEST_PAGE;
    return fl_bytes_at_address(address, end - address);
}

static const char *symbol_at(uint64_t address) {
    const void *pointer = fl_bytes_at_address(address, 0).ptr;
    Dl_info found;
    return dladdr(pointer, &found) && found.dli_saddr == pointer ? found.dli_sname : NULL;
}

fl_own_process fl_own_process_create(uint64_t slide) {
    uint64_t mask = fl_strip_signature(BELOW_TOP_BYTE & ~UPPER_HALF_BIT);
    return (fl_own_process){
        .host = {.slide = slide, .address_mask = mask, .reach = reach, .symbol_at = symbol_at}};
}

void fl_own_process_free(fl_own_process *process) {
    fl_map_free(&process->readable_pages);
}

typedef char *swift_demangler(const char *, size_t, char *, size_t *, uint32_t);
typedef char *cxx_demangler(const char *, char *, size_t *, int *);

static char *demangle(fl_str symbol) {
    if (fl_str_starts(symbol, "_Z")) {
        cxx_demangler *cxx = __extension__(cxx_demangler *) dlsym(RTLD_DEFAULT, "__cxa_demangle");
        int status = 0;
        return cxx ? cxx(symbol.ptr, NULL, NULL, &status) : NULL;
    }
    if (fl_str_starts(symbol, "$") || fl_str_starts(symbol, "_T")) {
        swift_demangler *swift =
            __extension__(swift_demangler *) dlsym(RTLD_DEFAULT, "swift_demangle");
        return swift ? swift(symbol.ptr, symbol.len, NULL, NULL, 0) : NULL;
    }
    return NULL;
}

fl_str fl_readable_name(fl_str symbol, fl_arena *arena) {
    char *readable = demangle(symbol);
    fl_str name = readable ? fl_arena_str(arena, fl_str_of(readable)) : symbol;
    free(readable);
    return name.ptr ? name : symbol;
}
