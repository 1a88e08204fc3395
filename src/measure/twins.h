/*
 * Different tests can come to the same work: with one GPU, "host to all" is "host to device". Such work is
 * done once, and its result stands for each of them.
 */
#pragma once

#include "model/result.h"

typedef struct Twin {
    int ticket;
    int original; /* the ticket of the transfer that runs */
} Twin;

typedef struct Twins {
    Twin *items;
    int count;
} Twins;

/* Takes out of the plan each round of one that repeats an earlier one's work. Only named tests have twins. */
Twins twins_take_out(const Machine *machine, Plan *plan);

/* The original's result, under the twin's own name. */
Result twins_share(const Result *original, const Transfer *twin);
