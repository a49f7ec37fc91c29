#include "server/process.h"

#include <libproc.h>
#include <unistd.h>

/* macOS cannot signal a parent's death, so there an orphan ends at its limit of processor time. */
void fl_process_become_child(pid_t server) {
    (void)server;
    for (int descriptor = getdtablesize() - 1; descriptor > STDERR_FILENO; descriptor--) {
        close(descriptor);
    }
}

uint64_t fl_process_resident_bytes(void) {
    struct proc_taskinfo task = {0};
    proc_pidinfo(getpid(), PROC_PIDTASKINFO, 0, &task, sizeof task);
    return task.pti_resident_size;
}
