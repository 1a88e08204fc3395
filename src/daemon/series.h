/*
 * Each link's own past: its samples, its daily summaries, its baseline, and whether it has fallen below that.
 * What is kept goes by count and never by the clock, so a jump of the clock prunes nothing.
 */
#pragma once

#include "daemon/database.h"
#include "model/report.h"

#define SERIES_SAMPLES_KEPT 2016 /* two weeks, at the default interval */
#define SERIES_DAYS_KEPT 3660
#define SECONDS_PER_DAY 86400

/*
 * Within the caller's transaction, adds one of the report's results to its link's past. Gives the result its
 * baseline, and the report a finding if it is a regression.
 */
void series_add(Database *database, int64_t probe, int64_t now, Report *report, Result *result);

/* Starts the baselines of a GPU's links afresh, or of all links if `bdf` is nullptr. Returns how many. */
int series_forget_baselines(Database *database, const char *bdf);
