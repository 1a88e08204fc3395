/* The history as a report: one result for each link, with its newest sample, its baseline and its trend. */
#pragma once

#include "daemon/database.h"
#include "model/report.h"

/* However long the history, a trend has no more points than this. */
#define TREND_POINTS 60

/* Fills in the machine, environment, results and findings of a report that has none. */
[[nodiscard]] bool trends_read(Database *database, Report *report, Error *error);
