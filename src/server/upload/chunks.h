/* The pieces that sentry-cli cuts files into, each kept under its SHA-1 until it expires. */
#pragma once

#include "server/upload/chunk_names.h"
#include "server/upload/state.h"

enum { FL_CHUNK_SIZE = 8 << 20 };

bool fl_chunks_have_room(const fl_uploads *uploads);

/* Takes over a received file that is named after its SHA-1. Gives 200, or an error's status. */
unsigned fl_chunk_keep(fl_uploads *uploads, const char *path, bool is_gzipped, fl_error *error);

/* False when the chunk is not there. Otherwise it counts as new again. */
bool fl_chunk_renew(const fl_uploads *uploads, const fl_digest *sha1, uint64_t *size);
/* The same, for one that another node may have received. */
bool fl_chunk_obtain(fl_uploads *uploads, const fl_digest *sha1, uint64_t *size);

/* Lets a chunk that has been used expire early. Another file may still be about to name it. */
void fl_chunk_retire(const char *path);

/* Removes the chunks and the results that have expired. */
void fl_uploads_expire(fl_uploads *uploads);
