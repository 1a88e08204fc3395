/* batch: all GPUs at once. */
#include "cli/command.h"
#include "cli/workload.h"

#include <string.h>

/* One test on one engine at one size. */
typedef struct Batch {
    const Workload *workload;
    BatchTest test;
    Engine engine;
    By by;
    uint64_t bytes;
    Round *round; /* nullptr until it has a copy */
} Batch;

static void add_copy(Batch *batch, int src, int dst)
{
    const Workload *workload = batch->workload;
    Transfer transfer = workload_transfer(workload, batch_test_names[batch->test], OP_COPY, src, dst,
                                          batch->engine, batch->bytes);
    transfer.two_way = batch->test == BATCH_BOTH_WAYS;
    transfer.by = batch->by;
    if (!batch->round)
        batch->round = plan_add_round(workload->plan, run_timing(workload->run));
    round_add(batch->round, &transfer);
}

static void add_peers(Batch *batch, int hub)
{
    const Workload *workload = batch->workload;
    bool inward = batch->test == BATCH_ALL_TO_ONE;
    if (batch->test != BATCH_ALL_TO_ALL)
        batch->round = nullptr;
    for (int i = 0; i < workload->subject_count; i++) {
        int peer = workload->subjects[i];
        if (workload_are_peers(workload, hub, peer))
            add_copy(batch, inward ? peer : hub, inward ? hub : peer);
    }
}

void batch_add(const Workload *workload, BatchTest test, Engine engine, By by, uint64_t bytes)
{
    Batch batch = {workload, test, engine, by, bytes, nullptr};
    for (int i = 0; i < workload->subject_count; i++) {
        int subject = workload->subjects[i];
        if (test >= BATCH_ALL_TO_ALL)
            add_peers(&batch, subject);
        else if (test == BATCH_ALL_TO_HOST)
            add_copy(&batch, subject, workload_host(workload, subject));
        else
            add_copy(&batch, workload_host(workload, subject), subject);
    }
}

static void plan_batch(const Workload *workload)
{
    const Options *options = workload->options;
    By by = options->by == UNKNOWN ? BY_SRC : (By)options->by;
    for (int size = 0; size < workload->sizes.count; size++)
        for (int test = 0; test < BATCH_TEST_COUNT; test++)
            for (int i = 0; i < workload->engine_count && workload_wants(options->tests, test); i++)
                batch_add(workload, (BatchTest)test, workload->engines[i], by, workload->sizes.items[size]);
}

static bool was_planned(const Report *report, const char *test)
{
    for (int i = 0; i < report->result_count; i++)
        if (strcmp(report->results[i].transfer.test, test) == 0)
            return true;
    return false;
}

static void note_missing_peers(Run *run)
{
    int named = run->options->tests;
    if (named == UNKNOWN || !run->chosen || run->report.cut_short)
        return;
    for (int test = BATCH_ALL_TO_ALL; test < BATCH_TEST_COUNT; test++)
        if (workload_wants(named, test) && !was_planned(&run->report, batch_test_names[test]))
            report_add_note(&run->report, "%s was left out: it needs two or more GPUs.",
                            batch_test_names[test]);
}

const WorkloadJob batch_job = {
    .command = "batch", .check = workload_refuse_staged, .plan = plan_batch, .conclude = note_missing_peers};

static ExitCode run_batch(const Options *options)
{
    return workload_run(&batch_job, options);
}

const Command batch_command = {
    .name = "batch",
    .scope = FOR_BATCH,
    .summary = "Copy on all GPUs at once: with the host, and with each other.",
    .details = "Each GPU's host buffer is on its nearest NUMA node. Every test runs on the copy\n"
               "engine and as a kernel, at 64 MiB. The tests between GPUs need two or more.\n",
    .run = run_batch,
};
