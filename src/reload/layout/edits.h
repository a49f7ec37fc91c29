/* What a save did to a file's functions and lambdas, judged by their text. */
#pragma once

#include "reload/layout/definitions.h"

/* Compilers name a lambda by its position among those of its function. False when one may have
 * taken another's place, so that an object which the app has stored would get the wrong body. */
bool fl_lambdas_keep_their_places(const fl_definitions *running, const fl_definitions *edited,
                                  fl_error *error);

/* Puts in `addresses` each built function that is known to be as it was. False when out of memory.
 */
bool fl_note_unedited(const fl_definitions *built, const fl_definitions *edited, fl_map *addresses);

/* For an optimised file: a line on each function that differs from `running`, and whose built code
 * a redirect cannot reach. */
void fl_list_unreachable_copies(const fl_definitions *built, const fl_definitions *running,
                                const fl_definitions *edited, fl_buffer *lines);
