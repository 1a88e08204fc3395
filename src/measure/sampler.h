/* A series of timed samples: its statistics, and whether more are needed. */
#pragma once

#include "model/plan.h"

typedef struct Sampler {
    double *times_ns;
    int count;
} Sampler;

typedef struct Summary {
    double min_ns;
    double mean_ns; /* without the slowest sample, as is the spread */
    double median_ns;
    double p99_ns;
    double spread; /* NAN where one sample is all that there is in the mean */
    bool settled;
} Summary;

void sampler_add(Sampler *sampler, double time_ns);
void sampler_free(Sampler *sampler);

/* Needs at least one sample. */
Summary sampler_summary(const Sampler *sampler);

/*
 * How many more samples to take before asking again: 0 when there are enough. A host link `may_wander`: it
 * can hold one rate for ten samples and then another, so a few that agree would give too small a spread.
 */
uint64_t sampler_wanted(const Sampler *sampler, const Timing *timing, bool may_wander);
