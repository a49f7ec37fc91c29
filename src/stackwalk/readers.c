#include "stackwalk/readers.h"

#include "stackwalk/arm_exidx.h"
#include "stackwalk/frame_tables.h"
#include "stackwalk/pe_step.h"
#include "stackwalk/stack_record_step.h"

const fl_table_reader fl_table_readers[FL_UNWIND_KIND_COUNT] = {
    [FL_UNWIND_COMPACT] = {fl_compact_covers, fl_compact_step},
    [FL_UNWIND_EH_FRAME] = {fl_eh_frame_covers, fl_eh_frame_step},
    [FL_UNWIND_DEBUG_FRAME] = {fl_debug_frame_covers, fl_debug_frame_step},
    [FL_UNWIND_ARM_EXIDX] = {fl_arm_exidx_covers, fl_arm_exidx_step},
    [FL_UNWIND_PE] = {fl_pe_covers, fl_pe_step},
    [FL_UNWIND_PDB] = {fl_stack_records_cover, fl_stack_records_step},
    [FL_UNWIND_BREAKPAD] = {fl_stack_records_cover, fl_stack_records_step},
};
