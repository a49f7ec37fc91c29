/* Reading the files of a running app into what the build side knows of it. */
#pragma once

#include "reload/app.h"

/* Indexes the file at `path`, which must have the id `id` unless that is unset. An image whose file
 * is absent or of another build is still listed, without symbols, and the error says why. */
bool fl_app_add_image(fl_app *app, const char *path, fl_uuid id, uint64_t slide, fl_error *error);

/* Records a patch once the app has applied it, so that later ones use what it first defined. */
bool fl_app_add_patch(fl_app *app, const char *path, uint64_t slide, const fl_app_image *home,
                      fl_error *error);
