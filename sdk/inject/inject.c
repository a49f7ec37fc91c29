/* Starts the SDK in a program that knows nothing of it, for `faultline run`. */
#include "crash/state.h"
#include "faultline/sdk.h"
#include "wire/injection.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The command takes records ten times a second, so only a burst comes near this. */
enum { MAX_UNPRINTED = 10000 };

__attribute__((constructor)) static void start(void) {
    const char *folder = getenv(FL_INJECTED_FOLDER_VARIABLE);
    int saved_errno = errno;
    faultline_sdk_error error;
    fl_sdk.is_injected = true;
    /* A daemon may outlive the run, whose folder is then gone and is not to be made again. */
    if (folder && access(folder, W_OK) == 0 &&
        !faultline_sdk_start(
            FAULTLINE_SDK_OPTIONS(.folder = folder,
                                  .app_version = getenv(FL_INJECTED_VERSION_VARIABLE),
                                  .max_waiting_records = MAX_UNPRINTED),
            &error)) {
        fprintf(stderr, "faultline: warning: crashes will not be caught: %s\n", error.message);
    }
    errno = saved_errno;
}
