#include "support/debug_files.h"

#include "base/file.h"
#include "indexer/names_writer.h"
#include "indexer/on_demand.h"
#include "indexer/writer.h"
#include "object/elf.h"
#include "store/unwind_tables.h"
#include "support/target.h"

#include <stdio.h>
#include <unistd.h>

enum { REGIONS_SAMPLED = 4, OFFSETS_PER_REGION = 6 };

static uint64_t digest_text(uint64_t digest, fl_str text) {
    fuzz_touch(text);
    /* A string ends at its first NUL once it is stored. */
    return digest * 31 + fl_str_hash(fl_str_take(text, fl_str_find_char(text, '\0')));
}

uint64_t fuzz_read_match(fl_match *match) {
    uint64_t digest = digest_text(match->function_offset + 1, fl_match_function(match));
    for (fl_str alias; fl_match_next_alias(match, &alias);) {
        digest = digest_text(digest, alias);
    }
    for (fl_level level; fl_match_next(match, &level);) {
        digest = digest_text(digest_text(digest + level.line, level.symbol), level.path);
    }
    return digest;
}

static void add_twin(void *digest, const fl_match *twin) {
    fl_match copy = *twin;
    *(uint64_t *)digest += fuzz_read_match(&copy);
}

uint64_t fuzz_read_index_at(const fl_index *index, uint64_t offset) {
    fuzz_touch(fl_index_callee(index, offset));
    fl_match match;
    if (!fl_index_find(index, offset, &match)) {
        return 0;
    }
    uint64_t digest = fuzz_read_match(&match);
    fl_index_visit_twins(index, match.function_offset, offset, add_twin, &digest);
    return digest;
}

static uint64_t read_on_demand_at(fl_on_demand *on_demand, uint64_t offset) {
    fl_match match;
    if (!fl_on_demand_find(on_demand, offset, &match)) {
        return 0;
    }
    uint64_t digest = fuzz_read_match(&match);
    fl_on_demand_visit_twins(on_demand, match.function_offset, offset, add_twin, &digest);
    if (match.is_folded) {
        fuzz_touch(fl_on_demand_callee(on_demand, offset));
    }
    return digest;
}

static void compare(const fl_plan *plan, const fl_index *index) {
    fl_on_demand *on_demand = fl_on_demand_create(plan);
    for (size_t i = 0; i < plan->regions.count; i += plan->regions.count / REGIONS_SAMPLED + 1) {
        fl_range region = plan->regions.items[i];
        uint64_t stride = (region.end - region.start) / OFFSETS_PER_REGION;
        for (size_t j = 0; j < OFFSETS_PER_REGION; j++) {
            uint64_t offset = region.start + j * stride - plan->identity.link_address;
            assert(read_on_demand_at(on_demand, offset) == fuzz_read_index_at(index, offset));
        }
    }
    fl_on_demand_destroy(on_demand);
}

/* This decodes one function. Damage in another can put that one's inlined calls at the same
 * address, so the answer need not be the index's. */
static void give_first_answer(const fl_plan *plan) {
    fl_range region = plan->regions.items[plan->regions.count / 2];
    uint64_t offset = region.start + (region.end - region.start) / 2 - plan->identity.link_address;
    fl_on_demand *on_demand = fl_on_demand_create(plan);
    fl_on_demand_prepare(on_demand, &offset, 1);
    fl_match match;
    if (fl_on_demand_find(on_demand, offset, &match)) {
        fuzz_read_match(&match);
    }
    fl_on_demand_destroy(on_demand);
}

void fuzz_index_plan(const fl_plan *plan) {
    if (plan->regions.count && plan->dwarf.units.headers.count) {
        give_first_answer(plan);
    }
    char path[64];
    snprintf(path, sizeof path, "/dev/shm/faultline-fuzz-%ld", (long)getpid());
    if (!fl_index_write(plan, path, 1, &(fl_index_summary){0}, NULL)) {
        return;
    }
    static fl_buffer file; /* making its room anew would take most of the time */
    file.len = 0;
    fl_index index;
    bool is_readable = fl_file_read(path, SIZE_MAX / 2, &file, NULL) && unlink(path) == 0 &&
                       fl_index_open(fl_str_as_bytes(fl_buffer_str(&file)), &index, NULL) &&
                       fl_index_text_reserve(&index.text);
    assert(is_readable);
    compare(plan, &index);
    fl_index_text_release(&index.text);
}

void fuzz_index_files(const fl_plan_inputs *inputs) {
    fl_plan plan;
    if (fl_plan_open(&plan, inputs, NULL)) {
        fuzz_index_plan(&plan);
        fl_names_index_write(&plan, "/dev/null", &(size_t){0}, NULL);
    }
    fl_plan_close(&plan);
}

void fuzz_index_object(const fl_object *object) {
    fuzz_index_files(&(fl_plan_inputs){
        .debug = object, .name = FL_STR("input"), .path = "input", .ignores_debug_map = true});
}

static void read_links(const fl_object *object) {
    fl_str name;
    fl_bytes build_id;
    if (fl_elf_debug_link(object, &name, &(uint32_t){0})) {
        fuzz_touch(name);
    }
    if (fl_elf_supplement_link(object, &name, &build_id)) {
        fuzz_touch(name);
        fuzz_touch(fl_bytes_as_str(build_id));
    }
}

static void use_image(fl_bytes image) {
    fl_debug_file file;
    if (fl_debug_file_open(&file, image, FL_STR("input"), NULL) && !file.is_index &&
        fl_debug_file_check(&file, NULL)) {
        fuzz_touch(fl_bytes_as_str(file.identity.build_id));
        fl_debug_file_symbol_count(&file);
        read_links(&file.object);
        fuzz_index_object(&file.object);
        fl_made_tables made;
        fl_tables_make(&made, &file, NULL);
        fl_made_tables_free(&made);
    }
    fl_debug_file_close(&file);
}

void fuzz_debug_file(fl_bytes contents) {
    fl_slices slices;
    bool has_images = fl_object_slices(contents, &slices, NULL);
    for (size_t i = 0; has_images && i < slices.count; i++) {
        use_image(slices.items[i]);
    }
}
