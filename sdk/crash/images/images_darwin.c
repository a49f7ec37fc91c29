/* Runs on the crash path, apart from fl_images_prepare. dyld's calls take its lock, and its list
 * for debuggers is withdrawn while it changes, so the headers' addresses are kept here. */
#include "crash/images/header_set.h"
#include "crash/images/headers.h"
#include "crash/images/memory.h"
#include "crash/images/system_paths.h"

#include <mach-o/dyld.h>
#include <mach/mach.h>
#include <pthread.h>

/* The start of dyld_all_image_infos, and a dyld_image_info, from <mach-o/dyld_images.h>. */
typedef struct {
    uint32_t version, count;
    uint64_t entries, notifier, flags, dyld_header;
} debugger_list;

typedef struct {
    uint64_t header, path, modified;
} debugger_entry;

static fl_header_set headers;
static uint64_t debugger_list_address;
static char program_path[FL_IMAGE_PATH_CAPACITY];

static void on_load(const struct mach_header *header, intptr_t slide) {
    (void)slide;
    fl_header_set_add(&headers, (uintptr_t)header);
}

static void on_unload(const struct mach_header *header, intptr_t slide) {
    (void)slide;
    fl_header_set_remove(&headers, (uintptr_t)header);
}

static void follow_dyld(void) {
    uint32_t capacity = sizeof program_path;
    _NSGetExecutablePath(program_path, &capacity);
    _dyld_register_func_for_remove_image(on_unload);
    _dyld_register_func_for_add_image(on_load);

    task_dyld_info_data_t info;
    mach_msg_type_number_t count = TASK_DYLD_INFO_COUNT;
    debugger_list list;
    if (task_info(mach_task_self(), TASK_DYLD_INFO, (task_info_t)&info, &count) == KERN_SUCCESS &&
        fl_safe_read(info.all_image_info_addr, &list, sizeof list)) {
        debugger_list_address = info.all_image_info_addr;
        /* dyld does not announce itself. */
        if (fl_header_set_below(&headers, list.dyld_header) != list.dyld_header) {
            fl_header_set_add(&headers, list.dyld_header);
        }
    }
}

void fl_images_prepare(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, follow_dyld);
}

bool fl_images_find(uint64_t address, fl_loaded_image *image) {
    uint64_t header = fl_header_set_below(&headers, address);
    return header && fl_read_loaded_macho(header, image) && address - header < image->size;
}

void fl_images_each(fl_image_visitor *visit, void *context) {
    for (size_t i = 0; i < fl_header_set_extent(&headers); i++) {
        uint64_t header = headers.slots[i];
        fl_loaded_image image;
        if (header && fl_read_loaded_macho(header, &image) && !visit(context, &image)) {
            return;
        }
    }
}

/* Where dyld keeps the path that it loaded the image from, or 0. */
static uint64_t loaded_path(uint64_t header) {
    debugger_list list;
    if (!fl_safe_read(debugger_list_address, &list, sizeof list) || !list.entries) {
        return 0;
    }
    debugger_entry batch[64];
    size_t total = fl_min(list.count, FL_HEADER_SET_CAPACITY);
    for (size_t first = 0; first < total; first += FL_COUNT(batch)) {
        size_t count = fl_min(total - first, FL_COUNT(batch));
        if (!fl_safe_read(list.entries + first * sizeof *batch, batch, count * sizeof *batch)) {
            break;
        }
        for (size_t i = 0; i < count; i++) {
            if (batch[i].header == header) {
                return batch[i].path;
            }
        }
    }
    return 0;
}

fl_str fl_loaded_image_path(const fl_loaded_image *image, char path[FL_IMAGE_PATH_CAPACITY]) {
    uint64_t name = loaded_path(image->start);
    if (!name) {
        name = image->is_main ? (uintptr_t)program_path : image->name;
    }
    return fl_safe_read_string(name, path, FL_IMAGE_PATH_CAPACITY);
}

bool fl_loaded_image_is_system(const fl_loaded_image *image) {
    char path[FL_IMAGE_PATH_CAPACITY];
    return !image->is_main && fl_is_darwin_system_path(fl_loaded_image_path(image, path));
}
