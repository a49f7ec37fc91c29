/* What a record says besides its stacks: breadcrumbs, tags, and the state of the app and the
 * device. The functions marked "crash path" allocate nothing, take no lock, and never wait for a
 * writer, which may be the thread that crashed. */
#pragma once

#include "crash/context/capacities.h"
#include "crash/context/facts.h"

/* Reads what cannot be read on the crash path, and starts to follow the app's lifecycle. Disk space
 * is that of `folder`. */
void fl_context_start(const char *folder, bool adds_breadcrumbs);

/* Breadcrumbs and tags */

typedef struct {
    uint64_t unix_ms;
    uint8_t level; /* a faultline_level */
    fl_str category, message;
} fl_live_breadcrumb;

/* Crash path. Oldest first. The text lasts until `visit` returns. */
void fl_breadcrumbs_each(void (*visit)(void *context, const fl_live_breadcrumb *breadcrumb),
                         void *context);

/* Crash path. The user's id comes as the tag FL_USER_TAG. */
#define FL_USER_TAG "user.id"
void fl_tags_each(void (*visit)(void *context, fl_str key, fl_str value), void *context);

/* `observer` is told the user's id, if set, and then each change. There is room for one. */
void fl_user_observe(void (*observer)(fl_str id));

/* The app and the device */

/* Gathered by the first call, which may come before the start. Crash path after that. */
const fl_system_facts *fl_system(void);

/* Crash path. */
fl_resources fl_resources_now(void);

/* Crash path. */
fl_app_state fl_app_state_now(void);

/* Whether the system began this process ahead of any launch. Crash path. */
bool fl_app_was_prewarmed(void);

/* `observer` is called after each change, on the thread that made it. There is room for four. */
void fl_app_state_observe(void (*observer)(fl_app_state state));
