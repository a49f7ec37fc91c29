#include "store/search.h"

#include "store/mappings.h"
#include "store/remote/artifact_lookup.h"
#include "store/scripts/bundle.h"
#include "store/unwind_file.h"

static const fl_fetch_result unfetched = {.status = FL_FETCH_MISSING};
static const fl_fetch_result given_up = {.status = FL_FETCH_FAILED};

static uint64_t key_of(const fl_remote_image *image) {
    uint64_t name = image->type == FL_MODULE_SCRIPT ? fl_str_hash(image->code_file) : 0;
    return name + fl_uuid_hash(image->id) + 3 * fl_str_hash(image->code_id) +
           UINT64_C(128) * image->age + UINT64_C(64) * image->wants_unwind + image->type;
}

static fl_fetch_request request_of(fl_search *search) {
    const fl_search_plan *plan = &search->plan;
    return (fl_fetch_request){plan->sources, plan->scope, plan->wants_bundles, &search->arena};
}

/* The report that the image is of does not last until the fetch. */
static bool note_wanted(fl_search *search, fl_remote_image image) {
    image.code_id = fl_arena_str(&search->arena, image.code_id);
    image.code_file = fl_arena_str(&search->arena, image.code_file);
    image.debug_file = fl_arena_str(&search->arena, image.debug_file);
    bool ok = image.code_id.ptr && image.code_file.ptr && image.debug_file.ptr &&
              fl_vec_push(&search->wanted, image);
    search->provider.awaits_fetch |= ok;
    return ok;
}

static const fl_fetch_result *ask_sources(fl_search *search, const fl_remote_image *image) {
    const fl_fetch_result *known = fl_map_get_pointer(&search->results, key_of(image));
    if (known) {
        return known;
    }
    fl_fetch_result *result = search->results.count < FL_MAX_SOUGHT_IMAGES
                                  ? fl_arena_copy(&search->arena, &unfetched, 1, sizeof unfetched)
                                  : NULL;
    if (!result || !fl_map_put(&search->results, key_of(image), (uintptr_t)result)) {
        return &given_up;
    }
    fl_fetch_request request = request_of(search);
    if (!fl_fetcher_peek(search->plan.fetcher, &request, image, result)) {
        *result = note_wanted(search, *image) ? unfetched : given_up;
    }
    return result;
}

static bool has_lines(const fl_symbols *symbols) {
    return symbols && symbols->identity.features & FL_HAS_DEBUG_INFO;
}

static fl_finding find(fl_provider *self, const fl_image_query *query,
                       const fl_remote_image *remote) {
    fl_search *search = (fl_search *)self;
    fl_finding finding = search->plan.local->find(search->plan.local, query, NULL);
    if (!remote || !self->has_sources || has_lines(finding.symbols)) {
        return finding;
    }
    const fl_fetch_result *fetched = finding.fetched = ask_sources(search, remote);
    finding.is_malformed |= fetched->status == FL_FETCH_MALFORMED;
    if (fetched->status == FL_FETCH_FOUND) {
        fl_symbols *symbols =
            fl_borrow_index(&search->loans, fetched->index_path, &finding.is_malformed);
        finding.symbols = !finding.symbols || has_lines(symbols) ? symbols : finding.symbols;
        finding.is_from_source = symbols && finding.symbols == symbols;
    }
    if (!finding.bundle && fetched->bundle_path) {
        finding.bundle = fl_borrow_bundle(&search->loans, fetched->bundle_path);
    }
    return finding;
}

/* A dSYM's tables leave out the functions that compact unwind describes, which are most. */
static bool are_enough(const fl_unwind_tables *tables, const fl_remote_image *image) {
    return image->type == FL_MODULE_MACHO
               ? tables->of[FL_UNWIND_COMPACT].len || tables->of[FL_UNWIND_BREAKPAD].len
               : fl_has_unwind_tables(tables);
}

static fl_unwind_finding find_unwind(fl_provider *self, const fl_image_query *query,
                                     const fl_remote_image *remote) {
    fl_search *search = (fl_search *)self;
    fl_unwind_finding finding = search->plan.local->find_unwind(search->plan.local, query, NULL);
    if (!remote || !self->has_sources || are_enough(&finding.tables, remote)) {
        return finding;
    }
    fl_remote_image wanted = *remote;
    wanted.wants_unwind = true;
    finding.fetched = ask_sources(search, &wanted);
    if (finding.fetched->status == FL_FETCH_FOUND) {
        fl_unwind_tables fetched = fl_borrow_unwind_file(
            &search->loans, finding.fetched->index_path, &finding.is_malformed);
        fl_unwind_tables_join(&finding.tables, &fetched);
    }
    return finding;
}

static size_t find_named(fl_provider *self, fl_str name, fl_symbols **found, size_t capacity) {
    fl_provider *local = ((fl_search *)self)->plan.local;
    return local->find_named(local, name, found, capacity);
}

static fl_script_finding script_of(fl_search *search, const fl_fetch_result *fetched,
                                   const fl_script_label *label) {
    fl_script_finding finding = {.fetched = fetched};
    if (fetched->status == FL_FETCH_FOUND) {
        finding.script = fl_borrow_script(&search->loans, fetched->index_path, label);
    }
    if (finding.script) {
        finding.match = fl_script_match_of(label, &finding.script->label);
    }
    return finding;
}

static fl_script_finding find_script(fl_provider *self, const fl_script_query *query) {
    fl_search *search = (fl_search *)self;
    const fl_script_label *label = &query->label;
    fl_script_finding finding = search->plan.local->find_script(search->plan.local, query);
    if ((finding.script && finding.match != FL_BY_GUESS) || !search->plan.wants_scripts ||
        !self->has_sources || !(fl_uuid_is_set(label->id) || label->release.len)) {
        return finding;
    }
    fl_remote_image image = fl_remote_image_of_script(label);
    fl_script_finding remote = script_of(search, ask_sources(search, &image), label);
    return remote.script || !finding.script ? remote : finding;
}

fl_script_finding fl_search_web(fl_search *search, const fl_sources *site, fl_str url,
                                unsigned seconds) {
    fl_script_label label = {.url = url};
    fl_remote_image image = fl_remote_image_of_script(&label);
    fl_fetch_request request = request_of(search);
    request.sources = site;
    fl_fetch_result *result = fl_arena_zeroed(&search->arena, 1, sizeof *result);
    bool ok =
        result && fl_fetcher_fetch(search->plan.fetcher, &request, &image, 1, seconds, result);
    return script_of(search, ok ? result : &given_up, &label);
}

static fl_mapping_finding find_mapping(fl_provider *self, fl_uuid id) {
    fl_search *search = (fl_search *)self;
    fl_mapping_finding finding = search->plan.local->find_mapping(search->plan.local, id);
    if ((finding.mapping && !finding.is_guess) || !self->has_sources || !fl_uuid_is_set(id)) {
        return finding;
    }
    const fl_fetch_result *fetched =
        ask_sources(search, &(fl_remote_image){.type = FL_MODULE_PROGUARD, .id = id});
    return fetched->status == FL_FETCH_FOUND
               ? fl_borrow_mapping(&search->loans, fetched->index_path)
               : finding;
}

fl_search fl_search_of(fl_search_plan plan) {
    return (fl_search){.provider = {.find = find,
                                    .find_unwind = find_unwind,
                                    .find_named = find_named,
                                    .find_script = find_script,
                                    .find_mapping = find_mapping,
                                    .has_sources = plan.sources && plan.sources->list.count},
                       .plan = plan,
                       .loans.set = plan.files};
}

void fl_search_free(fl_search *search) {
    fl_loans_return(&search->loans);
    fl_map_free(&search->results);
    fl_vec_free(&search->wanted);
    fl_arena_free(&search->arena);
}

bool fl_search_fetch(fl_search *search, unsigned seconds) {
    const fl_remote_image *images = search->wanted.items;
    size_t count = search->wanted.count;
    fl_fetch_request request = request_of(search);
    fl_fetch_result *results = fl_arena_zeroed(&search->arena, count, sizeof *results);
    bool ok = results &&
              fl_fetcher_fetch(search->plan.fetcher, &request, images, count, seconds, results);
    for (size_t i = 0; ok && i < count; i++) {
        ok = fl_map_put(&search->results, key_of(&images[i]), (uintptr_t)&results[i]);
    }
    search->wanted.count = 0;
    search->provider.awaits_fetch = false;
    return ok;
}
