/* Runs on the crash path. */
#include "crash/stack/process_view.h"

#include "crash/images/memory.h"
#include "crash/stack/registers.h"

/* The block that starts at `address`. It replaces the one that has gone unused the longest. */
static const uint8_t *block_at(fl_process_view *view, uint64_t address) {
    size_t chosen = 0;
    for (size_t i = 0; i < FL_COUNT(view->blocks); i++) {
        if (view->blocks[i].address == address) {
            chosen = i;
            break;
        }
        chosen = view->blocks[i].last_use < view->blocks[chosen].last_use ? i : chosen;
    }
    if (view->blocks[chosen].address != address) {
        bool is_read = fl_safe_read(address, view->blocks[chosen].bytes, FL_VIEW_BLOCK_SIZE);
        view->blocks[chosen].address = is_read ? address : 0;
    }
    view->blocks[chosen].last_use = ++view->uses;
    return view->blocks[chosen].address ? view->blocks[chosen].bytes : NULL;
}

static bool read_memory(void *context, uint64_t address, void *out, size_t size) {
    uint64_t offset = address % FL_VIEW_BLOCK_SIZE;
    if (offset + size > FL_VIEW_BLOCK_SIZE) {
        return fl_safe_read(address, out, size);
    }
    const uint8_t *block = block_at(context, address - offset);
    if (block) {
        memcpy(out, block + offset, size);
    }
    return block != NULL;
}

/* Tables are read in place. A library cut short on disk loses its last pages first, so if the last
 * byte is there, all are. */
static fl_cfi_section section_at(fl_extent extent) {
    uint8_t last = 0;
    if (!extent.size || !fl_safe_read(extent.start + extent.size - 1, &last, 1)) {
        return (fl_cfi_section){0};
    }
    return (fl_cfi_section){.bytes = fl_bytes_at_address(extent.start, extent.size),
                            .address = extent.start};
}

static bool find_tables(void *context, uint64_t address, fl_cfi_tables *tables) {
    fl_process_view *view = context;
    for (size_t i = 0; i < FL_COUNT(view->images); i++) {
        if (fl_extent_holds(view->images[i].code, address)) {
            *tables = view->images[i].tables;
            return true;
        }
    }
    fl_loaded_image image;
    if (!fl_images_find(address, &image) || !fl_extent_holds(image.code, address)) {
        return false;
    }
    *tables = (fl_cfi_tables){.image_start = image.start,
                              .eh_frame = section_at(image.eh_frame),
                              .eh_frame_hdr = section_at(image.eh_frame_hdr),
                              .unwind_info = section_at(image.unwind_info)};
    size_t slot = view->image_count++ % FL_COUNT(view->images);
    view->images[slot].code = image.code;
    view->images[slot].tables = *tables;
    return true;
}

void fl_process_view_init(fl_process_view *view) {
    /* Bit 55 chooses between the user's addresses and the kernel's, and is never signed. */
    const uint64_t any_address = ~(UINT64_C(1) << 55);
    memset(view, 0, sizeof *view);
    view->unwinder.memory =
        (fl_memory){read_memory, view, any_address ^ fl_strip_signature(any_address)};
    view->unwinder.find_tables = find_tables;
    view->unwinder.context = view;
}
