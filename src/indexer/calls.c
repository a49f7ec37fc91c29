#include "indexer/calls.h"

#include "debuginfo/function_key.h"

enum { UNKNOWN, FAILS, PASSES };

static bool passes(fl_callee_filter *filter, fl_str callee) {
    uint64_t verdict = fl_map_get(&filter->verdicts, (uintptr_t)callee.ptr);
    if (verdict == UNKNOWN) {
        verdict = fl_map_get(filter->keys, fl_function_key(callee)) ? PASSES : FAILS;
        /* With no memory to keep it, it is only worked out again. */
        (void)fl_map_put(&filter->verdicts, (uintptr_t)callee.ptr, verdict);
    }
    return verdict == PASSES;
}

void fl_shard_calls_narrow(fl_shard_calls *calls, const fl_plan *plan, size_t shard,
                           fl_callee_filter *filter) {
    size_t kept = 0;
    for (size_t i = 0; i < calls->count; i++) {
        fl_call call = calls->items[i];
        /* Of several at one address, the last counts. */
        bool is_last =
            i + 1 == calls->count || calls->items[i + 1].return_address != call.return_address;
        if (is_last && (!filter || passes(filter, call.callee)) &&
            fl_plan_is_in_shard(plan, call.return_address - 1, shard)) {
            calls->items[kept++] = call;
        }
    }
    calls->count = kept;
}
