#pragma once

#include "crash/context/facts.h"

void fl_app_state_set(fl_app_state state);
