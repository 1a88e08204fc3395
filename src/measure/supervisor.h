/*
 * Runs plans in a worker process, because nothing on a GPU can be cancelled. The calling process never loads
 * a GPU runtime. When work hangs or faults, the supervisor marks it, ends the worker and starts another.
 */
#pragma once

#include "model/report.h"

/* How the caller follows a run. Any member may be left zero. */
typedef struct Watcher {
    void *context;
    /* A round is about to run. `done` of the plan's `total` transfers have their results. */
    void (*round_begins)(void *context, const Round *round, int done, int total);
    /* The result is already in the report. It comes again if its transfer had to be measured again. */
    void (*result)(void *context, const Result *result);
    /* Called at least every 20 ms while the supervisor waits. False cuts the run short. */
    bool (*tick)(void *context);
} Watcher;

typedef struct SupervisorOptions {
    BackendKind backend; /* BACKEND_ANY: the one that the machine's GPUs need */
    int lanes_per_gpu; /* the most copies that any plan will run at once on one GPU; 0 if that is not known */
    int64_t deadline_ns; /* on clock_deadline_ns(), for everything; 0 for none */
    uint64_t gpu_bytes;  /* the most memory to take on a GPU package, if less than the default */
    bool serial;         /* never run independent pairs together */
    Watcher watcher;
} SupervisorOptions;

typedef struct Supervisor Supervisor;

/*
 * Starts a worker and fills in the report's machine and environment. On failure, returns nullptr with the
 * cause and the fix in `error`; the report may then hold findings, or be cut short. The report outlives the
 * supervisor. The worker dies with the calling thread.
 */
Supervisor *supervisor_open(const SupervisorOptions *options, Report *report, Error *error);

/*
 * Appends one result to the report for each of the plan's transfers, in the plan's order. Until it
 * has run, each stands there as STATUS_SKIPPED with CAUSE_CUT_SHORT.
 * Transfers that have no path are not tried, and sizes that the user did not name are reduced to fit.
 * Returns false, having allocated nothing, if a named size cannot fit. May be called again.
 */
[[nodiscard]] bool supervisor_run(Supervisor *supervisor, const Plan *plan, Error *error);

/* Ends the worker, without waiting long for one that will not die. Accepts nullptr. */
void supervisor_close(Supervisor *supervisor);

/* A program that uses a supervisor begins with: if (worker_is_wanted(argc, argv)) return worker_main(); */
bool worker_is_wanted(int argc, char **argv);
int worker_main();
