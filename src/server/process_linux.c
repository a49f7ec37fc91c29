#include "server/process.h"

#include "base/file.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

void fl_process_become_child(pid_t server) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != server) {
        _exit(1);
    }
    /* When memory runs out, the kernel then picks the child. */
    fl_write_all(open("/proc/self/oom_score_adj", O_WRONLY), FL_STR("1000"));
    closefrom(STDERR_FILENO + 1);
}

uint64_t fl_process_resident_bytes(void) {
    fl_buffer contents = {0};
    uint64_t pages = 0;
    if (fl_file_read("/proc/self/statm", 4096, &contents, NULL)) {
        fl_str rest = fl_buffer_str(&contents);
        fl_str_next_word(&rest);
        fl_str_to_number(fl_str_next_word(&rest), &pages);
    }
    fl_buffer_free(&contents);
    return pages * (uint64_t)sysconf(_SC_PAGESIZE);
}
