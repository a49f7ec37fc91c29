/* Runs on the crash path. The loader keeps a list for debuggers, and a lock-free table for
 * unwinders; between them nothing needs tracking here. */
#include "base/str.h"
#include "crash/images/headers.h"
#include "crash/images/mapped_path.h"
#include "crash/images/memory.h"
#include "crash/images/system_paths.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>

/* Ends the walk of a list that corruption has made circular. */
enum { MAX_IMAGES = 1 << 14, SMALLEST_PAGE = 4096 };

void fl_images_prepare(void) {}

/* The program's segments may have gaps, and the loader then knows each only by itself. */
static uint64_t program_header(void) {
    return getauxval(AT_PHDR) & ~(uint64_t)(SMALLEST_PAGE - 1);
}

static bool describe(const struct link_map *entry, uint64_t mapping, fl_loaded_image *image) {
    const uint64_t candidates[] = {mapping, entry->l_addr, program_header()};
    for (size_t i = 0; i < FL_COUNT(candidates); i++) {
        if (fl_read_loaded_elf(candidates[i], image) && image->slide == entry->l_addr &&
            (!entry->l_ld || image->dynamic == (uintptr_t)entry->l_ld)) {
            image->is_main = getauxval(AT_PHDR) - image->start < image->size;
            image->name = (uintptr_t)entry->l_name;
            return true;
        }
    }
    return false;
}

bool fl_images_find(uint64_t address, fl_loaded_image *image) {
    struct dl_find_object found;
    struct link_map entry;
    return _dl_find_object(fl_at_address(address), &found) == 0 &&
           fl_safe_read((uintptr_t)found.dlfo_link_map, &entry, sizeof entry) &&
           describe(&entry, (uintptr_t)found.dlfo_map_start, image);
}

void fl_images_each(fl_image_visitor *visit, void *context) {
    struct dl_find_object found;
    if (_dl_find_object(fl_at_address(getauxval(AT_ENTRY)), &found) != 0) {
        return;
    }
    struct link_map entry = {.l_next = found.dlfo_link_map};
    for (size_t i = 0;
         i < MAX_IMAGES && fl_safe_read((uintptr_t)entry.l_next, &entry, sizeof entry); i++) {
        /* A library that is still being relocated is in the list, but not yet in the table. */
        bool is_in_table = _dl_find_object(entry.l_ld, &found) == 0;
        fl_loaded_image image;
        if (describe(&entry, is_in_table ? (uintptr_t)found.dlfo_map_start : 0, &image) &&
            !visit(context, &image)) {
            return;
        }
    }
}

fl_str fl_loaded_image_path(const fl_loaded_image *image, char path[FL_IMAGE_PATH_CAPACITY]) {
    fl_str name = fl_safe_read_string(image->name, path, FL_IMAGE_PATH_CAPACITY);
    if (path[0] == '/' || image->start == getauxval(AT_SYSINFO_EHDR)) {
        return name;
    }
    /* The loader has no name for the program, and keeps a relative one as it was given. */
    fl_str mapped = fl_mapped_path(image->start, path, FL_IMAGE_PATH_CAPACITY);
    uint64_t given = image->is_main ? getauxval(AT_EXECFN) : image->name;
    return mapped.len ? mapped : fl_safe_read_string(given, path, FL_IMAGE_PATH_CAPACITY);
}

bool fl_loaded_image_is_system(const fl_loaded_image *image) {
    char path[FL_IMAGE_PATH_CAPACITY];
    return !image->is_main && fl_is_linux_system_path(fl_loaded_image_path(image, path));
}
