/* The store holds one build of each GUID: that of the highest age that it has been given. */
#pragma once

#include "index/identity.h"

/* False when what the store has with this id is known to be of another age. */
bool fl_store_may_have_age(const char *store, fl_uuid id, uint32_t age);

/* Removes the files of an earlier age. Fails when the store has a later one. */
bool fl_store_make_way(const char *store, const fl_identity *identity, fl_error *error);
