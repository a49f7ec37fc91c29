/* Runs on the crash path. */
#include "crash/images/memory.h"

#include "base/str.h"

#include <errno.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { SMALLEST_PAGE = 4096, KERNEL_SIGSET_SIZE = 8 };

/* The kernel reads the new mask before it rejects the operation, and so changes nothing. */
static bool is_readable(uint64_t page) {
    return page && syscall(SYS_rt_sigprocmask, -1L, page, NULL, (long)KERNEL_SIGSET_SIZE) < 0 &&
           errno == EINVAL;
}

/* Other frames' red zones are read too, which a sanitizer must not see. */
__attribute__((no_sanitize("address", "thread"))) static bool
probe_and_copy(uint64_t address, uint8_t *out, size_t size) {
    for (size_t i = 0; i < size; i++, address++) {
        uint64_t in_page = address % SMALLEST_PAGE;
        if ((i == 0 || in_page == 0) && !is_readable(address - in_page)) {
            return false;
        }
        out[i] = *(const volatile uint8_t *)fl_at_address(address);
    }
    return true;
}

bool fl_safe_read(uint64_t address, void *out, size_t size) {
    int saved_errno = errno;
    struct iovec local = {out, size};
    struct iovec remote = {fl_at_address(address), size};
    /* The thread's id, because the process's stops working when the main thread exits. */
    long copied = syscall(SYS_process_vm_readv, syscall(SYS_gettid), &local, 1L, &remote, 1L, 0L);
    /* Sandboxes forbid that call, and emulators lack it. */
    bool is_read =
        copied < 0 && errno != EFAULT ? probe_and_copy(address, out, size) : copied == (long)size;
    errno = saved_errno;
    return is_read;
}
