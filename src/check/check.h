/*
 * What `check` measures, for the command and for the daemon:
 *
 *     options.lanes_per_gpu = check_lanes_per_gpu(request.depth);
 *     supervisor = supervisor_open(&options, &report, &error);
 *     check_run(supervisor, &report, &request, &error);
 *     supervisor_close(supervisor);
 *     judge_report(&report);
 */
#pragma once

#include "measure/supervisor.h"

typedef enum Depth { DEPTH_QUICK, DEPTH_USUAL, DEPTH_FULL } Depth;

/* All zeros is a quick check of every idle GPU. */
typedef struct CheckRequest {
    Depth depth;
    const bool *chosen; /* for each device, of which only the GPUs count; nullptr for all */
    bool shared;        /* GPUs that are in use too */
    bool partitions;    /* every partition, not one for each package */
    bool no_pcie_peers;
    uint64_t bytes;      /* 0 for each path's own size */
    int64_t duration_ns; /* go on measuring for at least this long */
    const Report
        *baseline; /* whose ways of copying are measured too, unless the check is quick; may be nullptr */
} CheckRequest;

int check_lanes_per_gpu(Depth depth);

/*
 * Leaves in the report one result for each way of copying that it measured or that failed its trial, with
 * every low figure remeasured, and marks the GPUs that it left alone. Results that the report already holds
 * stay. False if `bytes` cannot fit.
 */
[[nodiscard]] bool check_run(Supervisor *supervisor, Report *report, const CheckRequest *request,
                             Error *error);

/* To measure a low figure again: a plan of one, so that nothing runs beside it; then what to keep. */
Plan check_plan_again(const Result *low);
void check_keep_better(Result *kept, const Result *fresh);
