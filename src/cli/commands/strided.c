/* strided: typed elements go to the device, across it and back, changing their stride at each step. */
#include "cli/command.h"
#include "cli/workload.h"

#include <inttypes.h>

#define DEFAULT_COUNT MIB
#define DEFAULT_SRC_STRIDE 2
#define DEFAULT_DST_STRIDE 3

static const uint64_t element_sizes[TYPE_COUNT] = {4, 8, 8, 16};

/* One round trip. */
typedef struct Trip {
    const Workload *workload;
    int subject;
    ElementType type;
    uint64_t count;
} Trip;

static bool check_strided(const Options *options, Error *error)
{
    const StridedOptions *strided = &options->strided;
    uint64_t stride = MAX(strided->src_stride, strided->dst_stride);
    if (strided->method == METHOD_MEMCPY && stride > 1)
        return error_set(error, "--method memcpy is contiguous, so it cannot have a stride of %" PRIu64,
                         stride);
    if (options->engine == ENGINE_CPU)
        return error_set(error, "--engine cpu: the CPU does the ref step; the others take copy or kernel");
    return workload_refuse_staged(options, error);
}

void strided_make(Transfer *transfer, uint64_t element_bytes, uint64_t src_stride, uint64_t dst_stride)
{
    transfer->shape = SHAPE_STRIDED;
    transfer->width = element_bytes;
    transfer->src_pitch = element_bytes * src_stride;
    transfer->dst_pitch = element_bytes * dst_stride;
    transfer->bytes = MAX(transfer->bytes / element_bytes, 1) * element_bytes;
}

static uint64_t stride_of(const StridedOptions *options, uint64_t named, uint64_t otherwise)
{
    return options->method == METHOD_MEMCPY ? 1 : named ? named : otherwise;
}

static void add_step(const Trip *trip, StridedStep step, Engine engine)
{
    const Workload *workload = trip->workload;
    const StridedOptions *options = &workload->options->strided;
    int host = workload_host(workload, trip->subject);
    int src = step == STEP_D2D || step == STEP_D2H ? trip->subject : host;
    int dst = step == STEP_H2D || step == STEP_D2D ? trip->subject : host;
    Phrase test;
    TEXT_FORMAT(test.text, "%s/%s", element_type_names[trip->type], strided_step_names[step]);
    Transfer transfer = workload_transfer(workload, test.text, OP_COPY, src, dst, engine,
                                          trip->count * element_sizes[trip->type]);
    transfer.fixed_size = options->counts.count > 0 || options->src_stride || options->dst_stride;
    if (step == STEP_H2H && !workload->standing_in) {
        transfer.via = trip->subject;
        transfer.engine = engine;
    }

    uint64_t there = stride_of(options, options->src_stride, DEFAULT_SRC_STRIDE);
    uint64_t back = stride_of(options, options->dst_stride, DEFAULT_DST_STRIDE);
    /* These two read what the step before them wrote, and restore the first stride. */
    if (step == STEP_D2D || step == STEP_REF)
        SWAP(there, back);
    strided_make(&transfer, element_sizes[trip->type], there, back);
    plan_add(workload->plan, &transfer, run_timing(workload->run));
}

static void add_trip(const Trip *trip)
{
    for (int step = 0; step < STEP_REF; step++)
        for (int i = 0; i < trip->workload->engine_count; i++)
            add_step(trip, (StridedStep)step, trip->workload->engines[i]);
    add_step(trip, STEP_REF, ENGINE_CPU);
}

static void plan_strided(const Workload *workload)
{
    const StridedOptions *options = &workload->options->strided;
    const NumberList *counts = &options->counts;
    for (int i = 0; i < workload->subject_count; i++)
        for (int type = 0; type < TYPE_COUNT; type++)
            for (int k = 0; k < MAX(counts->count, 1) && workload_wants(options->types, type); k++)
                add_trip(&(Trip){workload, workload->subjects[i], (ElementType)type,
                                 counts->count ? counts->items[k] : DEFAULT_COUNT});
}

const WorkloadJob strided_job = {
    .command = "strided", .lanes_per_gpu = 1, .check = check_strided, .plan = plan_strided};

static ExitCode run_strided(const Options *options)
{
    return workload_run(&strided_job, options);
}

const Command strided_command = {
    .name = "strided",
    .scope = FOR_STRIDED,
    .summary = "Take typed, strided data to each GPU and back.",
    .details = "Five steps: host to device, within the device, device to host, host to host by the\n"
               "GPU, and by the CPU for reference. The runtime's 2D copy stands beside our kernel.\n"
               "The default is 1048576 elements of every type, from stride 2 to stride 3.\n",
    .run = run_strided,
};
