/* What a session of hot reload is asked to do. */
#pragma once

#include "base/error.h"

typedef struct fl_session fl_session;

typedef struct {
    const char *build_path;     /* as for fl_build_open */
    const char *app;            /* its executable or bundle on this machine, or NULL */
    const char *work_folder;    /* absolute, for the patches; NULL for the launch's own */
    const char *pairing_folder; /* NULL for the user's */
    bool owns_pairing_folder;   /* then all that listens there is the app or its children */
    /* With a host, or over USB, the app is sought at `port` and not in the pairing folder. */
    const char *host, *usb_device;
    bool uses_usb;
    uint16_t port;
    bool forbids_code_writes, reruns_tests;
    uint64_t load_address; /* of the executable, for a patch that is only written; or 0 */

    void (*say)(const char *message); /* one line of ours */
    void (*quote)(fl_str lines);      /* what tools printed, and lists */
} fl_session_options;
