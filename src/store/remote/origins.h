/* The web addresses that a request lets scripts be scraped from. */
#pragma once

#include "base/str.h"

/* The scheme, host and port of an http or https URL with no user name. Empty for any other. */
fl_str fl_web_origin(fl_str url);

/* Each pattern is `[SCHEME://]HOST[:PORT][/PATH]` and a newline. A host may be `*` or start with
 * `*.`, and a path is a prefix. */
bool fl_origins_allow(fl_str patterns, fl_str url);
