/* Bringing a single server's store into the shared one. */
#pragma once

#include "io/s3/bucket.h"
#include "triage/registry/registry.h"

/* Only reads `store`, and may be repeated. What the cluster has stays, but for an index that holds
 * less. Counts the files that were new to the cluster. */
bool fl_share_whole_store(fl_registry *registry, fl_bucket *bucket, const char *store,
                          uint64_t *file_count, fl_error *error);
