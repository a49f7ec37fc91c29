/* Deletes the terms that no block holds any longer, so that deleted text does not linger. */
#pragma once

#include "triage/sql/sql.h"

bool fl_sweep_terms(fl_database *database, fl_error *error);
