#include "indexer/shard_encoder.h"

#include "debuginfo/function_key.h"

#define MAX_FUNCTION_SIZE (UINT32_MAX - 3)

enum { MAX_STUB_NAME = 64 << 10 }; /* each is a copy */

/* A shard's addresses are visited in ascending order, so these positions only move forward. */
typedef struct {
    fl_shard_encoder *encoder;
    const fl_plan *plan;
    const fl_ranges *spans;
    const fl_line_rows *rows;
    size_t span;     /* the first that ends after the current address */
    size_t next_row; /* the first that starts after it */
    size_t symbol;   /* the first at or after it */
} sweep;

/* Appends the stretches of [at, end), all in one scope, to those of the function at `start`. */
static bool add_stretches(sweep *s, uint64_t start, uint64_t at, uint64_t end, uint32_t scope) {
    const fl_line_rows *rows = s->rows;
    size_t next = s->next_row;
    while (at < end) {
        while (next < rows->count && rows->items[next].address <= at) {
            next++;
        }
        fl_line_row row = next ? rows->items[next - 1] : (fl_line_row){0};
        at = next < rows->count ? fl_min(rows->items[next].address, end) : end;
        fl_stretch stretch = {(uint32_t)(at - start), scope, row.file, row.line};
        if (!fl_vec_push(&s->encoder->stretches, stretch)) {
            return false;
        }
    }
    s->next_row = next;
    return true;
}

static bool note_folded(sweep *s, uint32_t name) {
    return fl_vec_push(&s->encoder->folded_keys,
                       fl_function_key(s->encoder->info.strings.items[name]));
}

/* Adds the aliases, unless all that they say is the function's own name. */
static bool add_aliases(sweep *s, fl_function_draft *draft) {
    const fl_aliases *aliases = &s->encoder->aliases;
    fl_unit_info *info = &s->encoder->info;
    fl_str own = info->strings.items[draft->name];
    bool has_others = aliases->names.count > 1 || (aliases->names.count && draft->is_folded &&
                                                   !fl_aliases_find(aliases, own).len);
    draft->first_alias = (uint32_t)info->strings.count;
    draft->alias_count = has_others ? (uint32_t)aliases->names.count : 0;
    draft->is_folded |= has_others;
    for (uint32_t i = 0; i < draft->alias_count; i++) {
        if (!fl_vec_push(&info->strings, aliases->names.items[i]) ||
            !note_folded(s, draft->first_alias + i)) {
            return false;
        }
    }
    return !draft->is_folded || note_folded(s, draft->name);
}

/* The compiler cut such a function out of several others, so no line is its own. */
static void drop_outlined_lines(sweep *s, uint32_t name) {
    fl_shard_encoder *encoder = s->encoder;
    if (fl_str_starts(encoder->info.strings.items[name], "OUTLINED_FUNCTION_")) {
        encoder->stretches.items[0] =
            (fl_stretch){.end = fl_vec_last(&encoder->stretches)->end, .scope = FL_NO_SCOPE};
        encoder->stretches.count = 1;
    }
}

static bool write_record(sweep *s, uint64_t start, fl_function_draft *draft, bool is_twin) {
    fl_shard_encoder *encoder = s->encoder;
    fl_function_entry entry = {start - s->plan->identity.link_address, encoder->writer.records.len};
    drop_outlined_lines(s, draft->name);
    draft->stretches = encoder->stretches.items;
    draft->stretch_count = encoder->stretches.count;
    return (is_twin ? fl_vec_push(&encoder->twins, entry)
                    : fl_vec_push(&encoder->functions, entry)) &&
           fl_record_writer_add(&encoder->writer, draft);
}

/* Uses up the aliases that were read for it, if any. */
static bool write_function(sweep *s, uint64_t start, fl_function_draft draft) {
    bool ok = add_aliases(s, &draft) && write_record(s, start, &draft, false);
    s->encoder->aliases.names.count = 0;
    return ok;
}

/* The address of the first symbol at or after `address`, where the sweep then stands. */
static uint64_t next_symbol(sweep *s, uint64_t address) {
    const fl_symbol_list *symbols = &s->plan->symbols.symbols;
    while (s->symbol < symbols->count && symbols->items[s->symbol].address < address) {
        s->symbol++;
    }
    return s->symbol < symbols->count ? symbols->items[s->symbol].address : UINT64_MAX;
}

static bool add_string(sweep *s, fl_str text, uint32_t *place) {
    *place = text.len ? (uint32_t)s->encoder->info.strings.count : 0;
    return !text.len || fl_vec_push(&s->encoder->info.strings, text);
}

/* Chooses among the symbols where the sweep stands, and moves past them. Their aliases are read
 * when there are several, or when the code is known to be folded. */
static bool choose_symbol(sweep *s, fl_str preferred, bool is_folded, fl_symbol_choice *choice) {
    size_t first = s->symbol;
    fl_aliases *aliases = &s->encoder->aliases;
    *choice = fl_symbol_table_choose(&s->plan->symbols, &s->symbol, preferred);
    choice->name = fl_reveal_symbol(&s->plan->dwarf.hidden_names, choice->name);
    const fl_symbol *symbols = s->plan->symbols.symbols.items;
    size_t named = 0;
    for (size_t i = first; i < s->symbol; i++) {
        named += symbols[i].name_offset != 0;
    }
    if ((named > 1 || is_folded) && !fl_aliases_read(aliases, s->plan, first)) {
        return false;
    }
    if (aliases->names.count && (!choice->name.len || fl_str_is(choice->name, FL_DEDUPLICATED))) {
        choice->name = aliases->names.items[0];
    }
    return true;
}

/* The symbol at a function's start is often fuller than its entry's name: it is qualified where a
 * compiler gave no linkage name, and it tells clones and cold parts apart. Where functions were
 * folded, it may instead be another function's. */
static bool prefer_symbol(sweep *s, uint64_t start, fl_function_draft *draft) {
    fl_str own = s->encoder->info.strings.items[draft->name];
    fl_symbol_choice choice;
    if (s->plan->outline.has_full_names || next_symbol(s, start) != start) {
        return true;
    }
    if (!choose_symbol(s, own, draft->is_folded, &choice)) {
        return false;
    }
    if (own.len && (draft->is_folded || s->encoder->aliases.names.count > 1)) {
        choice.name = fl_aliases_find(&s->encoder->aliases, own);
    }
    bool says_less = !choice.name.len || choice.is_label || fl_str_is(choice.name, FL_DEDUPLICATED);
    return choice.is_preferred || (own.len && says_less) ||
           add_string(s, choice.name, &draft->name);
}

static const fl_scope *function_of(const fl_unit_info *info, const fl_range *span) {
    return &info->scopes.items[info->scopes.items[span->value].function];
}

/* Gathers the run of one function's spans that starts at `*at`, and moves past it. */
static bool gather_function(sweep *s, uint64_t *at, uint64_t limit, uint32_t *name) {
    const fl_unit_info *info = &s->encoder->info;
    uint64_t start = *at;
    const fl_scope *function = function_of(info, &s->spans->items[s->span]);
    *name = function->name;
    s->encoder->stretches.count = 0;
    for (size_t i = s->span; i < s->spans->count && *at < limit; i++) {
        const fl_range *span = &s->spans->items[i];
        if (span->start > *at || function_of(info, span) != function) {
            break;
        }
        uint64_t end = fl_min(span->end, limit);
        uint64_t kept_end = start + fl_min(end - start, MAX_FUNCTION_SIZE);
        if (!add_stretches(s, start, *at, kept_end, (uint32_t)span->value)) {
            return false;
        }
        *at = end;
        s->span = i;
    }
    return true;
}

static bool encode_function(sweep *s, uint64_t *at, uint64_t limit) {
    uint64_t start = *at;
    uint64_t offset = start - s->plan->identity.link_address;
    size_t twins = fl_vec_count_up_to(&s->encoder->twins, offset);
    fl_function_draft draft = {.origin = FL_ORIGIN_DEBUG_INFO};
    draft.is_folded = (twins && s->encoder->twins.items[twins - 1].start == offset) ||
                      fl_plan_is_contested(s->plan, start);
    return gather_function(s, at, limit, &draft.name) && prefer_symbol(s, start, &draft) &&
           write_function(s, start, draft);
}

static bool has_lines(const fl_shard_encoder *encoder) {
    for (size_t i = 0; i < encoder->stretches.count; i++) {
        if (encoder->stretches.items[i].file) {
            return true;
        }
    }
    return false;
}

/* Code with no entry. With no `symbol` either, it is worth a record only if it has lines. */
static bool encode_undescribed(sweep *s, uint64_t start, uint64_t end,
                               const fl_symbol_choice *symbol) {
    uint32_t name = 0;
    s->encoder->stretches.count = 0;
    if (!add_stretches(s, start, start, start + fl_min(end - start, MAX_FUNCTION_SIZE),
                       FL_NO_SCOPE)) {
        return false;
    }
    if (!symbol) {
        return !has_lines(s->encoder) ||
               write_function(s, start, (fl_function_draft){.origin = FL_ORIGIN_DEBUG_INFO});
    }
    fl_str text = symbol->is_stub
                      ? fl_arena_printf(&s->encoder->results, "DYLD-STUB$$%.*s",
                                        FL_STR_ARG(fl_str_take(symbol->name, MAX_STUB_NAME)))
                      : symbol->name;
    return text.ptr && add_string(s, text, &name) &&
           write_function(s, start, (fl_function_draft){.name = name, .origin = symbol->origin});
}

/* Where the symbol at `start` ends: at its stated size or the next one, whichever comes first.
 * Labels inside a function of stated size do not count. */
static uint64_t symbol_end(sweep *s, uint64_t start, uint64_t size, uint64_t limit) {
    const fl_symbol_list *symbols = &s->plan->symbols.symbols;
    uint64_t end = size ? start + fl_min(size, limit - start) : limit;
    while (size && next_symbol(s, start) < end && symbols->items[s->symbol].rank == FL_RANK_LABEL) {
        s->symbol++;
    }
    return fl_min(end, next_symbol(s, start));
}

/* Only symbols that start in a gap may name it, so no name crosses a function's boundary. */
static bool encode_gap(sweep *s, uint64_t at, uint64_t limit) {
    bool ok = true;
    while (ok && at < limit) {
        uint64_t start = at;
        at = fl_min(next_symbol(s, start), limit);
        if (at > start) {
            ok = encode_undescribed(s, start, at, NULL);
            continue;
        }
        fl_symbol_choice symbol;
        ok = choose_symbol(s, FL_NO_STR, false, &symbol);
        at = symbol_end(s, start, symbol.size, limit);
        ok = ok && encode_undescribed(s, start, at, &symbol);
    }
    return ok;
}

static bool encode_region(sweep *s, const fl_range *region) {
    const fl_ranges *spans = s->spans;
    bool ok = true;
    s->symbol = fl_symbol_table_seek_on(&s->plan->symbols, s->symbol, region->start);
    for (uint64_t at = region->start; ok && at < region->end;) {
        while (s->span < spans->count && spans->items[s->span].end <= at) {
            s->span++;
        }
        uint64_t next_span = s->span < spans->count ? spans->items[s->span].start : UINT64_MAX;
        if (next_span <= at) {
            ok = encode_function(s, &at, region->end);
        } else {
            uint64_t end = fl_min(next_span, region->end);
            ok = encode_gap(s, at, end);
            at = end;
        }
    }
    return ok;
}

/* `twin.value` is where its code lies among the spans and rows of `from`. */
static bool encode_twin(sweep from, fl_range twin) {
    const fl_range *span = fl_ranges_find(from.spans, twin.value);
    if (!span || !fl_ranges_find(&from.plan->regions, twin.start)) {
        return true;
    }
    from.span = (size_t)(span - from.spans->items);
    from.next_row = fl_vec_count_up_to(from.rows, twin.value);
    uint64_t at = twin.value;
    fl_function_draft draft = {.origin = FL_ORIGIN_DEBUG_INFO};
    return gather_function(&from, &at, at + (twin.end - twin.start), &draft.name) &&
           note_folded(&from, draft.name) && write_record(&from, twin.start, &draft, true);
}

static uint64_t key_of(const fl_unit_info *info, const fl_range *span) {
    return fl_function_key(span ? info->strings.items[function_of(info, span)->name] : FL_NO_STR);
}

/* A lookup with no index seeks twins only in the units that claim the code. */
static bool read_outranked(const fl_plan *plan, size_t shard, fl_ranges *claims) {
    fl_ranges layers = {0};
    size_t end = fl_vec_count_up_to(&plan->outranked, shard);
    bool ok = true;
    for (size_t i = shard ? fl_vec_count_up_to(&plan->outranked, shard - 1) : 0; ok && i < end;
         i++) {
        const fl_outranked_claim *claim = &plan->outranked.items[i];
        ok = fl_vec_push(&layers, (fl_range){claim->start, claim->end, 0});
    }
    ok = ok && fl_ranges_flatten(&layers, claims);
    fl_vec_free(&layers);
    return ok;
}

/* First the unit's functions whose code is in another shard, then those folded within the unit. */
static bool encode_twins(const sweep *s, size_t shard) {
    const fl_unit_info *info = &s->encoder->info;
    fl_ranges claims = {0};
    bool ok = read_outranked(s->plan, shard, &claims);
    for (size_t i = 0; ok && s->plan->contested.count && i < info->spans.count; i++) {
        const fl_range *span = &info->spans.items[i];
        bool continues = i && span[-1].end == span->start &&
                         function_of(info, span - 1) == function_of(info, span);
        if (!continues && fl_ranges_find(&claims, span->start) &&
            fl_plan_is_contested(s->plan, span->start) &&
            !fl_plan_is_in_shard(s->plan, span->start, shard)) {
            ok = encode_twin(*s, (fl_range){span->start, UINT64_MAX, span->start});
        }
    }
    sweep aside = {.encoder = s->encoder,
                   .plan = s->plan,
                   .spans = &info->twin_spans,
                   .rows = &info->twin_rows};
    for (size_t i = 0; ok && i < info->twins.count; i++) {
        fl_range twin = info->twins.items[i];
        bool is_variant = key_of(info, fl_ranges_find(&info->twin_spans, twin.value)) ==
                          key_of(info, fl_ranges_find(&info->spans, twin.start));
        bool is_reached =
            fl_plan_is_in_shard(s->plan, twin.start, shard) ||
            (fl_ranges_find(&claims, twin.start) && fl_plan_is_contested(s->plan, twin.start));
        ok = is_variant || !is_reached || encode_twin(aside, twin);
    }
    fl_vec_free(&claims);
    return ok && fl_vec_sort(&s->encoder->twins);
}

static const fl_encoded_shard *keep_result(fl_shard_encoder *encoder) {
    const fl_record_writer *writer = &encoder->writer;
    fl_arena *arena = &encoder->results;
    fl_encoded_shard result = {
        .functions = fl_arena_copy(arena, encoder->functions.items, encoder->functions.count,
                                   sizeof(fl_function_entry)),
        .function_count = encoder->functions.count,
        .twins = fl_arena_copy(arena, encoder->twins.items, encoder->twins.count,
                               sizeof(fl_function_entry)),
        .twin_count = encoder->twins.count,
        .folded_keys = fl_arena_copy(arena, encoder->folded_keys.items, encoder->folded_keys.count,
                                     sizeof(uint64_t)),
        .folded_key_count = encoder->folded_keys.count,
        .records = {fl_arena_copy(arena, writer->records.data, writer->records.len, 1),
                    writer->records.len},
        .strings =
            fl_arena_copy(arena, writer->strings.items, writer->strings.count, sizeof(fl_str)),
        .string_count = writer->strings.count,
        .calls = {fl_arena_copy(arena, encoder->info.calls.items, encoder->info.calls.count,
                                sizeof(fl_call)),
                  encoder->info.calls.count},
        .language = encoder->info.language,
        .is_damaged = encoder->info.is_damaged};
    bool complete = result.functions && result.twins && result.folded_keys && result.records.ptr &&
                    result.strings && result.calls.items;
    return complete ? fl_arena_copy(arena, &result, 1, sizeof result) : NULL;
}

static bool is_inside_function(const fl_unit_info *info, uint64_t address) {
    const fl_range *before = fl_ranges_find(&info->spans, address - 1);
    const fl_range *after = fl_ranges_find(&info->spans, address);
    return before && after && function_of(info, before) == function_of(info, after);
}

static bool cuts_no_function(const fl_unit_info *info, const fl_ranges *parts) {
    for (size_t i = 0; parts && i < parts->count; i++) {
        if (is_inside_function(info, parts->items[i].start) ||
            is_inside_function(info, parts->items[i].end)) {
            return false;
        }
    }
    return true;
}

const fl_encoded_shard *fl_shard_encode(fl_shard_encoder *encoder, const fl_plan *plan,
                                        size_t shard, const fl_ranges *parts) {
    fl_ranges regions = parts ? *parts : fl_plan_regions_of(plan, shard);
    encoder->functions.count = encoder->twins.count = encoder->folded_keys.count = 0;
    encoder->aliases.names.count = 0;
    fl_unit_info *info = &encoder->info;
    sweep s = {.encoder = encoder, .plan = plan, .spans = &info->spans, .rows = &info->rows};
    encoder->source.parts = parts;
    bool ok = fl_unit_source_decode(&encoder->source, plan, shard, encoder->subject,
                                    &encoder->results, info) &&
              cuts_no_function(info, parts) &&
              fl_record_writer_start(&encoder->writer, info, shard) && encode_twins(&s, shard);
    encoder->source.parts = NULL;
    for (size_t i = 0; ok && i < regions.count; i++) {
        ok = encode_region(&s, &regions.items[i]);
    }
    return ok ? keep_result(encoder) : NULL;
}

void fl_shard_encoder_free(fl_shard_encoder *encoder) {
    fl_arena_free(&encoder->results);
    fl_unit_source_free(&encoder->source);
    fl_aliases_free(&encoder->aliases);
    fl_unit_info_free(&encoder->info);
    fl_record_writer_free(&encoder->writer);
    fl_vec_free(&encoder->stretches);
    fl_vec_free(&encoder->functions);
    fl_vec_free(&encoder->twins);
    fl_vec_free(&encoder->folded_keys);
}
