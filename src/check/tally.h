/* Keeps one result for each way of copying, however often it is measured. */
#pragma once

#include "model/report.h"

typedef struct Tally {
    Report *report;
    int *places;  /* for each way, its result's index plus one */
    bool *failed; /* for each ordered pair of devices */
    int end;      /* results from here on have not been taken in */
    double verified_bytes;
} Tally;

/* Decides what stands of two results for one way, and leaves it in `kept`. */
typedef void Merge(Result *kept, const Result *fresh);

void tally_init(Tally *tally, Report *report);

/* Takes in the results that the supervisor has added since the last call. */
void tally_take(Tally *tally, Merge *merge);

/* What stands for the way of copying that the result is of, or nullptr. */
const Result *tally_find(const Tally *tally, const Result *result);

/* Whether anything has failed from src to dst, or for a two-way transfer back. */
bool tally_has_failed(const Tally *tally, const Transfer *transfer);

void tally_free(Tally *tally);
