#include "crash/services.h"

#include "crash/delivery/delivery.h"
#include "crash/images/memory.h"
#include "crash/own_thread.h"
#include "crash/stack/walk.h"

static size_t capture_stack(uintptr_t *addresses, size_t capacity) {
    fl_stack stack;
    fl_images_prepare();
    fl_stack_capture(__builtin_return_address(0), &stack);
    size_t count = fl_min(stack.count, capacity);
    for (size_t i = 0; i < count; i++) {
        addresses[i] = stack.addresses[i];
    }
    return count;
}

static bool is_in_app(uintptr_t address) {
    fl_loaded_image image;
    fl_images_prepare();
    return fl_images_find(address, &image) && !fl_loaded_image_is_system(&image);
}

const fl_sdk_services *faultline_internal_services(void) {
    static const fl_sdk_services services = {.version = FL_VERSION,
                                             .state = &fl_sdk,
                                             .hidden_code = &fl_hidden_code,
                                             .capture_stack = capture_stack,
                                             .is_in_app = is_in_app,
                                             .safe_read = fl_safe_read,
                                             .deliver = fl_deliver_non_fatal,
                                             .start_thread = fl_own_thread_start,
                                             .breadcrumbs_each = fl_breadcrumbs_each,
                                             .system = fl_system,
                                             .resources = fl_resources_now,
                                             .app_state = fl_app_state_now};
    return &services;
}
