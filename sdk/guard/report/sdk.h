#pragma once

#include "guard/report/services.h"

/* Starts the SDK with its defaults unless the app has started it. Without `catches_crashes` it
 * only keeps records, and installs nothing. False if it cannot be started. */
bool fl_ensure_sdk(bool catches_crashes);
