#include "triage/events/sqlite/tally.h"

#include "triage/events/sqlite/store.h"

static void save(fl_tally *tally) {
    if (tally->block.number) {
        fl_block_save(&tally->block, tally->terms.added_bytes);
        tally->terms.added_bytes = 0;
    }
}

static void make_room(fl_tally *tally, uint64_t project, fl_block_kind kind) {
    if (!tally->block.number || tally->project != project || tally->kind != kind ||
        tally->block.row_count == FL_BLOCK_ROWS) {
        save(tally);
        fl_block_load_last(&tally->block, project, kind);
        tally->project = project;
        tally->kind = kind;
    }
}

static void push_term(fl_tally *tally, fl_column column, fl_str name) {
    fl_block_push(&tally->block, column, fl_term_add(&tally->terms, column, name));
}

uint64_t fl_tally_event(fl_tally *tally, const fl_event *event, uint64_t number) {
    fl_terms *terms = &tally->terms;
    make_room(tally, event->project, FL_EVENT_BLOCKS);
    for (size_t i = 0; i < event->tag_count; i++) {
        push_term(tally, FL_COLUMN_TAGS, fl_name_of_tag(terms, event->tags[i]));
        push_term(tally, FL_COLUMN_TAG_KEYS, event->tags[i].key);
    }
    for (size_t i = 0; i < event->lacking_count; i++) {
        push_term(tally, FL_COLUMN_LACKING, fl_name_of_lack(terms, event, &event->lacking[i]));
    }
    uint64_t row[FL_COLUMN_COUNT] = {[FL_COLUMN_OCCURRED] = event->occurred_ms,
                                     [FL_COLUMN_RECEIVED] = event->received_ms,
                                     [FL_COLUMN_WEIGHT] = event->weight,
                                     [FL_COLUMN_EVENT] = number};
    const fl_str texts[] = {
        [FL_COLUMN_RELEASE] = event->release, [FL_COLUMN_ENVIRONMENT] = event->environment,
        [FL_COLUMN_OS] = event->os,           [FL_COLUMN_DEVICE] = event->device,
        [FL_COLUMN_KIND] = event->kind,
    };
    for (fl_column column = 0; column < FL_COUNT(texts); column++) {
        row[column] = fl_term_add(terms, column, texts[column]);
    }
    row[FL_COLUMN_GROUP] =
        fl_term_add(terms, FL_COLUMN_GROUP, fl_name_of_group(terms, event->group));
    row[FL_COLUMN_USER] = fl_term_add(terms, FL_COLUMN_USER, fl_name_of_user(terms, event->user));
    row[FL_COLUMN_TITLE] = fl_term_add(terms, FL_COLUMN_TITLE, event->title);
    row[FL_COLUMN_STACK] = fl_term_add_stack(terms, event->functions, event->function_count);
    fl_block_add_row(&tally->block, row);
    return tally->block.number;
}

typedef struct {
    uint64_t number; /* 0 for a new one */
    uint64_t started_ms, weight, release, environment, user;
    bool has_crashed;
} session_state;

static bool read_session(void *context, const fl_sql_value *row) {
    *(session_state *)context =
        (session_state){row[0].number, row[1].number, row[2].number,     row[3].number,
                        row[4].number, row[5].number, row[6].number != 0};
    return true;
}

static void save_session(fl_sql *sql, const fl_app_session *session, const session_state *state,
                         uint64_t now_ms) {
    fl_sql_run(sql, FL_SQL("INSERT INTO sessions VALUES (NULL, $1, $2, $3, $4, $5, $6, $7, $8, $9)"
                           " ON CONFLICT DO UPDATE SET user_term = $8, has_crashed = $9",
                           fl_sql_number(session->project), fl_sql_id(&session->id),
                           fl_sql_number(now_ms), fl_sql_number(state->started_ms),
                           fl_sql_number(state->weight), fl_sql_number(state->release),
                           fl_sql_number(state->environment), fl_sql_number(state->user),
                           fl_sql_number(state->has_crashed)));
}

/* A session gets a second row, of no weight, if its crash or its user comes in a later update. */
void fl_tally_session(fl_tally *tally, const fl_app_session *session, uint64_t now_ms) {
    fl_terms *terms = &tally->terms;
    session_state before = {0};
    fl_sql_each(terms->sql,
                FL_SQL("SELECT number, started_ms, weight, release_term, environment_term,"
                       " user_term, has_crashed FROM sessions WHERE project = $1 AND id = $2",
                       fl_sql_number(session->project), fl_sql_id(&session->id)),
                read_session, &before);
    session_state state = before;
    if (!before.number) {
        state.started_ms = session->started_ms;
        state.weight = session->weight;
        state.release = fl_term_add(terms, FL_COLUMN_RELEASE, session->release);
        state.environment = fl_term_add(terms, FL_COLUMN_ENVIRONMENT, session->environment);
    }
    if (!before.user) {
        state.user = fl_term_add(terms, FL_COLUMN_USER, fl_name_of_user(terms, session->user));
    }
    state.has_crashed |= session->outcome == FL_SESSION_CRASHED;
    if (before.number && state.user == before.user && state.has_crashed == before.has_crashed) {
        return;
    }
    save_session(terms->sql, session, &state, now_ms);
    make_room(tally, session->project, FL_SESSION_BLOCKS);
    const uint64_t row[FL_COLUMN_COUNT] = {
        [FL_COLUMN_OCCURRED] = state.started_ms,
        [FL_COLUMN_RECEIVED] = now_ms,
        [FL_COLUMN_RELEASE] = state.release,
        [FL_COLUMN_ENVIRONMENT] = state.environment,
        [FL_COLUMN_USER] = state.user,
        [FL_COLUMN_WEIGHT] = before.number ? 0 : state.weight,
        [FL_COLUMN_CRASHED] = state.has_crashed && !before.has_crashed ? state.weight : 0,
        [FL_COLUMN_HAS_CRASHED] = state.has_crashed,
    };
    fl_block_add_row(&tally->block, row);
}

void fl_tally_finish(fl_tally *tally) {
    save(tally);
    fl_block_free(&tally->block);
    fl_terms_free(&tally->terms);
}
