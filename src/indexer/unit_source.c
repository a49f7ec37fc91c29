#include "indexer/unit_source.h"

#include "debuginfo/format.h"

static bool decode_by_format(fl_unit_source *source, const fl_plan *plan, size_t unit_number,
                             fl_arena *arena, fl_unit_info *info) {
    if (!source->scratch) {
        source->scratch = calloc(1, fl_max(plan->format->scratch_size, 1));
        source->free_scratch = plan->format->free_scratch;
    }
    fl_unit_request request = {plan->outline.state, unit_number, source->scratch, arena};
    return source->scratch && plan->format->decode(&request, info);
}

bool fl_unit_source_decode(fl_unit_source *source, const fl_plan *plan, size_t shard,
                           fl_dwarf_subject subject, fl_arena *arena, fl_unit_info *info) {
    size_t unit_number = plan->shards.items[shard].unit_number;
    if (unit_number == FL_NO_UNIT) {
        return fl_unit_info_reset(info);
    }
    if (plan->outline.unit_count) {
        /* These formats record no calls. */
        return fl_unit_info_reset(info) &&
               (subject == FL_DECODE_CALLS ||
                decode_by_format(source, plan, unit_number, arena, info));
    }
    if (plan->debug_map.functions.count) {
        fl_debug_map_request request = {&plan->debug_map, unit_number, plan->identity.arch,
                                        plan->path, subject};
        return fl_debug_map_decode(&source->debug_map, &request, arena, info);
    }
    source->focus = source->parts ? (fl_focus){.own = *source->parts}
                                  : (fl_focus){fl_plan_regions_of(plan, shard), plan->contested};
    source->dwarf.focus = &source->focus;
    source->dwarf.subject = subject;
    return fl_dwarf_decode(&source->dwarf, &plan->dwarf, unit_number, arena, info);
}

void fl_unit_source_free(fl_unit_source *source) {
    fl_dwarf_decoder_free(&source->dwarf);
    fl_debug_map_decoder_free(&source->debug_map);
    if (source->scratch && source->free_scratch) {
        source->free_scratch(source->scratch);
    }
    free(source->scratch);
}
