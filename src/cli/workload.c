#include "cli/workload.h"

#include "cli/output.h"

#include <stdlib.h>

static bool is_subject(const Workload *workload, const Device *device)
{
    if (workload->standing_in)
        return device->memory_bytes != 0;
    if (device->kind != DEVICE_GPU || !workload->run->chosen[device->index])
        return false;
    int package = machine_package_leader(workload->machine, device->index);
    for (int i = 0; i < workload->subject_count && !workload->options->partitions; i++)
        if (machine_package_leader(workload->machine, workload->subjects[i]) == package)
            return false;
    return true;
}

static void choose_engines(Workload *workload)
{
    Engine *engines = workload->engines;
    if (workload->standing_in) {
        engines[workload->engine_count++] = ENGINE_CPU;
    } else if (workload->options->engine != UNKNOWN) {
        engines[workload->engine_count++] = (Engine)workload->options->engine;
    } else {
        engines[workload->engine_count++] = ENGINE_COPY;
        engines[workload->engine_count++] = ENGINE_KERNEL;
    }
}

static NumberList distinct_sizes(const NumberList *named)
{
    NumberList sizes = {};
    for (int i = 0; i < named->count; i++) {
        int first = 0;
        while (named->items[first] != named->items[i])
            first++;
        if (first == i)
            *APPEND(sizes.items, sizes.count) = named->items[i];
    }
    if (sizes.count == 0)
        *APPEND(sizes.items, sizes.count) = 0;
    return sizes;
}

bool workload_plan(const Run *run, Plan *plan, Error *)
{
    const WorkloadJob *job = run->context;
    const Machine *machine = &run->report.machine;
    Workload workload = {
        .run = run,
        .options = run->options,
        .machine = machine,
        .plan = plan,
        .subjects = allocate((size_t)machine->device_count, sizeof(int)),
        .standing_in = machine_count(machine, DEVICE_GPU) == 0,
        .sizes = distinct_sizes(&run->options->sizes),
    };
    for (int i = 0; i < machine->device_count; i++)
        if (is_subject(&workload, &machine->devices[i]))
            workload.subjects[workload.subject_count++] = i;
    choose_engines(&workload);
    job->plan(&workload);
    free(workload.sizes.items);
    free(workload.subjects);
    return true;
}

static void note_partitions(Run *run)
{
    const Machine *machine = &run->report.machine;
    if (!run->options->partitions &&
        machine_count_packages(machine, DEVICE_GPU) < machine_count(machine, DEVICE_GPU))
        report_add_note(&run->report, "one partition stands for each GPU; --partitions measures them all");
}

ExitCode workload_run(const WorkloadJob *job, const Options *options)
{
    Error error;
    if (job->check && !job->check(options, &error)) {
        output_message("%s", error.message);
        return EXIT_USAGE;
    }
    Run run;
    run_init(&run, options, job->command);
    run.context = job;
    run.setup.lanes_per_gpu = job->lanes_per_gpu;
    if (run_open(&run)) {
        note_partitions(&run);
        run_planner(&run, workload_plan);
    }
    run_close(&run);
    if (job->conclude)
        job->conclude(&run);
    return run_finish(&run, run_exit_code(&run));
}

bool workload_wants(int list, int word)
{
    return list == UNKNOWN || (unsigned)list & 1U << word;
}

int workload_host(const Workload *workload, int subject)
{
    return machine_home(workload->machine, subject);
}

bool workload_are_peers(const Workload *workload, int subject, int other)
{
    return subject != other || (workload->standing_in && workload->subject_count == 1);
}

Transfer workload_transfer(const Workload *workload, const char *test, Op op, int src, int dst, Engine engine,
                           uint64_t bytes)
{
    Transfer transfer = run_transfer(workload->run, op, src, dst, engine, bytes);
    transfer.engine = transfer_make(workload->machine, op, src, dst, engine, bytes).engine;
    TEXT_SET(transfer.test, test);
    return transfer;
}

bool workload_refuse_staged(const Options *options, Error *error)
{
    return options->engine != ENGINE_STAGED ||
           error_set(error, "--engine staged is for pageable memory, which sweep measures");
}
