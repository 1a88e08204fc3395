/* What batch, sweep, fill, strided, latency and all share: the devices that they test, and their driver. */
#pragma once

#include "cli/run.h"
#include "model/workload.h"

/* A plan in the making. */
typedef struct Workload {
    const Run *run;
    const Options *options;
    const Machine *machine;
    Plan *plan;

    /* The chosen GPUs, one partition of each unless --partitions. With no GPU, the CPU nodes stand in. */
    int *subjects;
    int subject_count;
    bool standing_in;

    Engine engines[2]; /* --engine, or else the copy engine and the kernel; the CPU for a stand-in */
    int engine_count;
    NumberList sizes; /* --sizes without repeats, or else a single 0, which stands for the default */
} Workload;

typedef struct WorkloadJob {
    const char *command;
    int lanes_per_gpu; /* as in SupervisorOptions */
    /* Optional. Refuses options that make no sense on any machine, before a runtime is started. */
    bool (*check)(const Options *options, Error *error);
    void (*plan)(const Workload *workload);
    void (*conclude)(Run *run); /* optional; adds what follows from the results */
} WorkloadJob;

ExitCode workload_run(const WorkloadJob *job, const Options *options);

/* The Planner that workload_run uses. The run's context is the job. */
Planner workload_plan;

/* Whether a list of words, such as --tests, has this one. A list that was not given has all. */
bool workload_wants(int list, int word);

/* The node whose memory is a subject's host memory. */
int workload_host(const Workload *workload, int subject);

/* Two different subjects. A lone stand-in is its own peer, so that every test runs on any machine. */
bool workload_are_peers(const Workload *workload, int subject, int other);

/* As run_transfer, but named, and always on the engine given. */
Transfer workload_transfer(const Workload *workload, const char *test, Op op, int src, int dst, Engine engine,
                           uint64_t bytes);

/* A check for the commands that copy no pageable memory. */
[[nodiscard]] bool workload_refuse_staged(const Options *options, Error *error);

/* The jobs whose plans are tested directly. Each is defined with its command. */
extern const WorkloadJob batch_job;
extern const WorkloadJob fill_job;
extern const WorkloadJob strided_job;

/* The parts of the other commands that `all` is made of. */
void batch_add(const Workload *workload, BatchTest test, Engine engine, By by, uint64_t bytes);
void fill_make_pitched(Transfer *transfer, FillTest test, uint64_t side);
uint64_t fill_side_for(FillTest test, uint64_t bytes);
void strided_make(Transfer *transfer, uint64_t element_bytes, uint64_t src_stride, uint64_t dst_stride);
void latency_add_chase(const Workload *workload, const char *test, int memory, int device, uint64_t bytes);
void latency_add_round_trip(const Workload *workload, int src, int dst, Engine engine, uint64_t bytes);
