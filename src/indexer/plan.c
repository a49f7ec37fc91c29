#include "indexer/plan.h"

#include "debuginfo/dwarf/coverage.h"
#include "debuginfo/format.h"
#include "debuginfo/formats.h"
#include "debuginfo/function_key.h"
#include "indexer/image_symbols.h"
#include "io/parallel.h"
#include "object/object.h"

/* Small enough that a first answer from a file with only symbols reads few of their names. */
enum { SYMBOLS_PER_SHARD = 1024 };
enum { NAMES_SAMPLED = 16, ALIASES_COMPARED = 16, SYMBOL_BYTES_WORTH_A_THREAD = 256 << 10 };
/* These are read side by side. */
enum { DWARF_PART, SYMBOLS_PART, PART_COUNT };

typedef struct {
    fl_plan *plan;
    size_t *shard_of_unit; /* plus 1 */
    size_t symbol_shard;   /* plus 1: the one being filled */
    size_t symbols_in_shard;
    size_t next_symbol;
} division;

fl_identity fl_identity_of(const fl_object *object, fl_str name) {
    fl_identity identity = {.id = object->id,
                            .age = object->age,
                            .arch = object->arch,
                            .format = object->format,
                            .link_address = object->link_address,
                            .name = name,
                            .build_id = object->build_id};
    identity.features = object->features | (fl_object_has_dwarf(object) ? FL_HAS_DEBUG_INFO : 0) |
                        (object->symbol_entries.len ? FL_HAS_SYMBOLS : 0) |
                        (fl_object_has_unwind_info(object) ? FL_HAS_UNWIND_INFO : 0);
    if (!fl_object_has_dwarf(object) && fl_seems_to_have_debug_map(object)) {
        identity.features |= FL_HAS_DEBUG_MAP;
    }
    for (size_t i = 0; i < object->segments.count; i++) {
        const fl_segment *segment = &object->segments.items[i];
        if (segment->address >= object->link_address && !fl_str_is(segment->name, "__DWARF")) {
            identity.image_size = fl_max(identity.image_size,
                                         segment->address - object->link_address + segment->size);
        }
    }
    return identity;
}

/* Creates the shard when `*shard_plus_one` is 0. */
static bool have_shard(fl_plan *plan, size_t *shard_plus_one, size_t unit_number) {
    if (!*shard_plus_one && fl_vec_push(&plan->shards, (fl_shard){.unit_number = unit_number})) {
        *shard_plus_one = plan->shards.count;
    }
    return *shard_plus_one != 0;
}

static bool add_region(fl_plan *plan, size_t *shard_plus_one, size_t unit_number, uint64_t start,
                       uint64_t end) {
    if (!have_shard(plan, shard_plus_one, unit_number)) {
        return false;
    }
    plan->shards.items[*shard_plus_one - 1].region_count++;
    return fl_vec_push(&plan->regions, (fl_range){start, end, *shard_plus_one - 1});
}

/* Code that no unit covers. It needs a region only from its first symbol on. */
static bool add_uncovered(division *d, uint64_t start, uint64_t end) {
    const fl_symbol_list *symbols = &d->plan->symbols.symbols;
    d->next_symbol = fl_symbol_table_seek_on(&d->plan->symbols, d->next_symbol, start);
    size_t at = d->next_symbol;
    while (at < symbols->count && symbols->items[at].address < end) {
        if (d->symbols_in_shard >= SYMBOLS_PER_SHARD) {
            d->symbol_shard = d->symbols_in_shard = 0;
        }
        start = symbols->items[at].address;
        uint64_t split = end;
        for (; at < symbols->count && symbols->items[at].address < end; at++) {
            const fl_symbol *symbol = &symbols->items[at];
            if (d->symbols_in_shard++ >= SYMBOLS_PER_SHARD && symbol->rank != FL_RANK_LABEL &&
                symbol->address > symbol[-1].address) {
                split = symbol->address;
                break;
            }
        }
        if (!add_region(d->plan, &d->symbol_shard, FL_NO_UNIT, start, split)) {
            return false;
        }
    }
    return true;
}

static bool divide_section(division *d, const fl_range *section, const fl_ranges *covered) {
    uint64_t at = section->start;
    d->next_symbol = 0;
    size_t next = fl_vec_count_up_to(covered, at);
    next -= next > 0 && covered->items[next - 1].end > at;
    for (; next < covered->count && covered->items[next].start < section->end; next++) {
        const fl_range *range = &covered->items[next];
        uint64_t start = fl_max(range->start, at);
        if (!add_uncovered(d, at, start)) {
            return false;
        }
        at = fl_min(range->end, section->end);
        if (!add_region(d->plan, &d->shard_of_unit[range->value], range->value, start, at)) {
            return false;
        }
    }
    return add_uncovered(d, at, section->end);
}

static bool group_regions(fl_plan *plan) {
    if (!fl_vec_reserve(&plan->shard_regions, plan->regions.count)) {
        return false;
    }
    for (size_t i = 0; i < plan->shards.count; i++) {
        fl_shard *shard = &plan->shards.items[i];
        shard->first_region = plan->shard_regions.count;
        plan->shard_regions.count += shard->region_count;
        shard->region_count = 0;
    }
    for (size_t i = 0; i < plan->regions.count; i++) {
        fl_shard *shard = &plan->shards.items[plan->regions.items[i].value];
        plan->shard_regions.items[shard->first_region + shard->region_count++] =
            plan->regions.items[i];
    }
    return true;
}

static bool add_outranked(division *d, const fl_ranges *claims) {
    for (size_t i = 0; i < claims->count; i++) {
        fl_range claim = claims->items[i];
        size_t *shard = &d->shard_of_unit[claim.value];
        if (!have_shard(d->plan, shard, claim.value) ||
            !fl_vec_push(&d->plan->outranked,
                         (fl_outranked_claim){*shard - 1, claim.start, claim.end})) {
            return false;
        }
    }
    return fl_vec_sort(&d->plan->outranked);
}

static bool read_map_coverage(const fl_debug_map *map, fl_coverage *coverage) {
    fl_ranges claims = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < map->functions.count; i++) {
        const fl_mapped_function *function = &map->functions.items[i];
        ok = fl_vec_push(&claims, (fl_range){function->address, function->address + function->size,
                                             fl_claim(0, function->object)});
    }
    ok = ok && fl_coverage_settle(coverage, &claims);
    fl_vec_free(&claims);
    return ok;
}

/* DWARF's is in `coverage` already, and is empty where these others apply. */
static bool read_coverage(fl_plan *plan, fl_coverage *coverage) {
    if (plan->outline.unit_count) {
        coverage->unreadable_count = plan->outline.unreadable_count;
        return fl_coverage_settle(coverage, &plan->outline.claims);
    }
    return !plan->debug_map.functions.count || read_map_coverage(&plan->debug_map, coverage);
}

static bool names_several_functions(const fl_plan *plan, size_t first) {
    const fl_symbol *symbols = plan->symbols.symbols.items;
    size_t end = fl_min(plan->symbols.symbols.count, first + ALIASES_COMPARED);
    for (size_t i = first + 1; i < end && symbols[i].address == symbols[first].address; i++) {
        if (fl_function_key(fl_plan_symbol_name(plan, &symbols[i])) !=
            fl_function_key(fl_plan_symbol_name(plan, &symbols[first]))) {
            return true;
        }
    }
    return false;
}

/* GNU's linker points each unit's copy of an inline function at the one that it kept. That is no
 * folding, so in ELF only the starts that have symbols of several functions count. */
static bool keep_contested(fl_plan *plan, fl_ranges *claimed_twice) {
    if (plan->identity.format != FL_OBJECT_ELF) {
        plan->contested = *claimed_twice;
        *claimed_twice = (fl_ranges){0};
    }
    const fl_symbol_list *symbols = &plan->symbols.symbols;
    for (size_t i = 0; i < claimed_twice->count; i++) {
        const fl_range *range = &claimed_twice->items[i];
        for (size_t at = fl_symbol_table_seek(&plan->symbols, range->start);
             at < symbols->count && symbols->items[at].address < range->end; at++) {
            uint64_t address = symbols->items[at].address;
            bool is_first = at == 0 || symbols->items[at - 1].address < address;
            if (is_first && names_several_functions(plan, at) &&
                !fl_vec_push(&plan->contested, (fl_range){address, address + 1, 0})) {
                return false;
            }
        }
    }
    return true;
}

static bool divide(fl_plan *plan, fl_coverage *coverage) {
    size_t unit_count =
        plan->dwarf.units.headers.count + plan->debug_map.objects.count + plan->outline.unit_count;
    const fl_ranges *code = plan->outline.code.count ? &plan->outline.code : &plan->dwarf.code;
    division d = {.plan = plan, .shard_of_unit = calloc(unit_count + 1, sizeof(size_t))};
    bool ok = d.shard_of_unit && read_coverage(plan, coverage);
    for (size_t i = 0; ok && i < code->count; i++) {
        ok = divide_section(&d, &code->items[i], &coverage->ranges);
    }
    ok =
        ok && add_outranked(&d, &coverage->outranked) && keep_contested(plan, &coverage->contested);
    plan->unreadable_units = coverage->unreadable_count;
    free(d.shard_of_unit);
    return ok && group_regions(plan);
}

/* Bitcode builds hide nearly all names, so a sample spares reading them all. */
static bool lacks_hidden_names(const fl_plan *plan) {
    const fl_symbol_list *symbols = &plan->symbols.symbols;
    for (size_t i = 0; i < symbols->count; i += symbols->count / NAMES_SAMPLED + 1) {
        if (fl_symbol_table_name(&plan->symbols, &symbols->items[i]).len &&
            !fl_plan_symbol_name(plan, &symbols->items[i]).len) {
            return true;
        }
    }
    fl_cursor strings = fl_dwarf_cursor(&plan->dwarf, FL_DEBUG_STR, 0);
    for (size_t i = 0; i < NAMES_SAMPLED; i++) {
        fl_str text = fl_read_cstring(&strings);
        if (text.len && !fl_reveal_string(&plan->dwarf.hidden_names, text).len) {
            return true;
        }
    }
    return false;
}

static bool read_symbols(fl_plan *plan, const fl_object *debug, const fl_object *image,
                         fl_error *error) {
    plan->format = fl_debug_format_of(debug->format);
    if (!plan->format) {
        return fl_image_symbols_read(&plan->symbols, debug, image) || fl_fail_memory(error);
    }
    fl_outline *outline = &plan->outline;
    bool ok = plan->format->open(debug, outline, error);
    plan->symbols = outline->symbols;
    outline->symbols = (fl_symbol_table){0};
    return ok;
}

static bool find_executable(fl_plan *plan, const fl_object *image) {
    return plan->outline.code.count ? fl_ranges_flatten(&plan->outline.code, &plan->executable)
                                    : fl_object_executable_segments(image, &plan->executable);
}

typedef struct {
    fl_plan *plan;
    const fl_plan_inputs *inputs;
    const fl_object *image;
    fl_coverage coverage;
    bool is_read[PART_COUNT];
    fl_error errors[PART_COUNT];
} opening;

static bool read_dwarf(opening *o, fl_error *error) {
    fl_plan *plan = o->plan;
    const fl_plan_inputs *inputs = o->inputs;
    if (!fl_dwarf_open(&plan->dwarf, inputs->debug, error) ||
        (inputs->supplement && !fl_dwarf_open(&plan->supplement, inputs->supplement, error))) {
        return false;
    }
    plan->dwarf.supplement = inputs->supplement ? &plan->supplement : NULL;
    return (fl_hidden_names_read(&plan->dwarf.hidden_names, inputs->symbol_map) &&
            fl_dwarf_coverage_read(&plan->dwarf, &o->coverage)) ||
           fl_fail_memory(error);
}

static void read_part(void *context, unsigned worker, size_t part) {
    (void)worker;
    opening *o = context;
    o->is_read[part] = part == DWARF_PART
                           ? read_dwarf(o, &o->errors[part])
                           : read_symbols(o->plan, o->inputs->debug, o->image, &o->errors[part]);
}

static bool read_and_divide(opening *o, fl_error *error) {
    const fl_object *debug = o->inputs->debug;
    bool has_dwarf = fl_object_has_dwarf(debug);
    bool is_large = has_dwarf && debug->symbol_entries.len >= SYMBOL_BYTES_WORTH_A_THREAD;
    fl_parallel_for(PART_COUNT, is_large ? fl_thread_count(0, PART_COUNT) : 1, read_part, o);
    for (size_t part = 0; part < PART_COUNT; part++) {
        if (!o->is_read[part]) {
            return fl_fail(error, "%s", o->errors[part].message);
        }
    }
    return ((has_dwarf || o->inputs->ignores_debug_map ||
             fl_debug_map_read(&o->plan->debug_map, o->image)) &&
            divide(o->plan, &o->coverage) && find_executable(o->plan, o->image)) ||
           fl_fail_memory(error);
}

/* A debug map's object files have not been opened, so their size is not known. */
static uint64_t max_text_size(const fl_plan *plan, const fl_plan_inputs *inputs) {
    uint64_t input_size = plan->dwarf.size + plan->supplement.size + plan->symbols.names.len +
                          plan->symbols.recovered_names.len + inputs->debug->contents.len +
                          inputs->symbol_map.len;
    return plan->debug_map.functions.count ? UINT64_MAX : fl_max_text_size(input_size);
}

bool fl_plan_open(fl_plan *plan, const fl_plan_inputs *inputs, fl_error *error) {
    const fl_object *image = inputs->binary ? inputs->binary : inputs->debug;
    *plan = (fl_plan){.identity = fl_identity_of(image, inputs->name), .path = inputs->path};
    plan->identity.features |= fl_identity_of(inputs->debug, inputs->name).features;
    opening o = {.plan = plan, .inputs = inputs, .image = image};
    bool is_divided = read_and_divide(&o, error);
    fl_coverage_free(&o.coverage);
    if (!is_divided) {
        return false;
    }
    plan->max_text_size = max_text_size(plan, inputs);
    plan->identity.features &= ~(unsigned)FL_HAS_DEBUG_MAP;
    plan->identity.features |=
        (plan->debug_map.functions.count ? FL_HAS_DEBUG_INFO | FL_HAS_DEBUG_MAP : 0) |
        (lacks_hidden_names(plan) ? FL_HAS_HIDDEN_NAMES : 0);
    for (size_t i = 0; i < plan->executable.count; i++) {
        plan->executable.items[i].start -= image->link_address;
        plan->executable.items[i].end -= image->link_address;
    }
    return true;
}

void fl_plan_close(fl_plan *plan) {
    fl_dwarf_close(&plan->dwarf);
    fl_dwarf_close(&plan->supplement);
    fl_symbol_table_free(&plan->symbols);
    fl_vec_free(&plan->executable);
    fl_vec_free(&plan->regions);
    fl_vec_free(&plan->shard_regions);
    fl_vec_free(&plan->shards);
    fl_vec_free(&plan->contested);
    fl_vec_free(&plan->outranked);
    fl_debug_map_free(&plan->debug_map);
    if (plan->outline.state) {
        plan->format->close(plan->outline.state);
    }
    fl_vec_free(&plan->outline.claims);
    fl_vec_free(&plan->outline.code);
}

fl_str fl_plan_symbol_name(const fl_plan *plan, const fl_symbol *symbol) {
    return fl_reveal_symbol(&plan->dwarf.hidden_names,
                            fl_symbol_table_name(&plan->symbols, symbol));
}

fl_range fl_plan_part_at(const fl_plan *plan, const fl_range *region, uint64_t address) {
    const fl_symbol_list *symbols = &plan->symbols.symbols;
    const size_t next = fl_vec_count_up_to(symbols, address);
    fl_range part = *region;
    for (size_t at = next; at > 0 && symbols->items[at - 1].address > part.start; at--) {
        if (symbols->items[at - 1].rank != FL_RANK_LABEL) {
            part.start = symbols->items[at - 1].address;
        }
    }
    for (size_t at = next; at < symbols->count && symbols->items[at].address < part.end; at++) {
        if (symbols->items[at].rank != FL_RANK_LABEL) {
            part.end = symbols->items[at].address;
        }
    }
    return part;
}

bool fl_plan_is_in_shard(const fl_plan *plan, uint64_t address, size_t shard) {
    const fl_range *region = fl_ranges_find(&plan->regions, address);
    return region && region->value == shard;
}

bool fl_plan_is_contested(const fl_plan *plan, uint64_t address) {
    return fl_ranges_find(&plan->contested, address) != NULL;
}
