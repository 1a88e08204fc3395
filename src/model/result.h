/* What became of a transfer. Only a result whose status is STATUS_OK has figures. */
#pragma once

#include "model/plan.h"

typedef enum Traffic : int { TRAFFIC_ONE_WAY, TRAFFIC_TWO_WAY, TRAFFIC_CONCURRENT } Traffic;
extern Names traffic_names;

typedef enum Status : int {
    STATUS_OK,
    STATUS_CORRUPT,
    STATUS_IMPOSSIBLE,
    STATUS_TIMEOUT,
    STATUS_NO_PATH,
    STATUS_SKIPPED,
    STATUS_ERROR,
} Status;
extern Names status_names;

/* How the note starts of a transfer that seemed stuck when the run was cut short. */
#define NOTE_UNANSWERED "unanswered for "

/* What lies behind STATUS_ERROR or STATUS_SKIPPED, where a program may want to know. */
typedef enum Cause : int {
    CAUSE_OTHER = UNKNOWN,
    CAUSE_UNSUPPORTED, /* the back end cannot do such work */
    CAUSE_OUT_OF_MEMORY,
    CAUSE_MEMORY_FAULT,
    CAUSE_DEVICE_LOST, /* reset, or gone from the runtime */
    CAUSE_CRASH,       /* the worker died */
    CAUSE_CUT_SHORT,   /* interrupted, or out of time */
} Cause;

/* What the judge made of a result. In order of gravity. */
typedef enum ResultVerdict : int {
    VERDICT_NONE = UNKNOWN, /* not run, nothing to hold it to, or low for a reason that a caveat gives */
    VERDICT_PASS,
    VERDICT_WARN,
    VERDICT_FAIL,
} ResultVerdict;
extern Names verdict_names;

/* Where an expected rate comes from. */
typedef enum Basis : int {
    BASIS_NONE = UNKNOWN,
    BASIS_LINK,     /* what both ends of each PCIe link on the path can do */
    BASIS_CLAIM,    /* the link that the GPU claims, where its slot cannot be seen */
    BASIS_MODEL,    /* the table of GPU models */
    BASIS_SIBLINGS, /* paths of the same kind in this machine */
    BASIS_ALONE,    /* under joint load: the round's figures when each was measured alone */
} Basis;

/* One direction of a two-way result, timed from the common start to its own end. */
typedef struct Direction {
    int src;
    int dst;
    double peak_gb_s;
    double mean_gb_s;
} Direction;

/* A stretch of one link's past. The rates are those of the measurements that gave one. */
typedef struct TrendPoint {
    char time[32]; /* when it begins */
    uint64_t probes;
    uint64_t faults;
    double min_gb_s;
    double mean_gb_s;
    double max_gb_s;
} TrendPoint;

typedef struct Result {
    Transfer transfer;
    Traffic pattern;
    Clock clock;      /* the one that was used */
    int round;        /* results with the same number ran together */
    uint64_t repeats; /* within one sample */
    bool await_each;
    bool alone; /* no other transfer ran beside it */

    Status status;
    Cause cause;
    char note[256]; /* why, for any status but STATUS_OK */

    /* 10^9 bytes of payload a second, counted once; both directions together if two-way. */
    double peak_gb_s;
    double mean_gb_s; /* without the slowest sample */
    /* Times of one repeat, or of one link of a chase. The latency is their median. */
    double min_ns;
    double mean_ns;
    double latency_ns;
    double p99_ns;
    int samples;
    double spread; /* standard deviation over mean, of the samples in the mean */
    bool settled;

    Direction directions[2];
    int direction_count;

    /*
     * Where several copies ran at once: the part of the shortest during which all were running. Below
     * OVERLAP_ENOUGH each rate is its bytes over the common span, from the first start to the last end.
     */
    double overlap;
    double round_gb_s; /* concurrent only: all the round's bytes over the common span */

    /* STATUS_CORRUPT only. */
    int64_t bad_bytes;
    int64_t first_bad_offset;

    bool remeasured; /* it looked low and was measured again, alone; this is the better of the two */

    /* Set by the judge, which holds peak_gb_s to the expected rate. */
    double expected_gb_s;
    Basis basis;
    ResultVerdict verdict;

    /* Only from a history. */
    char time[32];        /* when it was measured */
    double baseline_gb_s; /* the link's own past, which a regression is measured from */
    TrendPoint *trend;    /* oldest first; only the history command's report has it, and owns it */
    int trend_count;
} Result;

#define OVERLAP_ENOUGH 0.9

extern const Record result_record;

/* The result of one of a round's transfers before anything is known: STATUS_OK, with no figures. */
Result result_make(const Round *round, int position);

/* Takes the figures away, and says why. */
[[gnu::format(printf, 4, 5)]]
void result_fail(Result *result, Status status, Cause cause, const char *format, ...);

/* Tried, and went wrong: a table shows FAIL, not N/A. */
bool result_failed(const Result *result);

/* Run, well or badly. */
bool result_was_tried(const Result *result);

/* Call after giving its transfer other device numbers. */
void result_renumber_directions(Result *result);

/* Judged to be below its mark, even if a caveat keeps that from being a verdict. */
bool result_is_low(const Result *result);

/* The peak over the expected rate; NAN unless both are known. */
double result_share_of_expected(const Result *result);

/* The peak, or for a two-way result that of its faster direction. */
double result_fastest_way_gb_s(const Result *result);

/* Whether either direction is above the limit by more than two clocks may differ. False for NAN. */
bool result_outruns(const Result *result, double limit_gb_s);
