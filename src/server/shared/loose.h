/* Objects that the list may not name: those of replaced files, and of uploads that did not finish.
 *
 * An object is noted before it is sent, and when its file is replaced. It is deleted long after its
 * last note, under a lease in its row, during which nobody may send it. */
#pragma once

#include "io/digest.h"
#include "triage/registry/registry.h"

/* Comes before sending an object. Fails while that is being deleted. */
bool fl_loose_announce(fl_registry *registry, const fl_digest *digest, fl_error *error);

/* Comes before changing the list's row for `path`, in the same transaction. */
void fl_loose_note_replaced(fl_sql *sql, fl_str path);

/* Leases an object that is due to be deleted. The digest is empty when there is none. */
bool fl_loose_claim(fl_registry *registry, fl_digest *digest, fl_error *error);
/* Ends the lease of one that has been deleted. */
bool fl_loose_forget(fl_registry *registry, const fl_digest *digest, fl_error *error);
