#include "indexer/assembly.h"

#include "io/parallel.h"

enum { FUNCTIONS_PER_PAGE = 4, WRITE_SIZE = 1 << 20 };

typedef struct {
    fl_index_contents *in;
    fl_output_file *file;
    fl_buffer pending;                 /* small pieces, until they are worth a write */
    fl_buffer tables[FL_PART_RECORDS]; /* every part that comes before the records */
    fl_buffer block_table;             /* which starts the strings */
    unsigned start_size, value_size, page_shift;
    uint64_t blocks_size, size;
} assembly;

static void put_integer(fl_buffer *out, uint64_t value, size_t size) {
    if (fl_buffer_reserve(out, sizeof value)) {
        memcpy(out->data + out->len, &value, sizeof value);
        out->len += size;
    }
}

static void place_shards(assembly *a) {
    size_t string_count = 0;
    for (size_t i = 0; i < a->in->plan->shards.count; i++) {
        const fl_encoded_shard *encoded = a->in->shards[i].encoded;
        put_integer(&a->tables[FL_PART_SHARDS], string_count, 4);
        put_integer(&a->tables[FL_PART_SHARDS], encoded->language, 1);
        put_integer(&a->tables[FL_PART_SHARDS], encoded->is_damaged ? FL_SHARD_DAMAGED : 0, 3);
        string_count += encoded->string_count;
    }
}

static unsigned bytes_for(uint64_t largest) {
    return 8 - (unsigned)__builtin_clzll(largest | 1) / 8;
}

/* Fields are as narrow as their largest values allow. */
static void choose_sizes(assembly *a) {
    const fl_plan *plan = a->in->plan;
    uint64_t span =
        plan->regions.count ? fl_vec_last(&plan->regions)->end - plan->identity.link_address : 0;
    a->start_size = bytes_for(span);
    a->value_size = bytes_for(fl_max(a->in->records_size, a->in->pool.text.len));
    while (span >> a->page_shift > a->in->function_count / FUNCTIONS_PER_PAGE + 1) {
        a->page_shift++;
    }
}

static void place_strings(assembly *a) {
    for (size_t i = 0; i < a->in->plan->shards.count; i++) {
        const fl_finished_shard *shard = &a->in->shards[i];
        for (size_t j = 0; j < shard->encoded->string_count; j++) {
            put_integer(&a->tables[FL_PART_STRING_OFFSETS], shard->string_hashes[j], a->value_size);
        }
    }
}

/* Regions are sorted and each belongs to one shard, so their order is the functions' order. */
static void place_functions(assembly *a) {
    const fl_plan *plan = a->in->plan;
    uint64_t link_address = plan->identity.link_address;
    fl_buffer *pages = &a->tables[FL_PART_PAGES];
    fl_buffer *functions = &a->tables[FL_PART_FUNCTIONS];
    uint64_t next_page = 0;
    size_t placed = 0;
    for (size_t i = 0; i < plan->regions.count; i++) {
        fl_finished_shard *shard = &a->in->shards[plan->regions.items[i].value];
        for (; shard->functions_placed < shard->encoded->function_count; placed++) {
            const fl_function_entry *entry = &shard->encoded->functions[shard->functions_placed];
            if (entry->start >= plan->regions.items[i].end - link_address) {
                break;
            }
            for (; next_page <= entry->start >> a->page_shift && !pages->failed; next_page++) {
                put_integer(pages, placed, 4);
            }
            put_integer(functions, entry->start, a->start_size);
            put_integer(functions, shard->first_record + entry->record, a->value_size);
            shard->functions_placed++;
        }
    }
    put_integer(pages, placed, 4);
}

static void place_table(assembly *a, fl_index_part part, const fl_index_table *entries) {
    for (size_t i = 0; i < entries->count; i++) {
        put_integer(&a->tables[part], entries->items[i].start, a->start_size);
        put_integer(&a->tables[part], entries->items[i].value, a->value_size);
    }
}

static void describe_image(assembly *a) {
    const fl_plan *plan = a->in->plan;
    fl_put_str(&a->tables[FL_PART_NAME], plan->identity.name);
    fl_put_str(&a->tables[FL_PART_BUILD_ID], fl_bytes_as_str(plan->identity.build_id));
    for (size_t i = 0; i < plan->executable.count; i++) {
        put_integer(&a->tables[FL_PART_CODE_RANGES], plan->executable.items[i].start, 8);
        put_integer(&a->tables[FL_PART_CODE_RANGES], plan->executable.items[i].end, 8);
    }
}

static uint64_t padding_after(uint64_t size) {
    return -size & 7;
}

static uint64_t part_size(const assembly *a, size_t part) {
    if (part < FL_PART_RECORDS) {
        return a->tables[part].len;
    }
    return part == FL_PART_RECORDS ? a->in->records_size : a->block_table.len + a->blocks_size;
}

static void put_header(assembly *a, fl_buffer *out) {
    uint64_t parts[FL_PART_COUNT][2];
    /* The part with the age is short, and lies right after the table. */
    uint64_t age = a->in->plan->identity.age;
    uint64_t age_part[] = {FL_INDEX_HEADER_SIZE + sizeof parts + sizeof parts[0], sizeof age, age};
    size_t age_size = age ? sizeof age_part : 0;
    uint64_t size = FL_INDEX_HEADER_SIZE + sizeof parts + age_size;
    for (size_t part = 0; part < FL_PART_COUNT; part++) {
        parts[part][0] = size + padding_after(size);
        parts[part][1] = part_size(a, part);
        size = parts[part][0] + parts[part][1];
    }
    a->size = size;
    const fl_identity *identity = &a->in->plan->identity;
    fl_put_raw(out, FL_INDEX_MAGIC, FL_INDEX_MAGIC_SIZE);
    put_integer(out, FL_INDEX_VERSION, 4);
    put_integer(out, identity->arch, 1);
    put_integer(out, identity->format, 1);
    put_integer(out, identity->features, 1);
    put_integer(out, a->start_size, 1);
    fl_put_raw(out, identity->id.bytes, sizeof identity->id.bytes);
    put_integer(out, identity->link_address, 8);
    put_integer(out, identity->image_size, 8);
    put_integer(out, size, 8);
    put_integer(out, a->page_shift, 2);
    put_integer(out, a->value_size, 2);
    put_integer(out, FL_PART_COUNT + (age != 0), 4);
    fl_put_raw(out, parts, sizeof parts);
    fl_put_raw(out, age_part, age_size);
}

static void flush(assembly *a) {
    fl_output_file_write(a->file, fl_buffer_str(&a->pending));
    a->pending.len = 0;
}

/* Large pieces are written from where they are. */
static void emit(assembly *a, fl_str data) {
    if (a->pending.len + data.len >= WRITE_SIZE) {
        flush(a);
    }
    if (data.len >= WRITE_SIZE) {
        fl_output_file_write(a->file, data);
    } else {
        fl_put_str(&a->pending, data);
    }
}

/* All that comes before the strings. */
static void emit_front(assembly *a) {
    static const char zeros[8];
    put_header(a, &a->pending);
    for (size_t part = 0; part < FL_PART_RECORDS; part++) {
        emit(a, fl_buffer_str(&a->tables[part]));
        emit(a, (fl_str){zeros, padding_after(a->tables[part].len)});
    }
    for (size_t i = 0; i < a->in->plan->shards.count; i++) {
        emit(a, fl_bytes_as_str(a->in->shards[i].encoded->records));
    }
    emit(a, (fl_str){zeros, padding_after(a->in->records_size)});
}

static void emit_strings(assembly *a) {
    emit(a, fl_buffer_str(&a->block_table));
    for (size_t block = 0; block < fl_text_block_count(a->in->pool.text.len); block++) {
        emit(a, fl_string_pool_block(&a->in->pool, block));
    }
    flush(a);
}

static void make_tables(assembly *a) {
    choose_sizes(a);
    place_shards(a);
    place_strings(a);
    place_functions(a);
    place_table(a, FL_PART_TWINS, &a->in->twins);
    place_table(a, FL_PART_CALLS, &a->in->calls);
    describe_image(a);
}

/* One thread makes the front while the others pack. Its header then lacks the strings' size, so it
 * is written early only where that can be put right. */
static void assemble_job(void *context, unsigned worker, size_t job) {
    (void)worker;
    assembly *a = context;
    if (job > 0) {
        fl_string_pool_pack(&a->in->pool, job - 1);
        return;
    }
    make_tables(a);
    if (fl_output_file_can_rewind(a->file)) {
        emit_front(a);
    }
}

static void finish(assembly *a) {
    a->blocks_size = fl_string_pool_put_table(&a->in->pool, &a->block_table);
    if (fl_output_file_can_rewind(a->file)) {
        emit_strings(a);
        fl_output_file_rewind(a->file);
        put_header(a, &a->pending);
        flush(a);
    } else {
        emit_front(a);
        emit_strings(a);
    }
}

bool fl_index_assemble(fl_index_contents *contents, unsigned threads, fl_output_file *file,
                       uint64_t *size) {
    size_t batch_count = 0;
    if (!fl_string_pool_start_packing(&contents->pool, &batch_count)) {
        return false;
    }
    assembly a = {.in = contents, .file = file};
    fl_parallel_for(1 + batch_count, fl_thread_count(threads, batch_count), assemble_job, &a);
    finish(&a);
    bool complete = !a.pending.failed && !a.block_table.failed;
    for (size_t part = 0; part < FL_PART_RECORDS; part++) {
        complete = complete && !a.tables[part].failed;
        fl_buffer_free(&a.tables[part]);
    }
    fl_buffer_free(&a.block_table);
    fl_buffer_free(&a.pending);
    *size = a.size;
    return complete;
}
