/* A fixed pool of hooks, each with a few instructions that put its address in place of the
 * selector and jump to its replacement. iOS lets no app make code at run time. */
#pragma once

#include "guard/hook/hook_entry.h"

/* NULL once the pool is used up. */
fl_hook *fl_trampoline_take(void);

fl_imp fl_trampoline_of(const fl_hook *hook);
