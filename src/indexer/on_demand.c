#include "indexer/on_demand.h"

#include "indexer/shard_encoder.h"
#include "io/parallel.h"

#include <pthread.h>
#include <stdatomic.h>

enum { MAX_ENCODERS = 8 };

struct fl_on_demand {
    const fl_plan *plan;
    pthread_mutex_t encoder_lock;
    /* A lookup uses the first. The others work only while their owner holds the lock for a batch. */
    fl_shard_encoder *encoders[MAX_ENCODERS];
    fl_map calls; /* by shard, under the lock */
    _Atomic(const fl_encoded_shard *) shards[];
};

fl_on_demand *fl_on_demand_create(const fl_plan *plan) {
    fl_on_demand *on_demand =
        calloc(1, sizeof *on_demand + plan->shards.count * sizeof on_demand->shards[0]);
    if (on_demand) {
        on_demand->plan = plan;
        pthread_mutex_init(&on_demand->encoder_lock, NULL);
    }
    return on_demand;
}

void fl_on_demand_destroy(fl_on_demand *on_demand) {
    if (!on_demand) {
        return;
    }
    for (size_t i = 0; i < MAX_ENCODERS; i++) {
        if (on_demand->encoders[i]) {
            fl_shard_encoder_free(on_demand->encoders[i]);
            free(on_demand->encoders[i]);
        }
    }
    fl_map_free(&on_demand->calls);
    pthread_mutex_destroy(&on_demand->encoder_lock);
    free(on_demand);
}

/* NULL when out of memory. */
static fl_shard_encoder *encoder_of(fl_on_demand *on_demand, unsigned worker) {
    if (!on_demand->encoders[worker]) {
        on_demand->encoders[worker] = calloc(1, sizeof(fl_shard_encoder));
    }
    return on_demand->encoders[worker];
}

static void encode_if_missing(fl_on_demand *on_demand, unsigned worker, size_t number) {
    fl_shard_encoder *encoder = encoder_of(on_demand, worker);
    if (encoder && !atomic_load(&on_demand->shards[number])) {
        atomic_store(&on_demand->shards[number], fl_shard_encode(encoder, on_demand->plan, number));
    }
}

static const fl_encoded_shard *encoded(fl_on_demand *on_demand, size_t number) {
    if (!atomic_load(&on_demand->shards[number])) {
        pthread_mutex_lock(&on_demand->encoder_lock);
        encode_if_missing(on_demand, 0, number);
        pthread_mutex_unlock(&on_demand->encoder_lock);
    }
    return atomic_load(&on_demand->shards[number]);
}

typedef struct {
    fl_on_demand *on_demand;
    size_t numbers[FL_ON_DEMAND_BATCH];
    size_t count;
} batch;

static void encode_job(void *context, unsigned worker, size_t index) {
    batch *b = context;
    encode_if_missing(b->on_demand, worker, b->numbers[index]);
}

static bool is_in_batch(const batch *b, size_t number) {
    for (size_t i = 0; i < b->count; i++) {
        if (b->numbers[i] == number) {
            return true;
        }
    }
    return false;
}

void fl_on_demand_prepare(fl_on_demand *on_demand, const uint64_t *offsets, size_t count) {
    const fl_plan *plan = on_demand->plan;
    batch b = {.on_demand = on_demand};
    for (size_t i = 0; i < count && b.count < FL_ON_DEMAND_BATCH; i++) {
        const fl_range *region =
            fl_ranges_find(&plan->regions, plan->identity.link_address + offsets[i]);
        if (region && plan->shards.items[region->value].unit_number != FL_NO_UNIT &&
            !atomic_load(&on_demand->shards[region->value]) && !is_in_batch(&b, region->value)) {
            b.numbers[b.count++] = region->value;
        }
    }
    if (b.count > 1) {
        pthread_mutex_lock(&on_demand->encoder_lock);
        fl_parallel_for(b.count, fl_thread_count(0, fl_min(b.count, MAX_ENCODERS)), encode_job, &b);
        pthread_mutex_unlock(&on_demand->encoder_lock);
    }
}

static bool find_in_record(const fl_encoded_shard *shard, const fl_function_entry *function,
                           uint64_t offset, fl_match *match) {
    match->strings =
        (fl_shard_strings){.slices = shard->strings, .slice_count = shard->string_count};
    match->language = shard->language;
    match->is_damaged = shard->is_damaged;
    return fl_record_find(shard->records, function->record, function->start, offset, match);
}

bool fl_on_demand_find(fl_on_demand *on_demand, uint64_t offset, fl_match *match) {
    const fl_plan *plan = on_demand->plan;
    const fl_range *region = fl_ranges_find(&plan->regions, plan->identity.link_address + offset);
    const fl_encoded_shard *shard = region ? encoded(on_demand, region->value) : NULL;
    size_t count = shard ? fl_count_up_to(shard->functions, shard->function_count,
                                          sizeof *shard->functions, offset)
                         : 0;
    return count && find_in_record(shard, &shard->functions[count - 1], offset, match);
}

/* The first shard from `lowest` on that describes `address`, or SIZE_MAX. `*claim` moves forward.
 */
static size_t next_describing(const fl_plan *plan, uint64_t address, size_t lowest, size_t *claim) {
    const fl_range *region = fl_ranges_find(&plan->regions, address);
    size_t owner = region && region->value >= lowest ? region->value : SIZE_MAX;
    for (; *claim < plan->outranked.count; ++*claim) {
        const fl_outranked_claim *other = &plan->outranked.items[*claim];
        if (other->shard >= lowest && other->start <= address && address < other->end) {
            return fl_min(owner, other->shard);
        }
    }
    return owner;
}

bool fl_on_demand_visit_twins(fl_on_demand *on_demand, uint64_t function_offset, uint64_t offset,
                              fl_match_visitor *visit, void *context) {
    const fl_plan *plan = on_demand->plan;
    uint64_t address = plan->identity.link_address + function_offset;
    size_t claim = fl_plan_is_contested(plan, address) ? 0 : plan->outranked.count;
    for (size_t number = next_describing(plan, address, 0, &claim); number != SIZE_MAX;
         number = next_describing(plan, address, number + 1, &claim)) {
        const fl_encoded_shard *shard = encoded(on_demand, number);
        if (!shard) {
            return false;
        }
        size_t at = function_offset ? fl_count_up_to(shard->twins, shard->twin_count,
                                                     sizeof *shard->twins, function_offset - 1)
                                    : 0;
        for (; at < shard->twin_count && shard->twins[at].start == function_offset; at++) {
            fl_match match;
            if (find_in_record(shard, &shard->twins[at], offset, &match)) {
                visit(context, &match);
            }
        }
    }
    return true;
}

/* NULL when out of memory. */
static const fl_shard_calls *read_calls(fl_shard_encoder *encoder, const fl_plan *plan,
                                        size_t number) {
    if (!encoder || !fl_unit_source_decode(&encoder->source, plan, number, FL_DECODE_CALLS,
                                           &encoder->results, &encoder->info)) {
        return NULL;
    }
    fl_shard_calls calls = {encoder->info.calls.items, encoder->info.calls.count};
    fl_shard_calls_narrow(&calls, plan, number, NULL);
    calls.items = fl_arena_copy(&encoder->results, calls.items, calls.count, sizeof(fl_call));
    return calls.items ? fl_arena_copy(&encoder->results, &calls, 1, sizeof calls) : NULL;
}

static const fl_shard_calls *calls_of(fl_on_demand *on_demand, size_t number) {
    pthread_mutex_lock(&on_demand->encoder_lock);
    const fl_shard_calls *calls = fl_map_get_pointer(&on_demand->calls, number);
    if (!calls) {
        calls = read_calls(encoder_of(on_demand, 0), on_demand->plan, number);
        calls = calls && fl_map_put(&on_demand->calls, number, (uintptr_t)calls) ? calls : NULL;
    }
    pthread_mutex_unlock(&on_demand->encoder_lock);
    return calls;
}

fl_str fl_on_demand_callee(fl_on_demand *on_demand, uint64_t return_offset) {
    uint64_t address = on_demand->plan->identity.link_address + return_offset;
    const fl_range *region = fl_ranges_find(&on_demand->plan->regions, address - 1);
    const fl_shard_calls *calls = region ? calls_of(on_demand, region->value) : NULL;
    size_t count = calls ? fl_vec_count_up_to(calls, address) : 0;
    return count && calls->items[count - 1].return_address == address
               ? calls->items[count - 1].callee
               : FL_NO_STR;
}
