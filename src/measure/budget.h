/* How much memory a run may take, and fitting rounds into it. */
#pragma once

#include "measure/footprint.h"

typedef struct Budget {
    const Machine *machine;
    int64_t host_free_bytes; /* over all nodes; may be UNKNOWN */
    uint64_t package_bytes; /* the most on one GPU package, unless the user names a size; 0 for the default */
    bool pins;              /* a GPU runtime pins the host pools */
} Budget;

/*
 * Reduces the sizes that the user did not name until the round fits, labels its transfers, and chooses its
 * chain. False if it cannot fit.
 */
[[nodiscard]] bool budget_fit(const Budget *budget, Round *round, Error *why);

/* For a plan whose named size cannot fit: adds to `why` the size at which every round would, if any. */
void budget_advise(const Budget *budget, const Plan *plan, Error *why);

/* Whether it is worth holding this much at once merely to save time. */
bool budget_can_spare(const Budget *budget, const Footprint *footprint);

/* How many rounds, from `first` on, can share one set of buffers. At least one. */
int budget_stage_length(const Budget *budget, const Plan *plan, int first);
