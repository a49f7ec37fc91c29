/* Blocks and lambdas that the app has made already. */
#pragma once

#include "reload/macho/unit.h"
#include "reload/patch.h"

/* Blocks are named by their order in a function, so a name is sure to mean the same block only if
 * the function has never had a second. The layout check compares what it captures. */
bool fl_macho_is_only_block(const fl_app *app, const fl_macho_unit *unit, size_t symbol);

/* Older clangs number lambdas through the whole file, so one that comes or goes shifts those of
 * later functions, which the layout check does not see. Some name then vanishes. */
bool fl_macho_has_lost_a_lambda(const fl_app *app, const fl_app_image *home,
                                const fl_macho_unit *unit);

/* Remarks on those that were edited and that the patch does not reach. Call it once the unit is
 * resolved, and before it is rewritten. `origin` is what the unit was read from. */
void fl_macho_list_stale_closures(fl_patch *patch, const fl_patch_unit *origin,
                                  const fl_macho_unit *unit);
