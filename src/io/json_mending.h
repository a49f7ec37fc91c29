/* JSON as SDKs really write it. One odd value in a breadcrumb must not cost the crash. */
#pragma once

#include "base/str.h"
#include "io/json.h"

/* For text that fl_json_parse has refused. Half a surrogate pair and a byte that is not UTF-8
 * become U+FFFD. An integer beyond 64 bits, NaN and Infinity become strings. */
fl_json_document *fl_json_parse_mended(fl_str text, fl_json *root, const char **cause);

/* Parses `text` as it is or, failing that, mended. */
static inline fl_json_document *fl_json_parse_leniently(fl_str text, fl_json *root,
                                                        const char **cause) {
    fl_json_document *document = fl_json_parse(text.ptr, text.len, root, cause);
    return document ? document : fl_json_parse_mended(text, root, cause);
}
