/* Telling whether a function was edited, wherever it and its literals have moved to. */
#pragma once

#include "reload/macho/unit.h"

uint64_t fl_macho_fingerprint(const fl_macho_unit *unit, size_t symbol);
