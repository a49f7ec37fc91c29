#include "store/remote/jobs.h"

#include "base/clock.h"
#include "base/path.h"

/* A busy server then reads the cache's folders once a second for each image. */
enum { KEPT_MILLISECONDS = 1000, MAX_KEPT = 1024, MAX_NAME_LENGTH = 256, MAX_URL_LENGTH = 4096 };

void fl_job_line_push(fl_job_line *line, fl_search_job *job) {
    job->next_in_line = NULL;
    *(line->first ? &line->last->next_in_line : &line->first) = job;
    line->last = job;
    line->count++;
}

fl_search_job *fl_job_line_pop(fl_job_line *line) {
    fl_search_job *job = line->first;
    if (job) {
        line->first = job->next_in_line;
        line->count--;
    }
    return job;
}

/* No layout uses more of a path, and none uses a name as long as this leaves one. */
static fl_str name_of(const fl_remote_image *image, fl_str path) {
    return image->type == FL_MODULE_SCRIPT ? fl_str_take(path, MAX_URL_LENGTH)
                                           : fl_str_take(fl_path_basename(path), MAX_NAME_LENGTH);
}

bool fl_job_key(const fl_source *source, const fl_search_goal *goal, fl_digest *key) {
    const fl_remote_image *image = &goal->image;
    const uint32_t numbers[] = {source->layout,     source->casing,       source->file_types,
                                image->type,        goal->wants_bundle,   goal->raw_type,
                                image->age,         goal->wants_raw_file, source->is_public,
                                image->wants_unwind};
    const fl_str texts[] = {fl_str_of(source->identity.text),
                            fl_str_of(source->root),
                            fl_str_of(source->origins),
                            goal->scope,
                            fl_str_take(image->code_id, MAX_NAME_LENGTH),
                            name_of(image, image->code_file),
                            name_of(image, image->debug_file)};
    fl_buffer all = {0};
    fl_put_raw(&all, numbers, sizeof numbers);
    fl_put_raw(&all, image->id.bytes, sizeof image->id.bytes);
    for (size_t i = 0; i < FL_COUNT(texts); i++) {
        fl_put_uleb(&all, texts[i].len);
        fl_put_str(&all, texts[i]);
    }
    bool ok = !all.failed && fl_digest_of(FL_SHA256, fl_buffer_str(&all), key, NULL);
    fl_buffer_free(&all);
    return ok;
}

static bool keep_text(fl_search_job *job) {
    fl_source *s = &job->source;
    s->id = s->patterns = ""; /* the job may serve sources that differ in these */
    const char **strings[] = {&s->root,    &s->bucket, &s->prefix,    &s->region,
                              &s->account, &s->secret, &s->token_url, &s->headers};
    bool ok = true;
    for (size_t i = 0; ok && i < FL_COUNT(strings); i++) {
        ok = (*strings[i] = fl_arena_str(&job->arena, fl_str_of(*strings[i])).ptr);
    }
    ok = ok && (!s->origins || (s->origins = fl_arena_str(&job->arena, fl_str_of(s->origins)).ptr));
    fl_remote_image *image = &job->goal.image;
    image->code_id = fl_arena_str(&job->arena, fl_str_take(image->code_id, MAX_NAME_LENGTH));
    image->code_file = fl_arena_str(&job->arena, name_of(image, image->code_file));
    image->debug_file = fl_arena_str(&job->arena, name_of(image, image->debug_file));
    job->goal.scope = fl_arena_str(&job->arena, job->goal.scope);
    return ok && image->code_id.ptr && image->code_file.ptr && image->debug_file.ptr &&
           job->goal.scope.ptr;
}

fl_search_job *fl_job_create(const fl_digest *key, const fl_source *source,
                             const fl_search_goal *goal) {
    fl_search_job *job = malloc(sizeof *job);
    if (!job) {
        return NULL;
    }
    *job = (fl_search_job){
        .key = *key, .references = 1, .started_at = fl_now_ms(), .source = *source, .goal = *goal};
    if (!keep_text(job)) {
        fl_job_release(job);
        return NULL;
    }
    return job;
}

void fl_job_release(fl_search_job *job) {
    if (job && !--job->references) {
        fl_findings_free(&job->findings);
        fl_arena_free(&job->arena);
        free(job);
    }
}

/* The link that leads to the job with this key, or the empty one where it would be. */
static fl_search_job **link_to(fl_job_table *table, const fl_digest *key) {
    fl_search_job **link = &table->buckets[fl_str_hash(fl_str_of(key->text)) % FL_JOB_BUCKETS];
    while (*link && strcmp((*link)->key.text, key->text) != 0) {
        link = &(*link)->next_in_bucket;
    }
    return link;
}

static void forget_oldest(fl_job_table *table) {
    fl_search_job *job = fl_job_line_pop(&table->done);
    *link_to(table, &job->key) = job->next_in_bucket;
    fl_job_release(job);
}

fl_search_job *fl_job_table_find(fl_job_table *table, const fl_digest *key) {
    uint64_t now = fl_now_ms();
    while (table->done.first &&
           (table->done.count > MAX_KEPT || now - table->done.first->done_at > KEPT_MILLISECONDS)) {
        forget_oldest(table);
    }
    fl_search_job *job = *link_to(table, key);
    if (job) {
        job->references++;
    }
    return job;
}

void fl_job_table_add(fl_job_table *table, fl_search_job *job) {
    *link_to(table, &job->key) = job;
    job->references++;
}

void fl_job_table_finish(fl_job_table *table, fl_search_job *job) {
    job->done_at = fl_now_ms();
    fl_arena_free(&job->arena);
    fl_job_line_push(&table->done, job);
}

void fl_job_table_clear(fl_job_table *table) {
    while (table->done.first) {
        forget_oldest(table);
    }
}
