#include "triage/sql/lock.h"

#include "triage/sql/driver.h"

fl_lock fl_lock_named(fl_database *database, fl_str name) {
    return (fl_lock){.database = database, .key = fl_str_hash(name)};
}

bool fl_lock_try(fl_lock *lock, bool *is_held, fl_error *error) {
    const fl_sql_driver *driver = lock->database->driver;
    bool ok = !driver->try_lock || driver->try_lock(lock, error);
    *is_held = !driver->try_lock || lock->session;
    return ok;
}

void fl_lock_release(fl_lock *lock) {
    if (lock->session) {
        lock->database->driver->unlock(lock);
        lock->session = 0;
    }
}
