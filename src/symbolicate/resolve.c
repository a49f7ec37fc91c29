#include "symbolicate/resolve.h"

#include "symbolicate/adjustment.h"
#include "symbolicate/folded.h"
#include "symbolicate/nearest_line.h"
#include "symbolicate/notes.h"
#include "symbolicate/outlined.h"
#include "symbolicate/prefetch.h"
#include "symbolicate/walk_stacks.h"

/* What Apple's linker calls code that several functions share. */
#define DEDUPLICATED "<deduplicated_symbol>"

enum { MAX_LISTED_FUNCTIONS = 256 };

/* A hundred bytes can stand for 64 KiB. Past this, the names that a report gives stay mangled. */
enum { DEMANGLING_ALLOWANCE = 16 << 20, MAX_DEMANGLING_GROWTH = 16 };

typedef struct {
    fl_image_map *map;
    fl_report *report;
    fl_resolve_options options;
    FL_VEC(fl_place) places; /* of the newest answer */
    fl_folded folded;        /* likewise */
    uint64_t return_offset;  /* of the frame's caller, in the same image */
    size_t first_prefetched;
    fl_buffer name;
    size_t given_size, demangled_size;
} resolver;

typedef struct {
    uint64_t address, function_address;
    fl_language language;
    fl_origin origin;
    bool is_damaged;
} answer;

static bool look_up(resolver *r, fl_symbols *symbols, uint64_t load_address, answer *found) {
    fl_match match;
    r->places.count = 0;
    if (!fl_symbols_find(symbols, found->address - load_address, &match)) {
        return false;
    }
    if (!fl_folded_narrow(&r->folded, symbols, found->address - load_address, r->return_offset,
                          &match)) {
        r->report->failure = "out of memory";
        return false;
    }
    for (fl_level level; fl_match_next(&match, &level);) {
        fl_place place = {.function =
                              fl_name_cache_get(&symbols->names, level.symbol, r->options.names),
                          .symbol = level.symbol,
                          .path = level.path,
                          .line = level.line};
        if (!(level.is_inlined && r->options.imitates_symbolicatecrash) &&
            !fl_vec_push(&r->places, place)) {
            r->report->failure = "out of memory";
            return false;
        }
    }
    found->function_address = load_address + match.function_offset;
    found->language = match.origin == FL_ORIGIN_DEBUG_INFO ? match.language : FL_LANGUAGE_UNKNOWN;
    found->origin = match.origin;
    found->is_damaged = match.is_damaged;
    return r->places.count &&
           (fl_is_real_name(fl_vec_last(&r->places)->symbol) || r->places.items[0].path.len);
}

static bool agrees_with_report(const resolver *r, const fl_frame *frame, const answer *found) {
    return frame->place_count == r->places.count &&
           frame->symbol_offset == frame->clean_address - found->function_address &&
           frame->places[0].line == r->places.items[0].line &&
           fl_frame_outermost(frame).line == fl_vec_last(&r->places)->line;
}

/* Text cannot say how its addresses were meant, so a frame that has been symbolicated with the
 * other adjustment keeps it. That is why a second run changes nothing. */
static bool look_up_adjusted(resolver *r, fl_symbols *symbols, const fl_frame *frame,
                             bool steps_back, answer *found) {
    const fl_image *image = fl_frame_image(r->report, frame);
    fl_arch arch = symbols->identity.arch;
    steps_back =
        steps_back && !fl_is_async_continuation(symbols, frame->clean_address - image->address);
    found->address = fl_adjust_address(frame->clean_address, arch, steps_back);
    bool is_found = look_up(r, symbols, image->address, found);
    if (!frame->source.len || !frame->place_count || !frame->places[0].line ||
        !frame->has_symbol_offset || (is_found && agrees_with_report(r, frame, found))) {
        return is_found;
    }
    answer other = {.address = fl_adjust_address(frame->clean_address, arch, !steps_back)};
    if (look_up(r, symbols, image->address, &other) && agrees_with_report(r, frame, &other)) {
        *found = other;
        return true;
    }
    return look_up(r, symbols, image->address, found);
}

static bool find_answer(resolver *r, fl_symbols *symbols, const fl_stack *stack, size_t position,
                        answer *found) {
    const fl_frame *frame = &fl_stack_frames(r->report, stack)[position];
    uint64_t load_address = fl_frame_image(r->report, frame)->address;
    found->address = frame->clean_address;
    bool has_caller = position + 1 < stack->frame_count && !r->options.imitates_symbolicatecrash;
    r->return_offset =
        has_caller ? fl_low_address_bits(frame[1].address - load_address) : FL_NO_CALLER;
    if (r->options.imitates_symbolicatecrash) {
        if (stack->kind == FL_STACK_EXCEPTION && position > 0) {
            found->address = (found->address & ~UINT64_C(1)) - 1;
        }
        return !frame->place_count && look_up(r, symbols, load_address, found);
    }
    /* As in Symbolicator, an image at 0 is asked about offsets, which are taken as they are. */
    return load_address ? look_up_adjusted(r, symbols, frame,
                                           fl_is_return_address(r->report, stack, position), found)
                        : look_up(r, symbols, 0, found);
}

/* "<redacted> + 8" withholds the name, but tells where the function starts. */
static bool is_redacted_later(const fl_frame *frame, const answer *found) {
    return !frame->place_count && frame->has_symbol_offset &&
           frame->clean_address - frame->symbol_offset > found->function_address + 1 &&
           fl_str_find(frame->source, "<redacted>") != FL_NOT_FOUND;
}

/* With no line to add, our name counts only where it starts nearer to the address: the device may
 * have known just an earlier export, but so may our file. */
static bool is_worse_than_report(const resolver *r, const fl_frame *frame, const answer *found) {
    fl_place given = fl_frame_outermost(frame);
    const fl_place *ours = fl_vec_last(&r->places);
    if (!r->places.items[0].path.len && is_redacted_later(frame, found)) {
        return true;
    }
    if (!given.function.len || r->places.items[0].path.len ||
        fl_str_is(given.function, DEDUPLICATED)) {
        return false;
    }
    if (frame->places[0].path.len || fl_str_is(ours->symbol, DEDUPLICATED)) {
        return true;
    }
    return !fl_str_eq(given.function, ours->function) &&
           (!frame->has_symbol_offset ||
            frame->clean_address - frame->symbol_offset >= found->function_address);
}

/* A fault on a function's first instruction can have the address of the return into the function
 * before it. In text, those two frames look like one inline chain, which ours must not replace. */
static bool holds_two_frames(const resolver *r, const fl_frame *frame, const answer *found) {
    return frame->source.len && frame->place_count > r->places.count &&
           found->function_address == frame->clean_address &&
           frame->places[0].line == r->places.items[0].line;
}

static void adopt(resolver *r, fl_frame *frame, const answer *found) {
    fl_place *outermost = fl_vec_last(&r->places);
    bool is_named = fl_is_real_name(outermost->symbol);
    if (!is_named) {
        outermost->function = fl_frame_outermost(frame).function;
        outermost->symbol = fl_frame_outermost(frame).symbol;
    } else if (!r->options.imitates_symbolicatecrash || !outermost->path.len) {
        frame->symbol_offset = frame->clean_address - found->function_address;
    } else if (!frame->has_symbol_offset) {
        frame->symbol_offset = frame->clean_address - fl_frame_image(r->report, frame)->address;
    }
    frame->has_symbol_offset |= is_named;
    frame->places =
        fl_arena_copy(&r->report->arena, r->places.items, r->places.count, sizeof(fl_place));
    frame->place_count = frame->places ? (uint32_t)r->places.count : 0;
    r->report->failure = frame->places ? r->report->failure : "out of memory";
    frame->language = found->language;
    frame->origin = found->origin;
    frame->is_named_by_us = is_named && !r->options.imitates_symbolicatecrash;
    frame->is_changed = true;
}

static void note_other_functions(resolver *r, fl_symbols *symbols, fl_frame *frame) {
    size_t count = fl_min(r->folded.others.count, MAX_LISTED_FUNCTIONS);
    if (!count || !frame->is_changed || !frame->place_count) {
        return;
    }
    fl_place *outermost = &frame->places[frame->place_count - 1];
    fl_place_notes *notes = fl_notes_of(r->report, outermost);
    fl_str *names = fl_arena_alloc(&r->report->arena, count, sizeof *names);
    if (!notes || !names) {
        r->report->failure = "out of memory";
        return;
    }
    for (size_t i = 0; i < count; i++) {
        names[i] =
            fl_name_cache_get(&symbols->names, r->folded.others.items[i].symbol, r->options.names);
    }
    bool is_placeholder = fl_str_is(outermost->symbol, DEDUPLICATED);
    if (is_placeholder) {
        outermost->symbol = r->folded.others.items[0].symbol;
        outermost->function = names[0];
    }
    notes->other_functions = names + is_placeholder;
    notes->other_function_count = (uint32_t)count - is_placeholder;
}

static void demangle_given_names(resolver *r, fl_frame *frame) {
    for (uint32_t i = 0; i < frame->place_count; i++) {
        fl_place *place = &frame->places[i];
        r->name.len = 0;
        r->given_size += place->function.len;
        if (r->demangled_size <= DEMANGLING_ALLOWANCE + MAX_DEMANGLING_GROWTH * r->given_size &&
            fl_demangle_any_version(place->function, r->options.names, &r->name)) {
            r->demangled_size += r->name.len;
            place->symbol = fl_str_or(place->symbol, place->function);
            place->function = fl_report_keep(r->report, fl_buffer_str(&r->name));
            frame->is_changed = true;
        }
    }
}

static void describe_image(fl_image *image, const fl_finding *finding) {
    static const fl_debug_status without_symbols[] = {[FL_FETCH_FOUND] = FL_DEBUG_FETCHING_FAILED,
                                                      [FL_FETCH_MISSING] = FL_DEBUG_MISSING,
                                                      [FL_FETCH_MALFORMED] = FL_DEBUG_MALFORMED,
                                                      [FL_FETCH_FAILED] = FL_DEBUG_FETCHING_FAILED,
                                                      [FL_FETCH_TIMED_OUT] = FL_DEBUG_TIMEOUT};
    image->fetched = finding->fetched;
    image->is_from_source = finding->is_from_source;
    image->has_sources = finding->bundle;
    if (finding->symbols) {
        image->status = FL_DEBUG_FOUND;
        image->features = finding->symbols->identity.features;
        image->debug_arch = finding->symbols->identity.arch;
    } else if (finding->is_malformed) {
        image->status = FL_DEBUG_MALFORMED;
    } else {
        image->status =
            finding->fetched ? without_symbols[finding->fetched->status] : FL_DEBUG_MISSING;
    }
}

static void resolve_in_image(resolver *r, const fl_stack *stack, size_t position) {
    fl_frame *frame = &fl_stack_frames(r->report, stack)[position];
    fl_image *image = fl_frame_image(r->report, frame);
    fl_image_state *state = fl_image_map_state(r->map, frame->image_number);
    fl_symbols *symbols = state->finding.symbols;
    answer found = {0};
    if (image->status == FL_DEBUG_UNUSED) {
        describe_image(image, &state->finding);
    }
    frame->status = image->status == FL_DEBUG_MALFORMED ? FL_FRAME_MALFORMED : FL_FRAME_MISSING;
    frame->status = symbols ? FL_FRAME_MISSING_SYMBOL : frame->status;
    if (symbols && find_answer(r, symbols, stack, position, &found)) {
        frame->status = FL_FRAME_SYMBOLICATED;
        frame->lookup_address = found.address;
        if (!is_worse_than_report(r, frame, &found) && !holds_two_frames(r, frame, &found)) {
            adopt(r, frame, &found);
        }
    }
    if (!r->options.imitates_symbolicatecrash) {
        note_other_functions(r, symbols, frame);
        fl_note_nearest_lines(r->report, frame, frame->is_changed ? symbols : NULL,
                              found.address - image->address);
    }
    state->has_unnamed_frame |= !fl_frame_outermost(frame).function.len;
    state->has_lineless_frame |= !frame->place_count || !frame->places[0].path.len;
    state->has_damaged_frame |= found.is_damaged;
}

static size_t resolve_stack(resolver *r, fl_stack *stack) {
    size_t named = 0;
    for (size_t position = 0; position < stack->frame_count; position++) {
        fl_frame *frame = &fl_stack_frames(r->report, stack)[position];
        size_t number = stack->first_frame + position;
        if (number - r->first_prefetched >= FL_PREFETCH_BATCH) {
            r->first_prefetched = number;
            fl_prefetch_frames(r->map, frame, r->report->frames.count - number);
        }
        frame->lookup_address = frame->clean_address;
        if (frame->image_number && !frame->lacks_address) {
            resolve_in_image(r, stack, position);
        }
        named += frame->is_changed;
        if (r->options.imitates_symbolicatecrash) {
            continue;
        }
        if (!frame->is_changed) {
            demangle_given_names(r, frame);
        }
        if (position == 0 && !r->report->is_request &&
            fl_recover_outlined_caller(r->report, stack)) {
            fl_image_map_place(r->map, &fl_stack_frames(r->report, stack)[1]);
        }
    }
    return named;
}

size_t fl_resolve(fl_image_map *map, fl_resolve_options options) {
    resolver r = {
        .map = map, .report = map->report, .options = options, .first_prefetched = FL_MAX_FRAMES};
    size_t named = 0;
    if (r.report->dump.is_present) {
        fl_walk_stacks(map);
    }
    for (size_t i = 0; i < r.report->frames.count; i++) {
        fl_image_map_place(map, &r.report->frames.items[i]);
    }
    for (size_t i = 0; i < r.report->stacks.count; i++) {
        named += resolve_stack(&r, &r.report->stacks.items[i]);
    }
    fl_vec_free(&r.places);
    fl_folded_free(&r.folded);
    fl_buffer_free(&r.name);
    return named;
}
