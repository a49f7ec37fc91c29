/* What the two processors' rewriting of references has in common. */
#pragma once

#include "base/map.h"
#include "reload/binaries/macho_format.h"
#include "reload/macho/unit.h"

/* When memory runs out `failed` is set and stays set, and symbol indexes mean nothing. */
typedef struct {
    fl_macho_object *object;
    const fl_macho_target *targets;
    fl_macho_places *places;
    fl_macho_section *slots, *islands; /* added to the object */
    fl_map slot_by_address, anchor_by_name, label_by_section;
    fl_macho_section *section; /* the one being rewritten */
    fl_macho_relocations kept; /* its relocations from now on */
    bool failed;
} fl_rewriter;

/* One relocation, with the ADDEND or SUBTRACTOR before it. */
typedef struct {
    fl_macho_relocation relocation;
    const fl_macho_target *target;
    int64_t addend; /* from an ADDEND */
} fl_reference;

/* These give the index of a symbol. */
uint32_t fl_rewriter_label(fl_rewriter *rewriter); /* at the start of the current section */
uint32_t fl_rewriter_slot(fl_rewriter *rewriter, const fl_macho_target *target);
uint32_t fl_rewriter_begin_island(fl_rewriter *rewriter);

void fl_rewriter_add(fl_rewriter *rewriter, fl_macho_relocations *relocations,
                     fl_macho_relocation relocation);
/* Stores the target's address, plus what is there, in 8 bytes of a section. */
void fl_rewriter_point(fl_rewriter *rewriter, fl_macho_section *section,
                       fl_macho_relocations *relocations, uint32_t offset,
                       const fl_macho_target *target);
void fl_rewriter_leave_distance(fl_rewriter *rewriter, uint32_t offset, uint64_t target);

/* False for a kind of reference that cannot be rewritten. */
bool fl_rewrite_arm64(fl_rewriter *rewriter, const fl_reference *reference);
bool fl_rewrite_x86_64(fl_rewriter *rewriter, const fl_reference *reference);
