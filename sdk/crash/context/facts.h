/* What is known of the app and the device. */
#pragma once

#include "base/str.h"

/* What does not change during a run. Text that is not known is empty. */
typedef struct {
    char app_name[128], app_id[160], app_version[64], app_build[64]; /* the bundle's */
    char os_name[16];                                                /* iOS, macOS or Linux */
    char os_version[72], os_build[72], model[64];
    const char *architecture; /* arm64, arm64e or x86_64 */
    bool is_simulator;
    uint64_t memory_size;
} fl_system_facts;

/* In bytes and milliseconds. Zero stands for not known. */
typedef struct {
    uint64_t app_memory, free_memory, disk_size, free_disk, system_uptime_ms;
} fl_resources;

typedef enum {
    FL_APP_PLAIN,     /* a process without a lifecycle, such as a server or an extension */
    FL_APP_LAUNCHING, /* not yet known to be in the foreground or the background */
    FL_APP_FOREGROUND,
    FL_APP_BACKGROUND
} fl_app_state;
