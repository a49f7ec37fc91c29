/* What Linux and macOS do differently about processes. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

/* For a child between fork and exec: closes all but the standard descriptors, and does what the
 * system allows to keep the child from outliving or crowding out `server`. */
void fl_process_become_child(pid_t server);

/* Zero when the system does not say. */
uint64_t fl_process_resident_bytes(void);
