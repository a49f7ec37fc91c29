#include "object/arch.h"

static const fl_arch_traits traits[FL_ARCH_COUNT] = {
    [FL_ARCH_UNKNOWN] = {"unknown", "unknown", "", FL_ARCH_UNKNOWN, 8, 1, 1},
    [FL_ARCH_X86] = {"x86", "i386", "X86", FL_ARCH_X86, 4, 1, 1},
    [FL_ARCH_X86_64] = {"x86_64", "x86_64", "X86-64", FL_ARCH_X86_64, 8, 1, 1},
    [FL_ARCH_X86_64H] = {"x86_64h", "x86_64h", "X86-64", FL_ARCH_X86_64, 8, 1, 1},
    [FL_ARCH_ARM] = {"arm", "arm", "ARM", FL_ARCH_ARM, 4, 2, 2},
    [FL_ARCH_ARMV6] = {"armv6", "armv6", "ARM", FL_ARCH_ARM, 4, 2, 2},
    [FL_ARCH_ARMV7] = {"armv7", "armv7", "ARM", FL_ARCH_ARM, 4, 2, 2},
    [FL_ARCH_ARMV7F] = {"armv7f", "armv7f", "ARM", FL_ARCH_ARM, 4, 2, 2},
    [FL_ARCH_ARMV7S] = {"armv7s", "armv7s", "ARM", FL_ARCH_ARM, 4, 2, 2},
    [FL_ARCH_ARMV7K] = {"armv7k", "armv7k", "ARM", FL_ARCH_ARM, 4, 2, 2},
    [FL_ARCH_ARM64] = {"arm64", "arm64", "ARM-64", FL_ARCH_ARM64, 8, 4, 4},
    [FL_ARCH_ARM64E] = {"arm64e", "arm64e", "ARM-64", FL_ARCH_ARM64, 8, 4, 4},
    [FL_ARCH_ARM64_32] = {"arm64_32", "arm64_32", "ARM64_32", FL_ARCH_ARM64_32, 4, 4, 4},
    [FL_ARCH_PPC] = {"ppc", "ppc", "PPC", FL_ARCH_PPC, 4, 4, 4},
    [FL_ARCH_PPC64] = {"ppc64", "ppc64", "PPC-64", FL_ARCH_PPC64, 8, 4, 4},
    [FL_ARCH_MIPS] = {"mips", "mips", "MIPS", FL_ARCH_MIPS, 4, 4, 8},
};

const fl_arch_traits *fl_arch_traits_of(fl_arch arch) {
    return &traits[arch < FL_ARCH_COUNT ? arch : FL_ARCH_UNKNOWN];
}

static bool is_named(fl_str name, const char *candidate) {
    size_t at = 0;
    while (at < name.len && candidate[at] && fl_lower(name.ptr[at]) == fl_lower(candidate[at])) {
        at++;
    }
    return at == name.len && !candidate[at];
}

fl_arch fl_arch_from_name(fl_str name) {
    if (name.len < 3 || name.len > 8) {
        return FL_ARCH_UNKNOWN;
    }
    /* A report names one of these for each of hundreds of images. */
    if (fl_str_is(name, "arm64e") || fl_str_is(name, "arm64")) {
        return fl_str_is(name, "arm64") ? FL_ARCH_ARM64 : FL_ARCH_ARM64E;
    }
    for (fl_arch arch = FL_ARCH_X86; arch < FL_ARCH_COUNT; arch++) {
        if (is_named(name, traits[arch].name) || is_named(name, traits[arch].apple_name) ||
            is_named(name, traits[arch].code_type)) {
            return arch;
        }
    }
    return is_named(name, "aarch64") ? FL_ARCH_ARM64 : FL_ARCH_UNKNOWN;
}

static fl_arch arm_variant(uint32_t cpu_subtype) {
    static const fl_arch variants[] = {[6] = FL_ARCH_ARMV6,
                                       [9] = FL_ARCH_ARMV7,
                                       [10] = FL_ARCH_ARMV7F,
                                       [11] = FL_ARCH_ARMV7S,
                                       [12] = FL_ARCH_ARMV7K};
    return cpu_subtype < FL_COUNT(variants) && variants[cpu_subtype] ? variants[cpu_subtype]
                                                                     : FL_ARCH_ARM;
}

fl_arch fl_arch_from_macho(uint32_t cpu_type, uint32_t cpu_subtype) {
    enum { X86 = 7, ARM = 12, POWERPC = 18, ABI64 = 1 << 24, ABI64_32 = 2 << 24 };
    enum { SUBTYPE_MASK = 0xffffff, SUBTYPE_X86_64_H = 8, SUBTYPE_ARM64E = 2 };
    cpu_subtype &= SUBTYPE_MASK;
    switch (cpu_type) {
    case X86:
        return FL_ARCH_X86;
    case X86 | ABI64:
        return cpu_subtype == SUBTYPE_X86_64_H ? FL_ARCH_X86_64H : FL_ARCH_X86_64;
    case ARM:
        return arm_variant(cpu_subtype);
    case ARM | ABI64:
        return cpu_subtype == SUBTYPE_ARM64E ? FL_ARCH_ARM64E : FL_ARCH_ARM64;
    case ARM | ABI64_32:
        return FL_ARCH_ARM64_32;
    case POWERPC:
        return FL_ARCH_PPC;
    case POWERPC | ABI64:
        return FL_ARCH_PPC64;
    default:
        return FL_ARCH_UNKNOWN;
    }
}

fl_arch fl_arch_from_elf(uint16_t machine) {
    static const fl_arch machines[] = {
        [3] = FL_ARCH_X86,  [8] = FL_ARCH_MIPS,    [20] = FL_ARCH_PPC,   [21] = FL_ARCH_PPC64,
        [40] = FL_ARCH_ARM, [62] = FL_ARCH_X86_64, [183] = FL_ARCH_ARM64};
    return machine < FL_COUNT(machines) ? machines[machine] : FL_ARCH_UNKNOWN;
}
