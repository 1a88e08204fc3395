#include "model/result.h"

#include <math.h>

#define CLOCK_TOLERANCE 1.01

Names traffic_names = {"one-way", "two-way", "concurrent", nullptr};
Names status_names = {"ok", "corrupt", "impossible", "timeout", "no-path", "skipped", "error", nullptr};
static Names cause_names = {"unsupported", "out-of-memory", "memory-fault", "device-lost",
                            "crash",       "cut-short",     nullptr};
Names verdict_names = {"pass", "warn", "fail", nullptr};
static Names basis_names = {"link", "claim", "model", "siblings", "alone", nullptr};

static const Field direction_fields[] = {
    REQUIRED(Direction, src),
    REQUIRED(Direction, dst),
    FIELD(Direction, peak_gb_s),
    FIELD(Direction, mean_gb_s),
};
static const Record direction_record = RECORD(Direction, direction_fields);

static const Field trend_point_fields[] = {
    FIELD(TrendPoint, time),     FIELD(TrendPoint, probes),    FIELD(TrendPoint, faults),
    FIELD(TrendPoint, min_gb_s), FIELD(TrendPoint, mean_gb_s), FIELD(TrendPoint, max_gb_s),
};
static const Record trend_point_record = RECORD(TrendPoint, trend_point_fields);

static const Field result_fields[] = {
    INLINED(Result, transfer, &transfer_record),
    ENUM(Result, pattern, traffic_names),
    ENUM(Result, clock, clock_names),
    FIELD(Result, round),
    FIELD(Result, repeats),
    FIELD(Result, await_each),
    FIELD(Result, alone),
    ENUM(Result, status, status_names),
    OPTIONAL_ENUM(Result, cause, cause_names),
    FIELD(Result, note),
    FIELD(Result, peak_gb_s),
    FIELD(Result, mean_gb_s),
    FIELD(Result, min_ns),
    FIELD(Result, mean_ns),
    FIELD(Result, latency_ns),
    FIELD(Result, p99_ns),
    FIELD(Result, samples),
    FIELD(Result, spread),
    FIELD(Result, settled),
    ARRAY(Result, directions, direction_count, &direction_record),
    FIELD(Result, overlap),
    FIELD(Result, round_gb_s),
    FIELD(Result, bad_bytes),
    FIELD(Result, first_bad_offset),
    FIELD(Result, remeasured),
    FIELD(Result, expected_gb_s),
    OPTIONAL_ENUM(Result, basis, basis_names),
    OPTIONAL_ENUM(Result, verdict, verdict_names),
    RARE(Result, time),
    RARE(Result, baseline_gb_s),
    RARE_LIST(Result, trend, trend_count, &trend_point_record),
};
const Record result_record = RECORD(Result, result_fields);

Result result_make(const Round *round, int position)
{
    Result result;
    record_init(&result_record, &result);
    result.transfer = round->transfers[position];
    if (round->transfer_count > 1 && !round->independent)
        result.pattern = TRAFFIC_CONCURRENT;
    else
        result.pattern = result.transfer.two_way ? TRAFFIC_TWO_WAY : TRAFFIC_ONE_WAY;
    result.clock = round->timing.clock;
    result.repeats = MAX(round->timing.repeats, 1);
    result.await_each = round->timing.await_each;
    result.alone = round->transfer_count == 1;
    result.samples = 0;
    return result;
}

void result_fail(Result *result, Status status, Cause cause, const char *format, ...)
{
    Result failed;
    record_init(&result_record, &failed);
    failed.transfer = result->transfer;
    failed.pattern = result->pattern;
    failed.clock = result->clock;
    failed.round = result->round;
    failed.repeats = result->repeats;
    failed.await_each = result->await_each;
    failed.alone = result->alone;
    failed.samples = 0;
    failed.status = status;
    failed.cause = cause;
    va_list arguments;
    va_start(arguments, format);
    text_vformat(failed.note, sizeof failed.note, format, arguments);
    va_end(arguments);
    *result = failed;
}

bool result_failed(const Result *result)
{
    return result->status != STATUS_OK && result->status != STATUS_NO_PATH &&
           result->status != STATUS_SKIPPED;
}

bool result_was_tried(const Result *result)
{
    return result->status == STATUS_OK || result_failed(result);
}

void result_renumber_directions(Result *result)
{
    const Transfer *transfer = &result->transfer;
    for (int way = 0; way < result->direction_count; way++) {
        result->directions[way].src = way ? transfer->dst : transfer->src;
        result->directions[way].dst = way ? transfer->src : transfer->dst;
    }
}

bool result_is_low(const Result *result)
{
    return result->status == STATUS_OK && result->basis != BASIS_NONE && result->verdict != VERDICT_PASS;
}

double result_share_of_expected(const Result *result)
{
    return result->peak_gb_s / result->expected_gb_s;
}

double result_fastest_way_gb_s(const Result *result)
{
    return result->direction_count ? fmax(result->directions[0].peak_gb_s, result->directions[1].peak_gb_s)
                                   : result->peak_gb_s;
}

bool result_outruns(const Result *result, double limit_gb_s)
{
    return result_fastest_way_gb_s(result) > limit_gb_s * CLOCK_TOLERANCE;
}
