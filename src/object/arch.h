/* Processor architectures, by the names that Apple's tools and Sentry use. */
#pragma once

#include "base/str.h"

/* Indexes store these numbers: add to the end only. */
typedef enum {
    FL_ARCH_UNKNOWN,
    FL_ARCH_X86,
    FL_ARCH_X86_64,
    FL_ARCH_X86_64H,
    FL_ARCH_ARM,
    FL_ARCH_ARMV6,
    FL_ARCH_ARMV7,
    FL_ARCH_ARMV7F,
    FL_ARCH_ARMV7S,
    FL_ARCH_ARMV7K,
    FL_ARCH_ARM64,
    FL_ARCH_ARM64E,
    FL_ARCH_ARM64_32,
    FL_ARCH_PPC,
    FL_ARCH_PPC64,
    FL_ARCH_MIPS,
    FL_ARCH_COUNT
} fl_arch;

typedef struct {
    const char *name;       /* Sentry's */
    const char *apple_name; /* as `atos -arch` takes it */
    const char *code_type;  /* as a crash report's header gives it */
    fl_arch family;
    uint8_t pointer_size;
    uint8_t alignment; /* of instructions */
    uint8_t step_back; /* from a return address into its call */
} fl_arch_traits;

const fl_arch_traits *fl_arch_traits_of(fl_arch arch);

/* Takes any of the three names, in any letter case. */
fl_arch fl_arch_from_name(fl_str name);
fl_arch fl_arch_from_macho(uint32_t cpu_type, uint32_t cpu_subtype);
fl_arch fl_arch_from_elf(uint16_t machine);
