/* What each platform tells of the app and the device. */
#pragma once

#include "crash/context/facts.h"

#include <stdio.h>

#define FL_SET_FACT(field, text) snprintf(field, sizeof(field), "%s", text)

void fl_gather_system_facts(fl_system_facts *facts);

/* Crash path. `folder` may be empty. */
fl_resources fl_measure_resources(const char *folder);

/* The foreground or the background, if the system shows which it began an app for. */
fl_app_state fl_state_at_launch(void);
