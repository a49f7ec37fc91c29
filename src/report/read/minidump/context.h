/* A thread's saved registers, as each processor's CONTEXT structure lays them out. */
#pragma once

#include "report/report.h"

/* Gives the newest stack its registers. False when the context is not one of the report's
 * processor. */
bool fl_read_context(fl_report *report, fl_bytes context, uint64_t *stack_pointer);
