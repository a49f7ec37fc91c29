#include "indexer/on_demand.h"

#include "indexer/shard_encoder.h"
#include "io/parallel.h"

#include <pthread.h>
#include <stdatomic.h>

enum { MAX_ENCODERS = 8 };

/* The functions of a shard that the first batch asked for. */
typedef struct {
    fl_ranges parts;
    const fl_encoded_shard *encoded;
} excerpt;

typedef struct {
    _Atomic(const fl_encoded_shard *) whole;
    _Atomic(const excerpt *) excerpt;
} shard_state;

struct fl_on_demand {
    const fl_plan *plan;
    pthread_mutex_t encoder_lock;
    /* A lookup uses the first. The others work only while their owner holds the lock for a batch.
     */
    fl_shard_encoder *encoders[MAX_ENCODERS];
    fl_map calls; /* by shard, under the lock */
    shard_state shards[];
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
    shard_state *shard = &on_demand->shards[number];
    if (encoder && !atomic_load(&shard->whole)) {
        atomic_store(&shard->whole, fl_shard_encode(encoder, on_demand->plan, number, NULL));
    }
}

static const fl_encoded_shard *encoded(fl_on_demand *on_demand, size_t number) {
    if (!atomic_load(&on_demand->shards[number].whole)) {
        pthread_mutex_lock(&on_demand->encoder_lock);
        encode_if_missing(on_demand, 0, number);
        pthread_mutex_unlock(&on_demand->encoder_lock);
    }
    return atomic_load(&on_demand->shards[number].whole);
}

/* What can answer for `address` with no more work, or NULL. */
static const fl_encoded_shard *ready_for(fl_on_demand *on_demand, size_t number, uint64_t address) {
    const fl_encoded_shard *whole = atomic_load(&on_demand->shards[number].whole);
    const excerpt *some = whole ? NULL : atomic_load(&on_demand->shards[number].excerpt);
    return some && fl_ranges_find(&some->parts, address) ? some->encoded : whole;
}

typedef struct {
    fl_on_demand *on_demand;
    fl_ranges parts; /* sorted, with repeats; each value is a shard's number */
    size_t numbers[FL_ON_DEMAND_BATCH];
    size_t count;
} batch;

static const excerpt *encode_excerpt(const batch *b, fl_shard_encoder *encoder, size_t number) {
    excerpt made = {.parts.items =
                        fl_arena_alloc(&encoder->results, b->parts.count, sizeof(fl_range))};
    if (!made.parts.items) {
        return NULL;
    }
    for (size_t i = 0; i < b->parts.count; i++) {
        const fl_range *part = &b->parts.items[i];
        if (part->value == number && (i == 0 || part[-1].start != part->start)) {
            made.parts.items[made.parts.count++] = *part;
        }
    }
    made.encoded = fl_shard_encode(encoder, b->on_demand->plan, number, &made.parts);
    return made.encoded ? fl_arena_copy(&encoder->results, &made, 1, sizeof made) : NULL;
}

/* A shard that is asked about a second time is encoded whole. So is any that is not of DWARF. */
static void encode_job(void *context, unsigned worker, size_t index) {
    batch *b = context;
    size_t number = b->numbers[index];
    shard_state *shard = &b->on_demand->shards[number];
    fl_shard_encoder *encoder = encoder_of(b->on_demand, worker);
    bool is_first = !atomic_load(&shard->whole) && !atomic_load(&shard->excerpt);
    const excerpt *some = encoder && is_first && b->on_demand->plan->dwarf.units.headers.count
                              ? encode_excerpt(b, encoder, number)
                              : NULL;
    if (some) {
        atomic_store(&shard->excerpt, some);
    } else {
        encode_if_missing(b->on_demand, worker, number);
    }
}

static void add_shard(batch *b, size_t number) {
    size_t at = 0;
    while (at < b->count && b->numbers[at] != number) {
        at++;
    }
    b->numbers[at] = number;
    b->count += at == b->count;
}

void fl_on_demand_prepare(fl_on_demand *on_demand, const uint64_t *offsets, size_t count) {
    const fl_plan *plan = on_demand->plan;
    batch b = {.on_demand = on_demand};
    fl_range parts[FL_ON_DEMAND_BATCH];
    b.parts.items = parts;
    for (size_t i = 0; i < fl_min(count, FL_ON_DEMAND_BATCH); i++) {
        uint64_t address = plan->identity.link_address + offsets[i];
        const fl_range *region = fl_ranges_find(&plan->regions, address);
        if (region && plan->shards.items[region->value].unit_number != FL_NO_UNIT &&
            !ready_for(on_demand, region->value, address)) {
            parts[b.parts.count++] = fl_plan_part_at(plan, region, address);
            add_shard(&b, region->value);
        }
    }
    if (b.count && fl_vec_sort(&b.parts)) {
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
    uint64_t address = plan->identity.link_address + offset;
    const fl_range *region = fl_ranges_find(&plan->regions, address);
    if (!region) {
        return false;
    }
    const fl_encoded_shard *shard = ready_for(on_demand, region->value, address);
    shard = shard ? shard : encoded(on_demand, region->value);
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
