/* A remembered session is exported with its id, so that its later updates still count once. Of the
 * others there are only rows in blocks, several for some, which do not say whose they are. So the
 * rows with the same start, release and environment are added up, the remembered sessions are taken
 * away, and sessions are made up that give the same sums and the same users. */
#include "triage/events/sqlite/shipment.h"
#include "triage/events/sqlite/store.h"
#include "triage/events/sqlite/terms.h"

/* The first four columns of both queries. */
typedef struct {
    uint64_t started_ms, release, environment, user;
} session_terms;

static session_terms terms_in(const fl_sql_value *row) {
    return (session_terms){row[0].number, row[1].number, row[2].number, row[3].number};
}

static void ship(fl_shipment *shipment, fl_uuid id, session_terms terms, uint64_t weight,
                 bool has_crashed) {
    fl_sql *sql = shipment->sql;
    fl_arena *arena = &shipment->arena;
    const fl_app_session session = {
        .project = shipment->project,
        .id = id,
        .started_ms = terms.started_ms,
        .weight = weight,
        .release = fl_term_name(sql, FL_COLUMN_RELEASE, terms.release, arena),
        .environment = fl_term_name(sql, FL_COLUMN_ENVIRONMENT, terms.environment, arena),
        .outcome = has_crashed ? FL_SESSION_CRASHED : FL_SESSION_OK,
        .user_digest = fl_term_name(sql, FL_COLUMN_USER, terms.user, arena)};
    fl_ship_session(shipment, &session);
}

static bool ship_remembered(void *shipment, const fl_sql_value *row) {
    ship(shipment, fl_id_in(&row[4]), terms_in(row), row[5].number, row[6].number);
    return true;
}

typedef struct {
    fl_shipment *shipment;
    uint64_t made_count;
    bool has_mended;
    session_terms terms; /* of the rows that are being added up, with no user */
    int64_t owed[2];     /* the sessions that did not crash, and those that did */
} remainder_sums;

static void make_up(remainder_sums *sums, session_terms terms, int64_t weight, bool has_crashed) {
    ship(sums->shipment, fl_made_up_id(++sums->made_count), terms, (uint64_t)weight, has_crashed);
    sums->owed[has_crashed] -= weight;
}

static void settle(remainder_sums *sums) {
    for (size_t has_crashed = 0; has_crashed < FL_COUNT(sums->owed); has_crashed++) {
        if (sums->owed[has_crashed] > 0) {
            make_up(sums, sums->terms, sums->owed[has_crashed], has_crashed);
        }
        sums->has_mended |= sums->owed[has_crashed] < 0;
        sums->owed[has_crashed] = 0;
    }
}

static bool add_user(void *context, const fl_sql_value *row) {
    enum { WEIGHT = 4, CRASHED, COUNTED_MARK, REMEMBERED_MARK };
    remainder_sums *sums = context;
    session_terms terms = terms_in(row);
    session_terms shared = {terms.started_ms, terms.release, terms.environment, 0};
    if (memcmp(&shared, &sums->terms, sizeof shared) != 0) {
        settle(sums);
        sums->terms = shared;
    }
    sums->owed[false] += (int64_t)(row[WEIGHT].number - row[CRASHED].number);
    sums->owed[true] += (int64_t)row[CRASHED].number;
    if (terms.user && row[COUNTED_MARK].number > row[REMEMBERED_MARK].number) {
        make_up(sums, terms, 1, row[COUNTED_MARK].number > 1);
    }
    return true;
}

static void note_row(fl_shipment *shipment, const fl_block *block, size_t row) {
    static const fl_column columns[] = {
        FL_COLUMN_OCCURRED, FL_COLUMN_RELEASE, FL_COLUMN_ENVIRONMENT, FL_COLUMN_USER,
        FL_COLUMN_WEIGHT,   FL_COLUMN_CRASHED, FL_COLUMN_HAS_CRASHED};
    fl_sql_value values[FL_COUNT(columns)];
    for (size_t i = 0; i < FL_COUNT(columns); i++) {
        values[i] = fl_sql_number(fl_block_at(block, columns[i], row));
    }
    fl_sql_run(shipment->sql,
               (fl_sql_statement){"INSERT INTO marks VALUES ($1, $2, $3, $4, $5, $6, 1 + $7, 0)",
                                  values, FL_COUNT(values)});
}

/* A user's mark is 1 for having a session and 2 for having a crash. The table is in a temporary
 * file, so that any number of rows can be sorted. */
bool fl_ship_sessions(fl_shipment *shipment) {
    fl_sql *sql = shipment->sql;
    fl_sql_value project = fl_sql_number(shipment->project);
    fl_sql_each(sql,
                FL_SQL("SELECT started_ms, release_term, environment_term, user_term, id, weight,"
                       " has_crashed FROM sessions WHERE project = $1",
                       project),
                ship_remembered, shipment);
    fl_sql_run(sql, FL_PLAIN_SQL("CREATE TEMP TABLE marks (started_ms, release, environment, user,"
                                 " weight, crashed, counted_mark, remembered_mark)"));
    fl_ship_rows(shipment, FL_SESSION_BLOCKS, note_row);
    fl_sql_run(sql, FL_SQL("INSERT INTO marks SELECT started_ms, release_term, environment_term,"
                           " user_term, -weight, -weight * has_crashed, 0, 1 + has_crashed"
                           " FROM sessions WHERE project = $1",
                           project));
    remainder_sums sums = {.shipment = shipment};
    fl_sql_each(sql,
                FL_PLAIN_SQL("SELECT started_ms, release, environment, user, sum(weight),"
                             " sum(crashed), max(counted_mark), max(remembered_mark) FROM marks"
                             " GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4"),
                add_user, &sums);
    settle(&sums);
    fl_sql_run(sql, FL_PLAIN_SQL("DROP TABLE marks"));
    return sums.has_mended;
}
