#include "indexer/writer.h"

#include "indexer/assembly.h"
#include "io/parallel.h"

enum { CACHE_LINE_SIZE = 128 };

/* Padded so that neighbouring threads do not write to one cache line. */
typedef struct {
    fl_shard_encoder encoder;
    fl_callee_filter callees;
    char padding[CACHE_LINE_SIZE];
} worker_state;

typedef struct {
    const fl_plan *plan;
    worker_state *workers;
    fl_index_contents made;
    _Atomic uint64_t text_size; /* of the strings of the shards so far */
    fl_map folded_keys;
    atomic_bool is_pooling; /* guards the pool, and the next two */
    size_t pooled_count;
    bool is_pool_full;
    fl_index_summary summary;
} build;

/* Strings join the pool in the shards' order, so that the index does not depend on the threads. One
 * thread at a time does that while the others encode. */
static void pool_finished_shards(build *b) {
    for (; b->pooled_count < b->plan->shards.count && !b->is_pool_full; b->pooled_count++) {
        const fl_finished_shard *shard = &b->made.shards[b->pooled_count];
        const fl_encoded_shard *encoded = atomic_load(&shard->encoded);
        if (!encoded) {
            break;
        }
        b->is_pool_full = !fl_string_pool_add(&b->made.pool, encoded->strings,
                                              encoded->string_count, shard->string_hashes);
    }
}

static bool has_too_much_text(const build *b) {
    return b->text_size > b->plan->max_text_size;
}

static void count_text(build *b, const fl_unit_info *info) {
    uint64_t size = 0;
    for (size_t i = 0; i < info->strings.count; i++) {
        size += info->strings.items[i].len;
    }
    b->text_size += fl_max(size, info->bytes_read);
}

static void encode_job(void *context, unsigned worker, size_t index) {
    build *b = context;
    if (has_too_much_text(b)) {
        return;
    }
    fl_shard_encoder *encoder = &b->workers[worker].encoder;
    encoder->subject = FL_DECODE_BOTH;
    const fl_encoded_shard *encoded = fl_shard_encode(encoder, b->plan, index, NULL);
    count_text(b, &encoder->info);
    uint32_t *hashes =
        encoded && !has_too_much_text(b)
            ? fl_arena_alloc(&encoder->results, encoded->string_count, sizeof *hashes)
            : NULL;
    for (size_t i = 0; hashes && i < encoded->string_count; i++) {
        hashes[i] = fl_string_pool_hash(encoded->strings[i]);
    }
    b->made.shards[index].string_hashes = hashes;
    atomic_store(&b->made.shards[index].encoded, hashes ? encoded : NULL);
    if (!atomic_exchange(&b->is_pooling, true)) {
        pool_finished_shards(b);
        atomic_store(&b->is_pooling, false);
    }
}

static void choose_calls_job(void *context, unsigned worker, size_t index) {
    build *b = context;
    fl_finished_shard *shard = &b->made.shards[index];
    b->workers[worker].callees.keys = &b->folded_keys;
    shard->calls = shard->encoded->calls;
    fl_shard_calls_narrow(&shard->calls, b->plan, index, &b->workers[worker].callees);
}

/* Which calls are worth keeping is known only once all shards are encoded. False when memory ran
 * out, here or in encoding. */
static bool choose_calls(build *b, unsigned threads) {
    size_t count = b->plan->shards.count;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const fl_encoded_shard *encoded = b->made.shards[i].encoded;
        ok = encoded != NULL;
        for (size_t j = 0; ok && j < encoded->folded_key_count; j++) {
            ok = fl_map_put(&b->folded_keys, encoded->folded_keys[j], 1);
        }
    }
    if (ok && b->folded_keys.count) {
        fl_parallel_for(count, threads, choose_calls_job, b);
    }
    return ok;
}

static bool merge_shards(build *b, fl_error *error) {
    for (size_t i = 0; i < b->plan->shards.count; i++) {
        const fl_encoded_shard *encoded = b->made.shards[i].encoded;
        b->made.shards[i].first_record = b->made.records_size;
        b->made.records_size += encoded->records.len;
        b->summary.function_count += encoded->function_count;
        b->summary.damaged_units += encoded->is_damaged;
    }
    pool_finished_shards(b);
    bool fits = b->made.records_size <= UINT32_MAX && !b->is_pool_full;
    if (b->made.pool.text.failed) {
        return fl_fail_memory(error);
    }
    return fits || fl_fail(error, "the index would pass its limit of 4 GiB of records or of names");
}

static bool gather_twins_and_calls(build *b) {
    bool ok = true;
    for (size_t i = 0; ok && i < b->plan->shards.count; i++) {
        const fl_finished_shard *shard = &b->made.shards[i];
        for (size_t j = 0; ok && j < shard->encoded->twin_count; j++) {
            const fl_function_entry *twin = &shard->encoded->twins[j];
            ok = fl_vec_push(&b->made.twins,
                             (fl_table_entry){twin->start, shard->first_record + twin->record});
        }
        for (size_t j = 0; ok && j < shard->calls.count; j++) {
            const fl_call *call = &shard->calls.items[j];
            uint32_t string = fl_string_pool_hash(call->callee);
            ok = fl_string_pool_add(&b->made.pool, &call->callee, 1, &string) &&
                 fl_vec_push(&b->made.calls,
                             (fl_table_entry){call->return_address - b->plan->identity.link_address,
                                              string});
        }
    }
    return ok && fl_vec_sort(&b->made.twins) && fl_vec_sort(&b->made.calls);
}

static bool build_into(build *b, unsigned threads, fl_output_file *file, fl_error *error) {
    if (!b->workers || !b->made.shards) {
        return fl_fail_memory(error);
    }
    fl_parallel_for(b->plan->shards.count, threads, encode_job, b);
    if (has_too_much_text(b)) {
        return fl_fail(error, "the debug file is damaged: its names, paths and tables add up to "
                              "more than the limit of 64 times its size");
    }
    if (!choose_calls(b, threads)) {
        return fl_fail_memory(error);
    }
    if (!merge_shards(b, error)) {
        return false;
    }
    if (!gather_twins_and_calls(b)) {
        return fl_fail_memory(error);
    }
    b->made.function_count = b->summary.function_count;
    return fl_index_assemble(&b->made, threads, file, &b->summary.size) || fl_fail_memory(error);
}

bool fl_index_write(const fl_plan *plan, const char *path, unsigned threads,
                    fl_index_summary *summary, fl_error *error) {
    fl_output_file file;
    if (!fl_output_file_open(&file, path, error)) {
        return false;
    }
    threads = fl_thread_count(threads, plan->shards.count);
    build b = {
        .plan = plan,
        .workers = calloc(threads, sizeof(worker_state)),
        .made = {.plan = plan, .shards = calloc(plan->shards.count + 1, sizeof(fl_finished_shard))},
        .summary = {.damaged_units = plan->unreadable_units,
                    .has_dwarf_units = !plan->outline.unit_count}};
    bool built = build_into(&b, threads, &file, error);
    *summary = b.summary;
    for (unsigned i = 0; b.workers && i < threads; i++) {
        fl_shard_encoder_free(&b.workers[i].encoder);
        fl_map_free(&b.workers[i].callees.verdicts);
    }
    fl_string_pool_free(&b.made.pool);
    fl_vec_free(&b.made.twins);
    fl_vec_free(&b.made.calls);
    fl_map_free(&b.folded_keys);
    free(b.workers);
    free(b.made.shards);
    if (!built) {
        fl_output_file_abandon(&file);
        return fl_fail_in(error, path);
    }
    return fl_output_file_commit(&file, error);
}
