#include "stackwalk/pe_step.h"

#include "stackwalk/pe_arm64.h"
#include "stackwalk/pe_x64.h"

bool fl_pe_covers(fl_bytes table, uint64_t offset) {
    fl_pe_table parts = fl_pe_table_of(table);
    return parts.arch == FL_ARCH_ARM64 ? fl_pe_arm64_covers(&parts, offset)
                                       : fl_pe_x64_covers(&parts, offset);
}

bool fl_pe_step(fl_bytes table, fl_walk_step *step) {
    fl_pe_table parts = fl_pe_table_of(table);
    return parts.arch == step->cpu->arch &&
           (parts.arch == FL_ARCH_ARM64 ? fl_pe_arm64_step(&parts, step)
                                        : fl_pe_x64_step(&parts, step));
}
