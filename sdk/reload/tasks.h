/* The parts of a plan that belong to a language's runtime. All run on the agent's thread. */
#pragma once

#include "reload/task_handler.h"

/* NULL for a kind that this agent cannot carry out. */
const fl_task_handler *fl_task_handler_of(fl_task_kind kind);
