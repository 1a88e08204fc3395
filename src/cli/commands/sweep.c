/* sweep: to the device, from it and within it, size by size. */
#include "cli/command.h"
#include "cli/series.h"
#include "cli/workload.h"

/* With this many sizes, each figure has close neighbours that show whether it is an odd one. */
#define DENSE_SIZES 32

static bool is_mapped(const Options *options)
{
    return options->access == ACCESS_MAPPED || options->engine == ENGINE_CPU;
}

static bool check_sweep(const Options *options, Error *error)
{
    if (options->access == ACCESS_MAPPED && options->engine != UNKNOWN && options->engine != ENGINE_CPU)
        return error_set(error, "with --access mapped the CPU copies, so --engine %s cannot",
                         engine_names[options->engine]);
    if (options->access == ACCESS_DIRECT && options->engine == ENGINE_CPU)
        return error_set(error, "--engine cpu copies through a mapping, which --access direct rules out");
    if (options->engine == ENGINE_STAGED && options->memory != UNKNOWN && options->memory != MEMORY_PAGEABLE)
        return error_set(error, "--engine staged is for pageable memory, not %s",
                         memory_kind_names[options->memory]);
    return true;
}

static void add_sizes(const Workload *workload, SweepTest test, int subject, Engine engine)
{
    int host = workload_host(workload, subject);
    Timing timing = run_timing(workload->run);
    timing.brief = workload->sizes.count >= DENSE_SIZES;
    for (int i = 0; i < workload->sizes.count; i++) {
        uint64_t bytes = workload->sizes.items[i] ? workload->sizes.items[i] : SERIES_QUICK_BYTES;
        Transfer transfer = workload_transfer(workload, sweep_test_names[test], OP_COPY,
                                              test == SWEEP_TO_DEVICE ? host : subject,
                                              test == SWEEP_TO_HOST ? host : subject, engine, bytes);
        if (engine == ENGINE_STAGED)
            transfer.engine = engine; /* even for a node that stands in, whose threads then do both legs */
        if (workload->options->engine == ENGINE_STAGED)
            transfer.memory = MEMORY_PAGEABLE;
        if (test == SWEEP_WITHIN && transfer.memory == MEMORY_PAGEABLE)
            transfer.memory = MEMORY_PINNED;
        plan_add(workload->plan, &transfer, timing);
    }
}

static void add_test(const Workload *workload, SweepTest test, int subject)
{
    const Options *options = workload->options;
    if (test == SWEEP_WITHIN) {
        add_sizes(workload, test, subject, options->engine == ENGINE_KERNEL ? ENGINE_KERNEL : ENGINE_COPY);
    } else if (is_mapped(options)) {
        add_sizes(workload, test, subject, ENGINE_CPU);
    } else {
        if (options->engine != ENGINE_STAGED)
            add_sizes(workload, test, subject, workload->engines[0]);
        if (options->engine == ENGINE_STAGED ||
            (options->memory == MEMORY_PAGEABLE && options->engine == UNKNOWN))
            add_sizes(workload, test, subject, ENGINE_STAGED);
    }
}

static void plan_sweep(const Workload *workload)
{
    for (int i = 0; i < workload->subject_count; i++)
        for (int test = 0; test < SWEEP_TEST_COUNT; test++)
            if (workload_wants(workload->options->tests, test))
                add_test(workload, (SweepTest)test, workload->subjects[i]);
}

static void add_curves(Run *run)
{
    Report *report = &run->report;
    report->curves = curves_find(report->results, report->result_count, &report->curve_count);
}

static const WorkloadJob sweep_job = {
    .command = "sweep", .lanes_per_gpu = 1, .check = check_sweep, .plan = plan_sweep, .conclude = add_curves};

static ExitCode run_sweep(const Options *options)
{
    return workload_run(&sweep_job, options);
}

const Command sweep_command = {
    .name = "sweep",
    .scope = FOR_SWEEP,
    .summary = "Copy to each GPU, from it and within it, size by size.",
    .details = "The default is one size, 32 MiB, of pinned memory. shmoo is 81 sizes from 1 KiB to\n"
               "64 MiB. Pageable memory is copied by the runtime and, beside that, by threads\n"
               "that stage it through pinned buffers.\n",
    .run = run_sweep,
};
