/* Unpacking one zlib stream on several threads.
 *
 * A stream can be entered at any block, except that matches refer to the 32 KiB before. So each
 * thread starts with a guess of zeros. The wrong bytes that this gives die out, in DWARF within a
 * megabyte, and from the first piece whose guess proves right all output is right. Only the pieces
 * before that are unpacked again. */
#pragma once

#include "base/str.h"

/* As fl_unpack_zlib, with pieces of about `piece_size` bytes of input. False also for a sound
 * stream that was cut at a wrong place, so only fl_unpack_zlib can tell that one is damaged. */
bool fl_unpack_zlib_in_pieces(fl_bytes input, uint8_t *output, size_t size, unsigned threads,
                              size_t piece_size);
