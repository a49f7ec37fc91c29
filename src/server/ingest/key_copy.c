#include "server/ingest/key_copy.h"

#include "base/clock.h"
#include "base/map.h"
#include "server/inbox/readiness.h"
#include "triage/registry/projects.h"
#include "triage/work/chore.h"

enum { PATIENCE_MS = 3000, GRACE_MS = 60 * 60 * 1000, MAX_UNKNOWN_KEYS = 10000 };

typedef struct {
    fl_arena arena;
    fl_key_owners owners;
    uint64_t begun_us; /* it has all that was written before this; 0 until there is one */
} reading;

struct fl_key_copy {
    const fl_inbox *inbox;
    fl_chore chore;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    reading latest;
    uint64_t busy_since_ms; /* 0 between readings */
    bool has_failed;        /* the last time */
    /* The hashes of keys that have had their fresh copy. Apps go on sending revoked ones. */
    fl_map unknown;
};

static void refresh(void *context) {
    fl_key_copy *copy = context;
    pthread_mutex_lock(&copy->lock);
    copy->busy_since_ms = fl_now_ms();
    pthread_mutex_unlock(&copy->lock);

    reading next = {.begun_us = fl_now_us()};
    bool ok = fl_registry_key_owners(copy->inbox->registry, &next.arena, &next.owners, NULL);

    pthread_mutex_lock(&copy->lock);
    fl_arena_free(ok ? &copy->latest.arena : &next.arena);
    if (ok) {
        copy->latest = next;
        fl_readiness_note_keys(copy->inbox->readiness, next.begun_us / 1000 + GRACE_MS);
    }
    copy->has_failed = !ok;
    copy->busy_since_ms = 0;
    pthread_cond_broadcast(&copy->changed);
    pthread_mutex_unlock(&copy->lock);
}

fl_key_copy *fl_key_copy_start(const fl_inbox *inbox, fl_error *error) {
    fl_key_copy *copy = malloc(sizeof *copy);
    if (!copy) {
        fl_fail_memory(error);
        return NULL;
    }
    *copy = (fl_key_copy){.inbox = inbox,
                          .chore = fl_chore_of(refresh, copy, FL_KEY_COPY_LIFE_MS / 2),
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .changed = PTHREAD_COND_INITIALIZER};
    if (!fl_chore_start(&copy->chore, error)) {
        fl_key_copy_destroy(copy);
        return NULL;
    }
    return copy;
}

void fl_key_copy_destroy(fl_key_copy *copy) {
    if (copy) {
        fl_chore_stop(&copy->chore);
        fl_arena_free(&copy->latest.arena);
        fl_map_free(&copy->unknown);
        free(copy);
    }
}

static bool is_registry_away(const fl_key_copy *copy) {
    return copy->has_failed ||
           (copy->busy_since_ms && fl_now_ms() - copy->busy_since_ms >= PATIENCE_MS);
}

static bool is_within(const reading *latest, uint64_t now_us, uint64_t age_ms) {
    return latest->begun_us && latest->begun_us + age_ms * 1000 > now_us;
}

/* Says whether the copy has come to be that fresh. */
static bool await_copy(fl_key_copy *copy, uint64_t now_us, uint64_t age_ms) {
    while (!is_within(&copy->latest, now_us, age_ms)) {
        if (is_registry_away(copy)) {
            return false;
        }
        fl_chore_prompt(&copy->chore);
        fl_wait_ms(&copy->changed, &copy->lock, FL_KEY_COPY_LIFE_MS);
    }
    return true;
}

static bool look_again(fl_key_copy *copy, fl_str key, uint64_t now_us, uint64_t *project) {
    uint64_t hash = fl_str_hash(key);
    if (fl_map_get(&copy->unknown, hash)) {
        return true;
    }
    if (!await_copy(copy, now_us, 0)) {
        return false;
    }
    *project = fl_owner_of_key(&copy->latest.owners, key);
    if (copy->unknown.count == MAX_UNKNOWN_KEYS) {
        fl_map_clear(&copy->unknown);
    }
    return *project || fl_map_put(&copy->unknown, hash, true);
}

bool fl_key_copy_find(fl_key_copy *copy, fl_str key, uint64_t *project, fl_error *error) {
    uint64_t now_us = fl_now_us();
    pthread_mutex_lock(&copy->lock);
    bool is_usable =
        await_copy(copy, now_us, FL_KEY_COPY_LIFE_MS) || is_within(&copy->latest, now_us, GRACE_MS);
    *project = is_usable ? fl_owner_of_key(&copy->latest.owners, key) : 0;
    bool ok = *project || (is_usable && look_again(copy, key, now_us, project));
    pthread_mutex_unlock(&copy->lock);
    return ok || fl_fail(error, "the key cannot be checked now: the registry does not answer");
}
