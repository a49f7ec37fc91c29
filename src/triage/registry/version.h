/* The version in a release's name: "com.example.shop@1.10.0-beta.2+34", "v1.2" or "1.2 (34)". */
#pragma once

#include "base/str.h"

typedef struct {
    fl_str numbers, prerelease, build;
} fl_version;

/* False for a name that has none, such as a commit's hash. */
bool fl_version_parse(fl_str release, fl_version *version);

/* As strcmp. Semantic Versioning's order, with any count of numbers, and then by the build. */
int fl_version_compare(const fl_version *a, const fl_version *b);
