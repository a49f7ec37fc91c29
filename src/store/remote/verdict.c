#include "store/remote/verdict.h"

#include "store/remote/location.h"

/* How long the other sources get, once one has all that is needed. */
enum { GRACE_MILLISECONDS = 1000 };

static bool is_enough(const fl_search_job *job) {
    return job->goal.wants_raw_file || job->goal.image.wants_unwind
               ? job->findings.path != NULL
               : fl_findings_have_lines(&job->findings);
}

uint64_t fl_verdict_time(fl_search_job *const *jobs, size_t count) {
    uint64_t time = 0;
    bool has_enough = false;
    for (size_t i = 0; i < count; i++) {
        if (jobs[i] && jobs[i]->done_at) {
            has_enough |= is_enough(jobs[i]);
        } else if (jobs[i]) {
            time = fl_max(time, jobs[i]->started_at + GRACE_MILLISECONDS);
        }
    }
    return time && !has_enough ? UINT64_MAX : time;
}

typedef struct {
    fl_arena *arena;
    fl_candidate *candidates;
    fl_fetch_result *result;
    bool failed;
} builder;

static const char *copy(builder *b, const char *text) {
    const char *result = text ? fl_arena_str(b->arena, fl_str_of(text)).ptr : NULL;
    b->failed |= text && !result;
    return result;
}

static void add(builder *b, const fl_source *source, fl_candidate candidate) {
    candidate.source = copy(b, source->id);
    candidate.location = copy(b, candidate.location);
    candidate.details = copy(b, candidate.details);
    b->candidates[b->result->candidate_count++] = candidate;
}

static void add_unfinished(builder *b, const fl_source *source) {
    fl_buffer location = {0};
    fl_put_file_location(&location, source, FL_NO_STR);
    add(b, source,
        (fl_candidate){.location = fl_buffer_cstring(&location),
                       .download = FL_DOWNLOAD_TIMED_OUT,
                       .details = "the source has not finished answering"});
    fl_buffer_free(&location);
    b->result->status = FL_FETCH_TIMED_OUT;
}

static void add_findings(builder *b, const fl_source *source, const fl_findings *findings,
                         bool is_best) {
    for (size_t i = 0; i < findings->candidates.count; i++) {
        fl_candidate candidate = findings->candidates.items[i];
        candidate.is_chosen = is_best && i == findings->best;
        add(b, source, candidate);
    }
    b->result->status = fl_max(b->result->status, findings->trouble);
    if (!b->result->bundle_path) {
        b->result->bundle_path = copy(b, findings->bundle_path);
    }
}

bool fl_verdict(fl_search_job *const *jobs, const fl_sources *sources, fl_arena *arena,
                fl_fetch_result *result) {
    const fl_findings *best = NULL;
    size_t capacity = sources->list.count + 1;
    for (size_t i = 0; i < sources->list.count; i++) {
        const fl_findings *findings = jobs[i] && jobs[i]->done_at ? &jobs[i]->findings : NULL;
        capacity += findings ? findings->candidates.count : 0;
        if (findings && findings->path &&
            (!best || fl_findings_have_lines(findings) > fl_findings_have_lines(best))) {
            best = findings;
        }
    }
    builder b = {arena, fl_arena_alloc(arena, capacity, sizeof(fl_candidate)), result, false};
    *result = (fl_fetch_result){.status = FL_FETCH_MISSING, .candidates = b.candidates};
    for (size_t i = 0; b.candidates && i < sources->list.count; i++) {
        if (jobs[i] && jobs[i]->done_at) {
            add_findings(&b, &sources->list.items[i], &jobs[i]->findings,
                         best == &jobs[i]->findings);
        } else if (jobs[i]) {
            add_unfinished(&b, &sources->list.items[i]);
        }
    }
    if (best) {
        result->status = FL_FETCH_FOUND;
        result->index_path = copy(&b, best->path);
    }
    return b.candidates && !b.failed;
}
