/* Decides what a round's outcome proves: what to run again, what to blame, and what then to leave alone. */
#pragma once

#include "measure/controls.h"
#include "measure/remote.h"
#include "measure/twins.h"

typedef struct Runner {
    Remote remote;
    int *hangs; /* for each device */
    int rounds_run;

    /* Of the plan under way. A transfer's ticket is its result's index in the report. */
    Controls controls;
    Twins twins;
    int done;
    int total;
} Runner;

/* Puts a final result in the report, for its transfer and any twins of that, and tells the watcher. */
void runner_publish(Runner *runner, const Result *result);

void runner_run(Runner *runner, const Round *round);

/* For an independent round that has run: measures alone what later controls no longer vouch for. */
void runner_review(Runner *runner, const Round *round);

/* Whether runner_review would. */
bool runner_has_doubts(const Runner *runner, const Round *round);
