#include "model/curve.h"

#include <math.h>
#include <string.h>

static const Field curve_fields[] = {
    FIELD(Curve, test),
    REQUIRED(Curve, src),
    REQUIRED(Curve, dst),
    ENUM(Curve, engine, engine_names),
    FIELD(Curve, peak_gb_s),
    FIELD(Curve, half_peak_bytes),
    FIELD(Curve, ninety_percent_bytes),
};
const Record curve_record = RECORD(Curve, curve_fields);

static bool is_on(const Curve *curve, const Transfer *transfer)
{
    return transfer->src == curve->src && transfer->dst == curve->dst && transfer->engine == curve->engine &&
           strcmp(transfer->test, curve->test) == 0;
}

static double rate_on(const Curve *curve, const Result *result)
{
    return result->status == STATUS_OK && is_on(curve, &result->transfer) ? result->mean_gb_s : NAN;
}

static int64_t smallest_reaching(const Curve *curve, const Result *results, int count, double share)
{
    int64_t bytes = UNKNOWN;
    for (const Result *result = results; result < results + count; result++)
        if (rate_on(curve, result) >= share * curve->peak_gb_s &&
            (bytes == UNKNOWN || result->transfer.bytes < (uint64_t)bytes))
            bytes = (int64_t)result->transfer.bytes;
    return bytes;
}

Curve curve_of(const Result *results, int count, const Transfer *like)
{
    Curve curve = {.src = like->src, .dst = like->dst, .engine = like->engine, .peak_gb_s = NAN};
    TEXT_SET(curve.test, like->test);
    for (int i = 0; i < count; i++)
        curve.peak_gb_s = fmax(curve.peak_gb_s, rate_on(&curve, &results[i]));
    curve.half_peak_bytes = smallest_reaching(&curve, results, count, 0.5);
    curve.ninety_percent_bytes = smallest_reaching(&curve, results, count, 0.9);
    return curve;
}

Curve *curves_find(const Result *results, int count, int *curve_count)
{
    Curve *curves = nullptr;
    *curve_count = 0;
    for (int i = 1; i < count; i++) {
        const Transfer *transfer = &results[i].transfer;
        const Transfer *before = &results[i - 1].transfer;
        /* A link's sizes are planned one after another. */
        if (transfer_same_way(transfer, before) && transfer->bytes != before->bytes &&
            strcmp(transfer->test, before->test) == 0 &&
            (!curves || !is_on(&curves[*curve_count - 1], transfer)))
            *APPEND(curves, *curve_count) = curve_of(results, count, transfer);
    }
    return curves;
}
