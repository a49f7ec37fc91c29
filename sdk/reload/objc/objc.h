#pragma once

#include "reload/task_handler.h"

/* Brings the running classes into line with those that a patch defines. The patch's copy of a known
 * class is never registered, so classes and their instances keep their identity. The task's data is
 * as wire/reload_objc.h says. */
extern const fl_task_handler fl_objc_task;

/* One file of a compiled nib or storyboard, which bundles then give in place of their own. The
 * task's name is a path that begins with the resource's, such as "Main.storyboardc/Info.plist". */
extern const fl_task_handler fl_resource_task;
