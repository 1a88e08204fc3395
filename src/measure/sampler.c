#include "measure/sampler.h"

#include "base/median.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A figure has settled when its first few samples all agree, or later when its mean is known well enough. */
#define FEWEST_SAMPLES 3
#define AGREEMENT 0.005
#define FEWEST_NOISY_SAMPLES 5
#define STANDARD_ERROR 0.0025

/* Only samples as alike as this, or a few ticks of a GPU's clock apart, end the sampling at the fewest. */
#define CLOCKWORK 0.0002
#define FEW_TICKS_NS 40

/* Long samples average the noise out by themselves: once they add up to this, the fewest are enough. */
#define AMPLE_TIME_NS 100e6

/* A figure that will not settle is given up on after this much. */
#define MOST_SAMPLES 24
#define MOST_TIME_NS 20e6
#define MOST_BRIEF_TIME_NS 8e6

void sampler_add(Sampler *sampler, double time_ns)
{
    *APPEND(sampler->times_ns, sampler->count) = time_ns;
}

void sampler_free(Sampler *sampler)
{
    free(sampler->times_ns);
    *sampler = (Sampler){};
}

Summary sampler_summary(const Sampler *sampler)
{
    int count = sampler->count;
    double *sorted = DUPLICATE(sampler->times_ns, count);
    double median_ns = median_by_sorting(sorted, count);

    /* Summing the excess over the fastest keeps rounding from putting the mean below it. */
    int kept = MAX(count - 1, 1);
    double excess = 0;
    for (int i = 0; i < kept; i++)
        excess += sorted[i] - sorted[0];
    Summary summary = {.min_ns = sorted[0],
                       .mean_ns = sorted[0] + excess / kept,
                       .median_ns = median_ns,
                       .p99_ns = sorted[(int)ceil(0.99 * count) - 1]};
    double squares = 0;
    for (int i = 0; i < kept; i++)
        squares += (sorted[i] - summary.mean_ns) * (sorted[i] - summary.mean_ns);
    summary.spread = kept > 1 ? sqrt(squares / (kept - 1)) / summary.mean_ns : NAN;
    summary.settled = (count >= FEWEST_SAMPLES && sorted[count - 1] <= sorted[0] * (1 + AGREEMENT)) ||
                      (count >= FEWEST_NOISY_SAMPLES && summary.spread / sqrt(kept) <= STANDARD_ERROR);
    free(sorted);
    return summary;
}

static bool is_clockwork(const Sampler *sampler, double min_ns)
{
    for (int i = 0; i < sampler->count; i++)
        if (sampler->times_ns[i] - min_ns > fmax(min_ns * CLOCKWORK, FEW_TICKS_NS))
            return false;
    return true;
}

uint64_t sampler_wanted(const Sampler *sampler, const Timing *timing, bool may_wander)
{
    uint64_t count = (uint64_t)sampler->count;
    if (timing->samples)
        return timing->samples - MIN(count, timing->samples);
    if (count < FEWEST_SAMPLES)
        return FEWEST_SAMPLES - count;
    Summary summary = sampler_summary(sampler);
    if (is_clockwork(sampler, summary.min_ns) || summary.mean_ns * (double)count >= AMPLE_TIME_NS)
        return 0;
    if (count < FEWEST_NOISY_SAMPLES)
        return FEWEST_NOISY_SAMPLES - count;
    if (summary.settled && (!may_wander || timing->brief))
        return 0;
    double affordable = ceil((timing->brief ? MOST_BRIEF_TIME_NS : MOST_TIME_NS) / summary.mean_ns);
    uint64_t most = (uint64_t)fmin(affordable, MOST_SAMPLES);
    return MIN(count, most - MIN(count, most));
}
