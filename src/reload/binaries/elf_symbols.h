#pragma once

#include "reload/app.h"

/* Fills the symbols and files of an ELF image. A function's size includes the padding after it. */
bool fl_elf_image_symbols(fl_app_image *image, fl_error *error);
