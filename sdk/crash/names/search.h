/* The frames being named. Each source of names is asked in turn, and the first to answer wins. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"
#include "crash/images/images.h"
#include "crash/names/place.h"
#include "metadata/names.h"

/* Addresses are those in this process. */
typedef struct {
    uint64_t address;
    uint64_t start; /* of its function; 0 when not known */
    uint64_t image_start;
    fl_code_place *place;
} fl_sought;

typedef struct {
    fl_sought *frames; /* sorted; while an image is searched, only its own */
    size_t count;
    fl_arena *arena;
    FL_VEC(uint64_t) classes; /* those to ask the Objective-C runtime about */
    bool failed;              /* memory ran out */
} fl_search;

static inline bool fl_sought_is_named(const fl_sought *frame) {
    return frame->place->symbol.len;
}

/* Whether a function with a known start still has no name. */
bool fl_search_is_open(const fl_search *search);

/* The position of the first frame at or after an address. */
size_t fl_search_seek(const fl_search *search, uint64_t address);

void fl_search_name(fl_search *search, fl_sought *frame, fl_str symbol, fl_origin origin);

/* Names the nameless frames in the function that starts exactly at `start`. */
void fl_search_offer(fl_search *search, uint64_t start, fl_str symbol, fl_origin origin);

/* Names a frame from a source that knows where its functions start and end. Where the image says
 * that another function starts in between, it is believed. */
void fl_search_offer_bounded(fl_search *search, fl_sought *frame, uint64_t start, fl_str symbol);

/* Offers the code symbols of an image, in any order. */
void fl_search_symbols(fl_search *search, const fl_object *object, const fl_symbol_list *symbols,
                       uint64_t slide);

typedef void fl_metadata_reader(fl_names *names);

/* Runs readers of a loaded image's metadata, for as long as a frame needs them. */
void fl_search_metadata(fl_search *search, const fl_object *object, uint64_t slide,
                        fl_metadata_reader *const *readers, size_t reader_count);
