/* What to measure: rounds of transfers. Every command builds one of these, and nothing else. */
#pragma once

#include "model/transfer.h"

typedef enum Clock : int {
    CLOCK_BY_DEVICE, /* the executor's timestamps; work that has none is timed by the host */
    CLOCK_BY_HOST,   /* from before submission until the wait returns */
} Clock;
extern Names clock_names;

/* How a round is sampled. All zeros is the default. */
typedef struct Timing {
    Clock clock;
    uint64_t samples; /* 0: until the figure has settled */
    bool brief; /* one of many neighbouring sizes: a figure that will not settle is given up on sooner */
    uint64_t repeats;  /* times that the work is done within one sample's span; 0 is 1 */
    bool await_each;   /* wait after each repeat, as a blocking call would */
    uint64_t pause_us; /* idle time before each sample */
} Timing;

/* Transfers that start together. */
typedef struct Round {
    Transfer *transfers;
    int transfer_count;
    Timing timing;
    bool independent; /* they share nothing and run together only to save time, so each is timed on its own */
    uint64_t chain; /* samples queued back to back, each into a slot of its own; the supervisor chooses it */
} Round;

typedef struct Plan {
    Round *rounds;
    int round_count;
} Plan;

extern const Record round_record;
extern const Record plan_record;

/* A new, empty round. The pointer holds until the next one is added. */
Round *plan_add_round(Plan *plan, Timing timing);
void round_add(Round *round, const Transfer *transfer);

/* A round of one. */
void plan_add(Plan *plan, const Transfer *transfer, Timing timing);

int plan_transfer_count(const Plan *plan);
void plan_free(Plan *plan);
