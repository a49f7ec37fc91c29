/* Looking for one image's files in one source. */
#pragma once

#include "store/remote/findings.h"

/* False when the cache does not know, and the channel may ask nothing else. */
bool fl_search_source(const fl_channel *channel, const fl_search_goal *goal, fl_findings *findings);

/* For a search that could not be made. */
void fl_findings_add_failure(fl_findings *findings, const fl_source *source, const char *details);

bool fl_findings_have_lines(const fl_findings *findings);
void fl_findings_free(fl_findings *findings);
