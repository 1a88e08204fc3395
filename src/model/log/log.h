/*
 * Reads what rocm_bandwidth_test printed, in any mode and version, as a report. It also reads what we print
 * in that layout. Whatever stands before, after or to the left of the program's own words is passed over.
 */
#pragma once

#include "model/report.h"

#define LOG_RESULTS_MAX 100000

/* Whether the text has any heading of such a log. It ends with a zero, and has no other. */
bool log_recognised(const char *text);

/* The report has no verdicts yet. On failure nothing is left to free. */
[[nodiscard]] bool log_read(const char *text, Report *report, Error *error);
