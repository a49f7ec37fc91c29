#include "crash/context/screens.h"

#include "base/clock.h"
#include "crash/context/capacities.h"
#include "faultline/sdk.h"
#include "objc/bridge.h"

#include <stdio.h>

enum { REPEAT_MS = 500 };

/* BOOL is a bool or a char, by platform: a byte in either case. */
typedef void view_did_appear(fl_id self, fl_sel selector, uint8_t is_animated);
typedef uint8_t send_action(fl_id self, fl_sel selector, fl_sel action, fl_id target, fl_id sender,
                            fl_id event);

static fl_imp earlier_view_did_appear, earlier_send_action;

static void on_view_did_appear(fl_id self, fl_sel selector, uint8_t is_animated) {
    /* -class hides the subclass that key-value observing puts in an object's place. */
    faultline_add_breadcrumb(FAULTLINE_LEVEL_INFO, "ui.screen",
                             fl_objc()->class_getName(fl_objc_get(self, "class")));
    ((view_did_appear *)earlier_view_did_appear)(self, selector, is_animated);
}

/* A slider or a text field sends its action over and over, which would crowd out all else. UIKit
 * calls this on the main thread only. */
static bool is_repeat(fl_sel action, fl_id sender) {
    static fl_sel last_action;
    static fl_id last_sender;
    static uint64_t last_ms;
    uint64_t now = fl_now_ms();
    bool repeats = last_action && sender == last_sender && now - last_ms < REPEAT_MS &&
                   fl_objc()->sel_isEqual(action, last_action);
    last_action = action;
    last_sender = sender;
    last_ms = now;
    return repeats;
}

static const char *class_name_or(fl_id object, const char *fallback) {
    return object ? fl_objc()->class_getName(fl_objc_get(object, "class")) : fallback;
}

/* The breadcrumb comes first, since the action may be what crashes. */
static uint8_t on_send_action(fl_id self, fl_sel selector, fl_sel action, fl_id target,
                              fl_id sender, fl_id event) {
    if (action && !is_repeat(action, sender)) {
        char message[2 * FL_BREADCRUMB_MESSAGE_MAX];
        snprintf(message, sizeof message, "%s sent %s to %s", class_name_or(sender, "nil"),
                 fl_objc()->sel_getName(action), class_name_or(target, "the first responder"));
        faultline_add_breadcrumb(FAULTLINE_LEVEL_INFO, "ui.action", message);
    }
    return ((send_action *)earlier_send_action)(self, selector, action, target, sender, event);
}

void fl_follow_screens_and_actions(void) {
    /* A start that failed may be tried again. */
    if (!earlier_view_did_appear) {
        fl_objc_hook(fl_objc_class("UIViewController"),
                     "viewDidAppear:", (fl_imp)on_view_did_appear, &earlier_view_did_appear);
        fl_objc_hook(fl_objc_class("UIApplication"),
                     "sendAction:to:from:forEvent:", (fl_imp)on_send_action, &earlier_send_action);
    }
}
