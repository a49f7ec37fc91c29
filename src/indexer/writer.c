#include "indexer/writer.h"

#include "base/output_file.h"
#include "indexer/shard_encoder.h"
#include "indexer/string_pool.h"
#include "io/parallel.h"

enum { FUNCTIONS_PER_PAGE = 4, WRITE_SIZE = 1 << 20, CACHE_LINE_SIZE = 128 };

typedef struct {
    const fl_encoded_shard *encoded;
    fl_shard_calls calls;    /* to folded functions */
    uint32_t *string_hashes; /* which the pool turns into offsets */
    uint64_t first_record;
    size_t functions_placed;
} finished_shard;

/* Padded so that neighbouring threads do not write to one cache line. */
typedef struct {
    fl_shard_encoder encoder;
    fl_callee_filter callees;
    char padding[CACHE_LINE_SIZE];
} worker_state;

typedef struct {
    uint64_t start, value;
} table_entry;

typedef FL_VEC(table_entry) table;

typedef struct {
    const fl_plan *plan;
    worker_state *workers;
    finished_shard *shards;
    fl_map folded_keys;
    fl_string_pool pool;
    table twins, calls;
    fl_buffer tables[FL_PART_RECORDS]; /* every part that comes before the records */
    fl_buffer block_table;             /* which starts the strings */
    uint64_t records_size, blocks_size;
    unsigned start_size, value_size, page_shift;
    fl_index_summary summary;
} build;

static void put_integer(fl_buffer *out, uint64_t value, size_t size) {
    if (fl_buffer_reserve(out, sizeof value)) {
        memcpy(out->data + out->len, &value, sizeof value);
        out->len += size;
    }
}

static void encode_job(void *context, unsigned worker, size_t index) {
    build *b = context;
    fl_shard_encoder *encoder = &b->workers[worker].encoder;
    encoder->subject = FL_DECODE_BOTH;
    const fl_encoded_shard *encoded = fl_shard_encode(encoder, b->plan, index, NULL);
    uint32_t *hashes =
        encoded ? fl_arena_alloc(&encoder->results, encoded->string_count, sizeof *hashes) : NULL;
    for (size_t i = 0; hashes && i < encoded->string_count; i++) {
        hashes[i] = fl_string_pool_hash(encoded->strings[i]);
    }
    b->shards[index] =
        (finished_shard){.encoded = hashes ? encoded : NULL, .string_hashes = hashes};
}

static void choose_calls_job(void *context, unsigned worker, size_t index) {
    build *b = context;
    finished_shard *shard = &b->shards[index];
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
        const fl_encoded_shard *encoded = b->shards[i].encoded;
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
    size_t string_count = 0;
    size_t call_count = 0;
    for (size_t i = 0; i < b->plan->shards.count; i++) {
        const fl_encoded_shard *encoded = b->shards[i].encoded;
        call_count += b->shards[i].calls.count;
        put_integer(&b->tables[FL_PART_SHARDS], string_count, 4);
        put_integer(&b->tables[FL_PART_SHARDS], encoded->language, 1);
        put_integer(&b->tables[FL_PART_SHARDS], encoded->is_damaged ? FL_SHARD_DAMAGED : 0, 3);
        b->shards[i].first_record = b->records_size;
        b->records_size += encoded->records.len;
        string_count += encoded->string_count;
        b->summary.function_count += encoded->function_count;
        b->summary.damaged_units += encoded->is_damaged;
    }
    if (!fl_string_pool_create(&b->pool, string_count + call_count)) {
        return fl_fail_memory(error);
    }
    bool fits = b->records_size <= UINT32_MAX;
    for (size_t i = 0; fits && i < b->plan->shards.count; i++) {
        const finished_shard *shard = &b->shards[i];
        fits = fl_string_pool_add(&b->pool, shard->encoded->strings, shard->encoded->string_count,
                                  shard->string_hashes);
    }
    if (b->pool.text.failed) {
        return fl_fail_memory(error);
    }
    return fits || fl_fail(error, "the index would pass its limit of 4 GiB of records or of names");
}

static unsigned bytes_for(uint64_t largest) {
    return 8 - (unsigned)__builtin_clzll(largest | 1) / 8;
}

/* Fields are as narrow as their largest values allow. */
static void choose_sizes(build *b) {
    const fl_plan *plan = b->plan;
    uint64_t span =
        plan->regions.count ? fl_vec_last(&plan->regions)->end - plan->identity.link_address : 0;
    b->start_size = bytes_for(span);
    b->value_size = bytes_for(fl_max(b->records_size, b->pool.text.len));
    while (span >> b->page_shift > b->summary.function_count / FUNCTIONS_PER_PAGE + 1) {
        b->page_shift++;
    }
}

static void place_strings(build *b) {
    for (size_t i = 0; i < b->plan->shards.count; i++) {
        const finished_shard *shard = &b->shards[i];
        for (size_t j = 0; j < shard->encoded->string_count; j++) {
            put_integer(&b->tables[FL_PART_STRING_OFFSETS], shard->string_hashes[j], b->value_size);
        }
    }
}

/* Regions are sorted and each belongs to one shard, so their order is the functions' order. */
static void place_functions(build *b) {
    const fl_plan *plan = b->plan;
    uint64_t link_address = plan->identity.link_address;
    fl_buffer *pages = &b->tables[FL_PART_PAGES];
    fl_buffer *functions = &b->tables[FL_PART_FUNCTIONS];
    uint64_t next_page = 0;
    size_t placed = 0;
    for (size_t i = 0; i < plan->regions.count; i++) {
        finished_shard *shard = &b->shards[plan->regions.items[i].value];
        for (; shard->functions_placed < shard->encoded->function_count; placed++) {
            const fl_function_entry *entry = &shard->encoded->functions[shard->functions_placed];
            if (entry->start >= plan->regions.items[i].end - link_address) {
                break;
            }
            for (; next_page <= entry->start >> b->page_shift && !pages->failed; next_page++) {
                put_integer(pages, placed, 4);
            }
            put_integer(functions, entry->start, b->start_size);
            put_integer(functions, shard->first_record + entry->record, b->value_size);
            shard->functions_placed++;
        }
    }
    put_integer(pages, placed, 4);
}

static void place_table(build *b, fl_index_part part, const table *entries) {
    for (size_t i = 0; i < entries->count; i++) {
        put_integer(&b->tables[part], entries->items[i].start, b->start_size);
        put_integer(&b->tables[part], entries->items[i].value, b->value_size);
    }
}

static bool gather_twins_and_calls(build *b) {
    bool ok = true;
    for (size_t i = 0; ok && i < b->plan->shards.count; i++) {
        const finished_shard *shard = &b->shards[i];
        for (size_t j = 0; ok && j < shard->encoded->twin_count; j++) {
            const fl_function_entry *twin = &shard->encoded->twins[j];
            ok = fl_vec_push(&b->twins,
                             (table_entry){twin->start, shard->first_record + twin->record});
        }
        for (size_t j = 0; ok && j < shard->calls.count; j++) {
            const fl_call *call = &shard->calls.items[j];
            uint32_t string = fl_string_pool_hash(call->callee);
            ok = fl_string_pool_add(&b->pool, &call->callee, 1, &string) &&
                 fl_vec_push(
                     &b->calls,
                     (table_entry){call->return_address - b->plan->identity.link_address, string});
        }
    }
    return ok && fl_vec_sort(&b->twins) && fl_vec_sort(&b->calls);
}

static void describe_image(build *b) {
    const fl_plan *plan = b->plan;
    fl_put_str(&b->tables[FL_PART_NAME], plan->identity.name);
    fl_put_str(&b->tables[FL_PART_BUILD_ID], fl_bytes_as_str(plan->identity.build_id));
    for (size_t i = 0; i < plan->executable.count; i++) {
        put_integer(&b->tables[FL_PART_CODE_RANGES], plan->executable.items[i].start, 8);
        put_integer(&b->tables[FL_PART_CODE_RANGES], plan->executable.items[i].end, 8);
    }
}

static uint64_t padding_after(uint64_t size) {
    return -size & 7;
}

static uint64_t part_size(const build *b, size_t part) {
    if (part < FL_PART_RECORDS) {
        return b->tables[part].len;
    }
    return part == FL_PART_RECORDS ? b->records_size : b->block_table.len + b->blocks_size;
}

static void put_header(build *b, fl_buffer *out) {
    uint64_t parts[FL_PART_COUNT][2];
    /* The part with the age is short, and lies right after the table. */
    uint64_t age = b->plan->identity.age;
    uint64_t age_part[] = {FL_INDEX_HEADER_SIZE + sizeof parts + sizeof parts[0], sizeof age, age};
    size_t age_size = age ? sizeof age_part : 0;
    uint64_t size = FL_INDEX_HEADER_SIZE + sizeof parts + age_size;
    for (size_t part = 0; part < FL_PART_COUNT; part++) {
        parts[part][0] = size + padding_after(size);
        parts[part][1] = part_size(b, part);
        size = parts[part][0] + parts[part][1];
    }
    b->summary.size = size;
    const fl_identity *identity = &b->plan->identity;
    fl_put_raw(out, FL_INDEX_MAGIC, FL_INDEX_MAGIC_SIZE);
    put_integer(out, FL_INDEX_VERSION, 4);
    put_integer(out, identity->arch, 1);
    put_integer(out, identity->format, 1);
    put_integer(out, identity->features, 1);
    put_integer(out, b->start_size, 1);
    fl_put_raw(out, identity->id.bytes, sizeof identity->id.bytes);
    put_integer(out, identity->link_address, 8);
    put_integer(out, identity->image_size, 8);
    put_integer(out, size, 8);
    put_integer(out, b->page_shift, 2);
    put_integer(out, b->value_size, 2);
    put_integer(out, FL_PART_COUNT + (age != 0), 4);
    fl_put_raw(out, parts, sizeof parts);
    fl_put_raw(out, age_part, age_size);
}

/* Gathers small pieces in `pending`, and writes large ones from where they are. */
static void emit(fl_output_file *file, fl_buffer *pending, fl_str data) {
    if (pending->len + data.len >= WRITE_SIZE) {
        fl_output_file_write(file, fl_buffer_str(pending));
        pending->len = 0;
    }
    if (data.len >= WRITE_SIZE) {
        fl_output_file_write(file, data);
    } else {
        fl_put_str(pending, data);
    }
}

/* False when memory ran out, here or in making the tables. */
static bool emit_index(build *b, fl_output_file *file) {
    static const char zeros[8];
    fl_buffer pending = {0};
    bool complete = true;
    put_header(b, &pending);
    for (size_t part = 0; part < FL_PART_RECORDS; part++) {
        complete = complete && !b->tables[part].failed;
        emit(file, &pending, fl_buffer_str(&b->tables[part]));
        emit(file, &pending, (fl_str){zeros, padding_after(b->tables[part].len)});
    }
    for (size_t i = 0; i < b->plan->shards.count; i++) {
        emit(file, &pending, fl_bytes_as_str(b->shards[i].encoded->records));
    }
    emit(file, &pending, (fl_str){zeros, padding_after(b->records_size)});
    emit(file, &pending, fl_buffer_str(&b->block_table));
    for (size_t block = 0; block < fl_text_block_count(b->pool.text.len); block++) {
        emit(file, &pending, fl_string_pool_block(&b->pool, block));
    }
    fl_output_file_write(file, fl_buffer_str(&pending));
    complete = complete && !pending.failed;
    fl_buffer_free(&pending);
    return complete;
}

static bool build_into(build *b, unsigned threads, fl_output_file *file, fl_error *error) {
    if (!b->workers || !b->shards) {
        return fl_fail_memory(error);
    }
    fl_parallel_for(b->plan->shards.count, threads, encode_job, b);
    if (!choose_calls(b, threads)) {
        return fl_fail_memory(error);
    }
    if (!merge_shards(b, error)) {
        return false;
    }
    if (!gather_twins_and_calls(b) ||
        !fl_string_pool_pack(&b->pool, threads, &b->block_table, &b->blocks_size)) {
        return fl_fail_memory(error);
    }
    choose_sizes(b);
    place_strings(b);
    place_functions(b);
    place_table(b, FL_PART_TWINS, &b->twins);
    place_table(b, FL_PART_CALLS, &b->calls);
    describe_image(b);
    return emit_index(b, file) || fl_fail_memory(error);
}

bool fl_index_write(const fl_plan *plan, const char *path, unsigned threads,
                    fl_index_summary *summary, fl_error *error) {
    fl_output_file file;
    if (!fl_output_file_open(&file, path, error)) {
        return false;
    }
    threads = fl_thread_count(threads, plan->shards.count);
    build b = {.plan = plan,
               .workers = calloc(threads, sizeof(worker_state)),
               .shards = calloc(plan->shards.count + 1, sizeof(finished_shard)),
               .summary = {.damaged_units = plan->unreadable_units,
                           .has_dwarf_units = !plan->outline.unit_count}};
    bool built = build_into(&b, threads, &file, error);
    *summary = b.summary;
    for (unsigned i = 0; b.workers && i < threads; i++) {
        fl_shard_encoder_free(&b.workers[i].encoder);
        fl_map_free(&b.workers[i].callees.verdicts);
    }
    for (size_t part = 0; part < FL_PART_RECORDS; part++) {
        fl_buffer_free(&b.tables[part]);
    }
    fl_buffer_free(&b.block_table);
    fl_string_pool_free(&b.pool);
    fl_vec_free(&b.twins);
    fl_vec_free(&b.calls);
    fl_map_free(&b.folded_keys);
    free(b.workers);
    free(b.shards);
    if (!built) {
        fl_output_file_abandon(&file);
        return fl_fail_in(error, path);
    }
    return fl_output_file_commit(&file, error);
}
