/* The table of guards, their switches, and what installs them when the library is loaded. */
#include "faultline/guard.h"
#include "guard/collections/collections.h"
#include "guard/messages/messages.h"
#include "guard/notice/notice.h"
#include "guard/observers/observers.h"
#include "guard/on_load.h"
#include "guard/report/own_code.h"
#include "guard/report/start.h"
#include "guard/switches.h"
#include "guard/zombies/zombies.h"
#include "objc/classes.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SWITCHES_VARIABLE "FAULTLINE_GUARDS"

typedef struct {
    const char *name;
    faultline_guard bit;
    void (*install)(void);
} guard;

static const guard guards[] = {
    {"collections", FAULTLINE_GUARD_COLLECTIONS, fl_collections_guard_install},
    {"strings", FAULTLINE_GUARD_STRINGS, fl_strings_guard_install},
    {"selectors", FAULTLINE_GUARD_SELECTORS, fl_messages_guard_install},
    {"null", FAULTLINE_GUARD_NULL, fl_messages_guard_install},
    {"zombies", FAULTLINE_GUARD_ZOMBIES, fl_zombies_guard_install},
    {"kvo", FAULTLINE_GUARD_KVO, fl_kvo_guard_install},
    {"timers", FAULTLINE_GUARD_TIMERS, fl_timer_guard_install},
    {"notifications", FAULTLINE_GUARD_NOTIFICATIONS, fl_notification_guard_install},
    {"all", FAULTLINE_GUARD_ALL, NULL},
    {"none", 0, NULL},
};

enum { GUARD_COUNT = sizeof guards / sizeof *guards };

static bool has_foundation(void) {
    fl_objc_load_foundation();
    return fl_objc_class("NSArray") != NULL;
}

bool faultline_guard_enable(unsigned wanted, faultline_sdk_error *error) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static unsigned installed;
    if (!has_foundation()) {
        if (error) {
            snprintf(error->message, sizeof error->message, "the process has no Foundation");
        }
        return false;
    }
    if (!fl_reports_start((fl_error *)error)) {
        return false;
    }
    fl_id pool = fl_objc_pool_push();
    pthread_mutex_lock(&lock);
    for (const guard *each = guards; each < guards + GUARD_COUNT; each++) {
        if (each->install && (wanted & ~installed & each->bit)) {
            each->install();
            installed |= each->bit;
        }
    }
    fl_notice_start();
    fl_guards_on |= wanted & installed;
    pthread_mutex_unlock(&lock);
    fl_objc_pool_pop(pool);
    return true;
}

void faultline_guard_disable(unsigned unwanted) {
    fl_guards_on &= ~unwanted;
}

unsigned faultline_guard_enabled(void) {
    return fl_guards_on;
}

static const guard *guard_named(const char *name, size_t length) {
    for (const guard *each = guards; each < guards + GUARD_COUNT; each++) {
        if (strlen(each->name) == length && strncasecmp(each->name, name, length) == 0) {
            return each;
        }
    }
    fprintf(stderr, "faultline: warning: " SWITCHES_VARIABLE ": '%.*s' is not one of:", (int)length,
            name);
    for (const guard *each = guards; each < guards + GUARD_COUNT; each++) {
        fprintf(stderr, " %s", each->name);
    }
    fputc('\n', stderr);
    return NULL;
}

/* "kvo,timers" is those two, and "-zombies" all but that one. */
static unsigned parse_switches(const char *text) {
    static const char separators[] = ", \t\r\n";
    unsigned named = 0, excepted = 0;
    bool is_any_named = false;
    while (*(text += strspn(text, separators))) {
        bool is_exception = *text == '-';
        text += is_exception;
        size_t length = strcspn(text, separators);
        const guard *found = guard_named(text, length);
        if (found) {
            *(is_exception ? &excepted : &named) |= found->bit;
            is_any_named |= !is_exception;
        }
        text += length;
    }
    return (is_any_named ? named : FAULTLINE_GUARD_ALL) & ~excepted;
}

/* A process may hold several copies of the guards, which would each report every mistake. They
 * share the runtime, so the first leaves a class there. */
static bool is_first_copy(void) {
    fl_id mark = fl_objc()->objc_allocateClassPair(fl_objc_class("NSObject"), "FaultlineGuards", 0);
    if (mark) {
        fl_objc()->objc_registerClassPair(mark);
    }
    return mark != NULL;
}

__attribute__((weak)) bool fl_guards_install_on_load(void) {
    return true;
}

/* A process without Foundation, such as a shell under `faultline run --guard`, is left alone. */
__attribute__((constructor)) static void install_on_load(void) {
    int saved_errno = errno;
    if (fl_guards_install_on_load() && has_foundation()) {
        const char *switches = getenv(SWITCHES_VARIABLE);
        unsigned wanted = parse_switches(switches ? switches : "");
        faultline_sdk_error error;
        if (wanted && is_first_copy() && !faultline_guard_enable(wanted, &error)) {
            fprintf(stderr, "faultline: warning: the guards are off: %s\n", error.message);
        }
    }
    errno = saved_errno;
}
