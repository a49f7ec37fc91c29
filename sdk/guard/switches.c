#include "guard/switches.h"

atomic_uint fl_guards_on;
