/* What to do next, at a command line. The layers below give only a cause, since the library and the
 * server's routes show it too, where the remedy is another. */
#pragma once

#include "base/str.h"

/* NULL when the message has its own advice or there is none, and when this process has given that
 * advice already: a thousand bad files need it once. Thread-safe. */
const char *fl_new_advice_for(fl_str message);
