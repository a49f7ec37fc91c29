/* The app's main bundle, through Foundation. */
#pragma once

#include "crash/context/facts.h"

/* Sets those of the app's name, id and versions that Info.plist has. */
void fl_read_bundle(fl_system_facts *facts);

/* It needs an autorelease pool. */
bool fl_bundle_is_extension(void);
