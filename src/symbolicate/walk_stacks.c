#include "symbolicate/walk_stacks.h"

#include "stackwalk/walker.h"

typedef struct {
    fl_image_map *map;
    const fl_unwind_tables **tables; /* of each image; NULL until it is met */
    fl_process process;
    FL_VEC(fl_frame) frames;
} walk;

static const fl_range *image_at(const walk *w, uint64_t address) {
    const fl_range *range = fl_ranges_find(&w->map->by_address, address);
    return range && w->map->report->images.items[range->value - 1].size ? range : NULL;
}

static fl_debug_status status_of(const fl_unwind_finding *finding) {
    if (fl_has_unwind_tables(&finding->tables)) {
        return FL_DEBUG_FOUND;
    }
    switch (finding->fetched ? finding->fetched->status : FL_FETCH_MISSING) {
    case FL_FETCH_MALFORMED:
        return FL_DEBUG_MALFORMED;
    case FL_FETCH_FAILED:
        return FL_DEBUG_FETCHING_FAILED;
    case FL_FETCH_TIMED_OUT:
        return FL_DEBUG_TIMEOUT;
    default:
        return finding->is_malformed ? FL_DEBUG_MALFORMED : FL_DEBUG_MISSING;
    }
}

static const fl_candidate *chosen_of(const fl_fetch_result *fetched) {
    for (size_t i = 0; fetched && i < fetched->candidate_count; i++) {
        if (fetched->candidates[i].is_chosen) {
            return &fetched->candidates[i];
        }
    }
    return NULL;
}

static const fl_unwind_tables *tables_at(void *context, uint64_t address, uint64_t *image_start) {
    walk *w = context;
    fl_report *report = w->map->report;
    const fl_range *range = image_at(w, address);
    if (!range) {
        return NULL;
    }
    const fl_unwind_tables **tables = &w->tables[range->value - 1];
    if (!*tables) {
        fl_image *image = &report->images.items[range->value - 1];
        fl_unwind_finding finding = fl_image_map_find_unwind(w->map, image);
        image->unwind_status = status_of(&finding);
        image->unwind_source = chosen_of(finding.fetched);
        *tables = fl_arena_copy(&report->arena, &finding.tables, 1, sizeof finding.tables);
        fl_report_stored(report, *tables != NULL);
    }
    *image_start = range->start;
    return *tables;
}

static bool may_have_function(void *context, uint64_t address) {
    walk *w = context;
    const fl_range *range = image_at(w, address);
    const fl_symbols *symbols = fl_image_map_state(w->map, (uint32_t)range->value)->finding.symbols;
    return !symbols || fl_symbols_find(symbols, address - range->start, &(fl_match){0});
}

/* Pointer authentication signs above the bits that addresses need: 47, unless an image is higher.
 */
static uint64_t signature_bits_of(const fl_ranges *images) {
    uint64_t bits = UINT64_MAX << 47;
    while (images->count && fl_vec_last(images)->start & bits) {
        bits <<= 1;
    }
    return bits;
}

static fl_registers registers_of(const walk *w, const fl_stack *stack) {
    fl_registers registers = {.arch = w->process.cpu->arch};
    for (size_t i = 0; i < stack->register_count; i++) {
        const fl_register *given = &w->map->report->registers.items[stack->first_register + i];
        unsigned number = fl_cpu_register(w->process.cpu, given->name);
        if (number < FL_REGISTER_LIMIT) {
            fl_registers_set(&registers, number, given->value);
        }
    }
    return registers;
}

static bool add_callers(walk *w, const fl_stack *stack) {
    const fl_cpu *cpu = w->process.cpu;
    fl_walker walker = {&w->process, stack->memory, registers_of(w, stack), FL_TRUST_CONTEXT, 0};
    if (!fl_registers_has(&walker.registers, cpu->pc) ||
        !fl_registers_has(&walker.registers, cpu->sp)) {
        return true;
    }
    tables_at(w, walker.registers.values[cpu->pc], &(uint64_t){0});
    for (size_t count = 1; stack->memory.bytes.len && count < FL_MAX_WALKED_FRAMES &&
                           w->frames.count < FL_MAX_FRAMES / 2 && fl_walker_advance(&walker);
         count++) {
        fl_frame frame = {.address = walker.registers.values[cpu->pc],
                          .trust = (uint8_t)walker.trust,
                          .step =
                              walker.registers.is_after_call ? FL_STEP_BY_POSITION : FL_STEP_NONE};
        if (!fl_vec_push(&w->frames, frame)) {
            return false;
        }
    }
    return true;
}

static bool rebuild_stack(walk *w, fl_stack *stack) {
    const fl_frame *given = fl_stack_frames(w->map->report, stack);
    size_t first = w->frames.count;
    bool ok = true;
    for (size_t i = 0; ok && i < stack->frame_count; i++) {
        ok = fl_vec_push(&w->frames, given[i]);
    }
    if (ok && stack->frame_count == 1 && given->trust == FL_TRUST_CONTEXT) {
        ok = add_callers(w, stack);
    }
    stack->first_frame = first;
    stack->frame_count = w->frames.count - first;
    return ok;
}

void fl_walk_stacks(fl_image_map *map) {
    fl_report *report = map->report;
    walk w = {.map = map,
              .tables = (const fl_unwind_tables **)fl_arena_zeroed(
                  &report->arena, report->images.count, sizeof *w.tables),
              .process = {.cpu = fl_cpu_of(report->arch),
                          .os = report->dump.os,
                          .tables_at = tables_at,
                          .may_have_function = may_have_function,
                          .context = &w}};
    if (!w.process.cpu || !fl_report_stored(report, w.tables != NULL)) {
        return;
    }
    if (w.process.cpu->arch == FL_ARCH_ARM64) {
        w.process.signature_bits = signature_bits_of(&map->by_address);
    }
    for (size_t i = 0; i < report->stacks.count; i++) {
        fl_report_stored(report, rebuild_stack(&w, &report->stacks.items[i]));
    }
    fl_vec_free(&report->frames);
    report->frames.items = w.frames.items;
    report->frames.count = w.frames.count;
    report->frames.capacity = w.frames.capacity;
}
