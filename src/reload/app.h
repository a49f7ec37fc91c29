/* The running app as the build side knows it: its images, the patches that it has loaded, and
 * where each name lives. A zeroed one is empty. */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "object/model.h"

typedef enum { FL_APP_FUNCTION, FL_APP_VARIABLE, FL_APP_CONSTANT, FL_APP_THREAD_LOCAL } fl_app_kind;

typedef enum {
    FL_APP_FILE_LOCAL,
    FL_APP_HIDDEN, /* seen by all of its image, but not by the loader */
    FL_APP_EXPORTED
} fl_app_scope;

typedef struct fl_app_image fl_app_image;

/* The file-local symbols of one source file in one image. */
typedef struct {
    fl_str name; /* a whole path in patches and Mach-O images; ELF images give only its last part */
    const fl_app_image *image;
    uint32_t first_symbol, symbol_count;
} fl_app_file;

typedef struct {
    fl_str name;      /* without Mach-O's underscore or ELF's version */
    uint64_t address; /* in the app; for an ELF thread-local, the offset in its image's block */
    uint64_t size;
    const fl_app_image *image;
    uint32_t file; /* for a file-local symbol, one more than its position in the image's `files` */
    uint32_t next; /* likewise for the next symbol whose name has the same hash */
    fl_app_kind kind;
    fl_app_scope scope;
    bool is_weak;
} fl_app_symbol;

struct fl_app_image {
    const char *path;
    uint64_t slide;
    uint64_t start, end; /* in the app */
    fl_bytes mapping;    /* the whole file; empty when it could not be read */
    fl_bytes contents;   /* the image's slice of it */
    fl_object object;
    /* For a patch, the image whose code it replaces. Otherwise the image itself. */
    const fl_app_image *home;
    FL_VEC(fl_app_symbol) symbols;
    FL_VEC(fl_app_file) files;
    fl_map by_name;
    bool has_symbol_table; /* as well as what the loader reads */
};

typedef struct fl_app {
    fl_arena arena;
    FL_VEC(fl_app_image *) images; /* in the order of loading, so the program is first */
} fl_app;

/* Forgets the images from this position on. */
void fl_app_drop_images(fl_app *app, size_t first);
void fl_app_free(fl_app *app);

static inline bool fl_app_is_patch(const fl_app_image *image) {
    return image->home != image;
}

/* Each symbol of this name in turn, of any scope. Begin with a NULL `previous`. */
const fl_app_symbol *fl_app_image_next(const fl_app_image *image, fl_str name,
                                       const fl_app_symbol *previous);

/* The first definition of a name that is not file-local, as code in `home` sees it: in that image
 * or its patches, or else exported by another. With a NULL `home`, hidden names of any image count.
 * The first definition is the one that holds the state, and that every caller goes through. */
const fl_app_symbol *fl_app_find(const fl_app *app, const fl_app_image *home, fl_str name);

/* Likewise the latest, which for a function or a constant is the one in force. */
const fl_app_symbol *fl_app_find_newest(const fl_app *app, const fl_app_image *home, fl_str name);

/* The definition that the loader would choose. */
const fl_app_symbol *fl_app_find_exported(const fl_app *app, fl_str name);

/* Whether the file's name, which may be only the end of a path, fits the whole path `source`. */
bool fl_app_file_fits(const fl_app_file *file, fl_str source);
const fl_app_symbol *fl_app_find_in_file(const fl_app_file *file, fl_str name);

/* The first definition of a file-local name, in `home` or its patches. `source` is a whole path.
 * Sets `*is_ambiguous`, and gives NULL, when several files could be meant. */
const fl_app_symbol *fl_app_find_local(const fl_app *app, const fl_app_image *home, fl_str source,
                                       fl_str name, bool *is_ambiguous);

/* What the image's file holds at an address in the app. Empty when it holds nothing there. */
fl_bytes fl_app_image_bytes(const fl_app_image *image, uint64_t address, uint64_t size);
