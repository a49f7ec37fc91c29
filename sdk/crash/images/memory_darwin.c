/* Runs on the crash path. */
#include "crash/images/memory.h"

#include <mach/mach.h>

bool fl_safe_read(uint64_t address, void *out, size_t size) {
    vm_size_t copied = 0;
    return vm_read_overwrite(mach_task_self(), address, size, (vm_address_t)out, &copied) ==
               KERN_SUCCESS &&
           copied == size;
}
