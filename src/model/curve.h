/* What a sweep shows of one link: its peak, and the sizes at which it nears that. */
#pragma once

#include "model/result.h"

typedef struct Curve {
    char test[sizeof((Transfer){}.test)];
    int src;
    int dst;
    Engine engine;
    double peak_gb_s; /* the best mean among the sizes */
    /* The smallest sizes measured that reach half and 90% of it. */
    int64_t half_peak_bytes;
    int64_t ninety_percent_bytes;
} Curve;

extern const Record curve_record;

/* Of the results that differ from `like` only in size. Its figures are unknown if none of them has one. */
Curve curve_of(const Result *results, int count, const Transfer *like);

/* One for each link that the results have at two sizes or more. The caller frees them. */
Curve *curves_find(const Result *results, int count, int *curve_count);
