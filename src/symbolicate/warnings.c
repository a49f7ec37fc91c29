#include "symbolicate/warnings.h"

#include "base/path.h"

enum { MAX_UNLISTED_IMAGES = 32 };

static void put_id(fl_buffer *out, fl_uuid id, fl_arch arch) {
    fl_put(out, fl_uuid_format(id, FL_UUID_APPLE).text);
    if (arch != FL_ARCH_UNKNOWN) {
        fl_put(out, ", ");
        fl_put(out, fl_arch_traits_of(arch)->apple_name);
    }
}

static void put_subject(fl_buffer *out, const char *lack, const fl_image *image) {
    fl_put(out, lack);
    fl_put_printable(out, fl_str_or(fl_path_basename(image->path), image->name));
    if (fl_uuid_is_set(image->id)) {
        fl_put(out, " (UUID ");
        put_id(out, image->id, image->arch);
        fl_put_char(out, ')');
    } else {
        fl_put(out, ": the report gives no UUID for it");
    }
}

static void put_namesake(fl_buffer *out, const fl_catalog_entry *namesake, const fl_image *image) {
    fl_put(out, ": ");
    if (!fl_uuid_is_set(namesake->identity.id) && namesake->problem) {
        fl_put_printable(out, fl_str_of(namesake->problem));
        return;
    }
    fl_put_printable(out, fl_str_of(namesake->path));
    if (image->age && fl_uuid_eq(namesake->identity.id, image->id)) {
        fl_printf(out, " has that GUID but the age %u and not %u, so it is from another build",
                  namesake->identity.age, image->age);
        return;
    }
    fl_put(out, " has that name but a different UUID (");
    put_id(out, namesake->identity.id, namesake->identity.arch);
    fl_put(out, fl_uuid_is_set(image->id) ? "), so it is from another build" : ")");
}

static void put_file(fl_buffer *out, const fl_symbols *symbols) {
    fl_put_printable(out, fl_str_of(symbols->path));
    fl_put(out, " (");
    put_id(out, symbols->identity.id, symbols->identity.arch);
    fl_put_char(out, ')');
}

static void put_unused_namesakes(fl_buffer *out, const fl_name_match *match) {
    fl_put(out, match->fitting_count ? ", and its name is ambiguous: it could be " : ", and ");
    put_file(out, match->examples[0]);
    if (match->fitting_count > 1) {
        fl_put(out, " or ");
        put_file(out, match->examples[1]);
    }
    fl_put(out, match->fitting_count ? "; give only the right build and architecture"
                                     : " is for another architecture");
}

static void put_unverified(fl_buffer *out, const fl_image *image, const fl_image_state *state) {
    put_subject(out, "the build could not be verified for ", image);
    fl_put(out, ", so it was matched by name to ");
    put_file(out, state->finding.symbols);
    fl_put_char(out, '\n');
}

static const fl_candidate *failed_candidate(const fl_finding *finding) {
    for (size_t i = 0; finding->fetched && i < finding->fetched->candidate_count; i++) {
        const fl_candidate *candidate = &finding->fetched->candidates[i];
        bool is_plain_miss = candidate->download == FL_DOWNLOAD_NOT_FOUND && !*candidate->details;
        if (candidate->download != FL_DOWNLOAD_OK && !is_plain_miss) {
            return candidate;
        }
    }
    return NULL;
}

static void put_failure(fl_buffer *out, const fl_candidate *candidate) {
    fl_put(out, ": ");
    fl_put_printable(out, fl_str_of(candidate->location));
    fl_put(out, ": ");
    fl_put_printable(out, fl_str_or(fl_str_of(candidate->details), FL_STR("could not be used")));
}

static void put_missing(fl_buffer *out, const fl_image *image, const fl_image_state *state) {
    const fl_finding *finding = &state->finding;
    /* The device names most system frames, and nobody has lines for them. */
    bool is_system = fl_image_is_system(image);
    if (!(is_system ? state->has_unnamed_frame : state->has_lineless_frame)) {
        return;
    }
    put_subject(out, is_system ? "no symbols for the system's " : "no symbols for ", image);
    if (finding->unusable && finding->unusable->problem) {
        fl_put(out, ": ");
        fl_put_printable(out, fl_str_of(finding->unusable->problem));
    } else if (failed_candidate(finding)) {
        put_failure(out, failed_candidate(finding));
    } else if (state->by_name.namesake_count) {
        put_unused_namesakes(out, &state->by_name);
    } else if (finding->namesake) {
        put_namesake(out, finding->namesake, image);
    }
    fl_put_char(out, '\n');
}

/* What is wrong with a debug file that was found, or NULL. */
static const char *shortfall_of(const fl_image *image, const fl_image_state *state) {
    const fl_symbols *symbols = state->finding.symbols;
    unsigned features = symbols->identity.features;
    if (state->has_damaged_frame || (state->has_lineless_frame && symbols->plan.unreadable_units)) {
        return features & FL_HAS_DEBUG_MAP
                   ? " needs object files that are missing, damaged or changed since it was linked"
                   : " has damaged debug information";
    }
    if (features & FL_HAS_HIDDEN_NAMES && (state->has_unnamed_frame || state->has_lineless_frame)) {
        return " has hidden names: give its BCSymbolMap too";
    }
    return !(features & FL_HAS_DEBUG_INFO) && state->has_unnamed_frame && !fl_image_is_system(image)
               ? " has no debug information"
               : NULL;
}

static void put_shortfall(fl_buffer *out, const fl_image *image, const fl_image_state *state) {
    const fl_symbols *symbols = state->finding.symbols;
    const fl_catalog_entry *better =
        symbols->identity.features & FL_HAS_DEBUG_INFO ? NULL : state->finding.unusable;
    const char *problem = better ? better->problem : NULL;
    const char *shortfall = shortfall_of(image, state);
    if (problem || shortfall) {
        put_subject(out, "incomplete symbols for ", image);
        fl_put(out, ": ");
        fl_put_printable(out, fl_str_of(problem ? problem : symbols->path));
        fl_put(out, problem ? "" : shortfall);
        fl_put_char(out, '\n');
    }
}

typedef struct {
    fl_str items[MAX_UNLISTED_IMAGES];
    size_t count;
} name_list;

static void put_unlisted(fl_buffer *out, const fl_frame *frame, name_list *said) {
    bool is_new = !frame->image_number && !frame->place_count && !frame->lacks_address &&
                  fl_is_real_name(frame->image_name) && said->count < MAX_UNLISTED_IMAGES;
    for (size_t i = 0; is_new && i < said->count; i++) {
        is_new = !fl_str_eq(said->items[i], frame->image_name);
    }
    if (is_new) {
        said->items[said->count++] = frame->image_name;
        fl_put(out, "no symbols for ");
        fl_put_printable(out, fl_path_basename(frame->image_name));
        fl_put(out, ": the report lists no image at its addresses, so its UUID is unknown\n");
    }
}

void fl_put_warnings(fl_buffer *out, const fl_image_map *map) {
    const fl_report *report = map->report;
    if (report->is_cut_short) {
        fl_put(out, "the record is cut short: threads, images or breadcrumbs may be missing\n");
    }
    for (size_t i = 0; i < report->images.count; i++) {
        const fl_image *image = &report->images.items[i];
        if (image->status == FL_DEBUG_FOUND && map->states[i].finding.symbols) {
            if (image->is_unverified) {
                put_unverified(out, image, &map->states[i]);
            }
            put_shortfall(out, image, &map->states[i]);
        } else if (image->status != FL_DEBUG_UNUSED) {
            put_missing(out, image, &map->states[i]);
        }
    }
    name_list said = {0};
    bool has_bare_address = false;
    for (size_t i = 0; i < report->stacks.count; i++) {
        const fl_stack *stack = &report->stacks.items[i];
        for (size_t j = 0; j < stack->frame_count; j++) {
            const fl_frame *frame = &fl_stack_frames(report, stack)[j];
            put_unlisted(out, frame, &said);
            has_bare_address |= !frame->place_count && !frame->lacks_address;
        }
    }
    if (has_bare_address && !said.count && !report->images.count) {
        fl_put(
            out,
            "no symbols for bare addresses: the report does not say where any image was loaded\n");
    }
}
