/* A Mach-O image's part in the model of the app. */
#pragma once

#include "reload/app.h"

/* Fills in the image's symbols and files. The debug map says which file a local symbol is of. */
bool fl_macho_image_symbols(fl_app_image *image, fl_arena *arena, fl_error *error);
