/* all: every kind of test, each at the one size that shows it best. */
#include "cli/command.h"
#include "cli/workload.h"

#define FILL_SIDE 4096
#define STRIDED_BYTES (32 * MIB)
#define STRIDED_ELEMENT_BYTES 8

/* With both directions of a host link full, starting and ending take about 12 us, or 1% of the usual size. */
#define TWO_WAY_BYTES (256 * MIB)
#define TWO_WAY_GPUS_MAX 2 /* so that they fit in the memory that we may pin */

/* Where the data flows, for each subject. */
typedef enum Route { ROUTE_FROM_HOST, ROUTE_TO_HOST, ROUTE_WITHIN, ROUTE_PEERS } Route;

typedef struct Kind {
    const char *test;
    Op op;
    Route route;
    bool two_way;
    bool pageable;
    bool kernel_only;
    Shape shape;
} Kind;

static const Kind kinds[] = {
    {"host-to-device", OP_COPY, .route = ROUTE_FROM_HOST},
    {"device-to-host", OP_COPY, .route = ROUTE_TO_HOST},
    {"host-two-way", OP_COPY, ROUTE_FROM_HOST, .two_way = true},
    {"peer-one-way", OP_COPY, .route = ROUTE_PEERS},
    {"peer-two-way", OP_COPY, ROUTE_PEERS, .two_way = true},
    {"within-device", OP_COPY, .route = ROUTE_WITHIN},
    {"pageable-to-device", OP_COPY, ROUTE_FROM_HOST, .pageable = true},
    {"pageable-to-host", OP_COPY, ROUTE_TO_HOST, .pageable = true},
    {"strided-to-device", OP_COPY, ROUTE_FROM_HOST, .shape = SHAPE_STRIDED},
    {"strided-within", OP_COPY, ROUTE_WITHIN, .shape = SHAPE_STRIDED},
    {"read-host", OP_READ, ROUTE_FROM_HOST, .kernel_only = true},
    {"write-host", OP_FILL, ROUTE_TO_HOST, .kernel_only = true},
    {"read-device", OP_READ, ROUTE_WITHIN, .kernel_only = true},
    {"fill-1d", OP_FILL, .route = ROUTE_WITHIN},
    {"fill-3d", OP_FILL, ROUTE_WITHIN, .shape = SHAPE_PITCHED},
    {"chase-host", OP_CHASE, ROUTE_FROM_HOST, .kernel_only = true},
    {"chase-peer", OP_CHASE, ROUTE_PEERS, .kernel_only = true},
    {"chase-device", OP_CHASE, ROUTE_WITHIN, .kernel_only = true},
};

/* One figure of the report. */
typedef struct Figure {
    const Workload *workload;
    const Kind *kind;
    Engine engine;
    By by;
    uint64_t bytes;
} Figure;

/* For copies to and from the host at once. 0 is the usual size. */
static uint64_t two_way_bytes(const Workload *workload, uint64_t named_bytes)
{
    if (named_bytes || workload->standing_in || workload->subject_count > TWO_WAY_GPUS_MAX)
        return named_bytes;
    /* A GPU without kernels is checked by reading back, which pins twice as much. */
    for (int i = 0; i < workload->subject_count; i++)
        if (!workload->machine->devices[workload->subjects[i]].has_kernels)
            return 0;
    return TWO_WAY_BYTES;
}

static void add_transfer(const Figure *figure, int src, int dst)
{
    const Workload *workload = figure->workload;
    const Kind *kind = figure->kind;
    if (kind->op == OP_CHASE) {
        latency_add_chase(workload, kind->test, src, dst, figure->bytes);
        return;
    }
    uint64_t bytes = !figure->bytes && kind->shape == SHAPE_STRIDED ? STRIDED_BYTES : figure->bytes;
    if (kind->two_way && kind->route == ROUTE_FROM_HOST)
        bytes = two_way_bytes(workload, bytes);
    Transfer transfer = workload_transfer(workload, kind->test, kind->op, src, dst, figure->engine, bytes);
    transfer.two_way = kind->two_way;
    transfer.by = figure->by;
    if (kind->pageable)
        transfer.memory = MEMORY_PAGEABLE;
    if (kind->op == OP_FILL) {
        transfer.value_bytes = sizeof(uint32_t);
        transfer.value_low = 0xDEADBEEF;
    }
    if (kind->shape == SHAPE_STRIDED)
        strided_make(&transfer, STRIDED_ELEMENT_BYTES, 2, 3);
    if (kind->shape == SHAPE_PITCHED)
        fill_make_pitched(&transfer, FILL_3D, bytes ? fill_side_for(FILL_3D, bytes) : FILL_SIDE);
    plan_add(workload->plan, &transfer, run_timing(workload->run));
}

static void add_figure(const Figure *figure)
{
    const Workload *workload = figure->workload;
    Route route = figure->kind->route;
    for (int i = 0; i < workload->subject_count; i++) {
        int subject = workload->subjects[i];
        int host = workload_host(workload, subject);
        if (route != ROUTE_PEERS)
            add_transfer(figure, route == ROUTE_FROM_HOST ? host : subject,
                         route == ROUTE_TO_HOST ? host : subject);
        for (int k = figure->kind->two_way ? i : 0; route == ROUTE_PEERS && k < workload->subject_count; k++)
            if (workload_are_peers(workload, subject, workload->subjects[k]))
                add_transfer(figure, subject, workload->subjects[k]);
    }
}

/* Between peers, the source may write or the destination may read. */
static By last_by(bool between_peers)
{
    return between_peers ? BY_DST : BY_SRC;
}

static void add_kind(const Workload *workload, const Kind *kind, uint64_t bytes)
{
    for (int i = 0; i < workload->engine_count; i++) {
        Engine engine = workload->engines[i];
        if (kind->kernel_only && engine == ENGINE_COPY)
            continue;
        if (kind->pageable && engine == ENGINE_KERNEL)
            engine = ENGINE_STAGED;
        for (By by = BY_SRC; by <= last_by(kind->route == ROUTE_PEERS && kind->op == OP_COPY); by++)
            add_figure(&(Figure){workload, kind, engine, by, bytes});
    }
}

static void add_batches(const Workload *workload, uint64_t bytes)
{
    for (int test = 0; test < BATCH_TEST_COUNT; test++)
        for (int i = 0; i < workload->engine_count; i++)
            for (By by = BY_SRC; by <= last_by(test >= BATCH_ALL_TO_ALL); by++)
                batch_add(workload, (BatchTest)test, workload->engines[i], by,
                          test == BATCH_BOTH_WAYS ? two_way_bytes(workload, bytes) : bytes);
}

static void plan_all(const Workload *workload)
{
    for (int i = 0; i < workload->sizes.count; i++) {
        add_batches(workload, workload->sizes.items[i]);
        for (size_t k = 0; k < COUNT_OF(kinds); k++)
            add_kind(workload, &kinds[k], workload->sizes.items[i]);
    }
    for (int k = 0; k < workload->engine_count; k++)
        for (int i = 0; i < workload->subject_count; i++) {
            int subject = workload->subjects[i];
            latency_add_round_trip(workload, workload_host(workload, subject), subject, workload->engines[k],
                                   0);
        }
}

static const WorkloadJob all_job = {.command = "all", .plan = plan_all};

static ExitCode run_all(const Options *options)
{
    return workload_run(&all_job, options);
}

const Command all_command = {
    .name = "all",
    .scope = FOR_ALL,
    .summary = "Give one figure for every kind of test, on both engines.",
    .details = "A figure is the median over the GPUs or pairs that it was measured on, with the\n"
               "lowest and the highest beside it. JSON and CSV have every one.\n",
    .run = run_all,
};
