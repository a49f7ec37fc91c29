#pragma once

#include "reload/task_handler.h"

/* Calls the function of a patch that reruns its XCTest cases. */
extern const fl_task_handler fl_test_task_handler;
